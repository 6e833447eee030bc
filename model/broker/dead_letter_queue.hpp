#pragma once

#include <vector>

#include "model/broker/ports.hpp"

namespace outboxlab::model {

/// The messages that one group has given up on, oldest first.
class dead_letter_queue {
 public:
  /// With `blocks_keys`, a dead letter stays in the queue until it has been handled, even after it is sent again.
  explicit dead_letter_queue(bool blocks_keys) : blocks_keys_(blocks_keys) {}

  void add(const message& failed) {
    if (const auto known = std::ranges::find(letters_, failed.id, &letter::id);
        blocks_keys_ && known != letters_.end()) {
      known->redriven = false;
    } else {
      letters_.push_back({failed});
    }
  }

  [[nodiscard]] key_status status_of(const message& held) const {
    const auto first = std::ranges::find(letters_, held.key, [](const letter& each) { return each.payload.key; });
    if (first == letters_.end()) {
      return key_status::free;
    }
    return first->id() == held.id ? key_status::first_letter : key_status::blocked;
  }

  void remove(message_id handled) {
    std::erase_if(letters_, [handled](const letter& each) { return each.id() == handled; });
  }

  /// Takes the dead letters to send again. An operator fixes the handler first, so poison messages then succeed.
  std::vector<message> take_for_redrive() {
    std::vector<message> taken;
    for (letter& each : letters_) {
      if (!std::exchange(each.redriven, true)) {
        taken.emplace_back(each.payload).defect = flaw::none;
      }
    }
    return taken;
  }

  [[nodiscard]] std::ptrdiff_t copies_of(message_id about) const {
    return std::ranges::count_if(letters_,
                                 [about](const letter& each) { return each.id() == about && !each.redriven; });
  }

 private:
  struct letter {
    message payload;
    bool redriven = false;

    [[nodiscard]] message_id id() const { return payload.id; }
  };

  bool blocks_keys_;
  std::vector<letter> letters_;
};

}  // namespace outboxlab::model
