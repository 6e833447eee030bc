#pragma once

#include <cstddef>
#include <functional>
#include <utility>

namespace outboxlab::model::outbox {

/// Counts a process's work in progress, so that the process knows when it may exit after SIGTERM.
class drain {
 public:
  /// Whether the process has had SIGTERM. If so, actors take no new work.
  [[nodiscard]] bool requested() const { return requested_; }

  void take(std::size_t count = 1) { in_hand_ += count; }

  void finish() {
    --in_hand_;
    tell_if_done();
  }

  void request(std::function<void()> when_done) {
    requested_ = true;
    when_done_ = std::move(when_done);
    tell_if_done();
  }

  /// Resets the count after a restart, because the work in progress died with the process.
  void on_start() { in_hand_ = 0; }

 private:
  void tell_if_done() {
    if (when_done_ && in_hand_ == 0) {
      std::exchange(when_done_, nullptr)();
    }
  }

  bool requested_ = false;
  std::size_t in_hand_ = 0;
  std::function<void()> when_done_;
};

}  // namespace outboxlab::model::outbox
