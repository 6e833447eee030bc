#pragma once

#include <mutex>
#include <set>
#include <string>

#include "sim/core/time.hpp"

namespace outboxlab::drill::redis {

/// The lists and streams that programs take messages from. Redis itself does not know which of its keys are queues.
struct known_readers {
  struct key {
    std::string database;
    std::string name;

    auto operator<=>(const key&) const = default;
  };

  /// The lists from which a blocking pop has taken a message.
  std::set<key> lists;
  /// The streams that any program has read, and those from which a group has taken a message, with that group.
  std::set<key> streams;
  std::set<std::pair<key, std::string>> groups;
  /// The longest time for which a program lets another consumer's entry be pending before it claims the entry.
  sim::duration longest_idle{};
};

/// What the codecs of all workers have learned about one server. Any thread may use it.
class reader_book {
 public:
  template <class Change>
  void note(Change change) {
    const std::scoped_lock lock(guard_);
    change(known_);
  }

  [[nodiscard]] known_readers look() const {
    const std::scoped_lock lock(guard_);
    return known_;
  }

 private:
  mutable std::mutex guard_;
  known_readers known_;
};

}  // namespace outboxlab::drill::redis
