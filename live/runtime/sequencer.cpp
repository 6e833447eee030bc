#include "live/runtime/sequencer.hpp"

#include "live/runtime/real_time.hpp"

namespace outboxlab::live {

conductor::conductor(stage& on, std::vector<turn> turns) : stage_(on), turns_(std::move(turns)), moved_on_(on.io()) {}

awaitable<std::optional<std::size_t>> conductor::begin(errand call, std::function<bool()> wanted) {
  constexpr duration time_to_meet_a_lock = 30ms;
  while (conducting() && wanted()) {
    const std::size_t index = next_;
    const turn& head = turns_[index];
    if (next_taken_ || head.call != call) {
      co_await moved_on_.wait();
      continue;
    }
    next_taken_ = true;
    co_await stage_.sleep_until(head.time + lag_);

    if (head.waits) {
      stage_.at(stage_.now() + time_to_meet_a_lock, [this, index] { end(index, false); });
    }
    co_return index;
  }
  co_return std::nullopt;
}

void conductor::end(std::optional<std::size_t> taken, bool idle) {
  if (taken == next_ && !given_up_) {
    last_ended_ = stage_.now();
    lag_ = idle ? lag_ : last_ended_ - turns_[next_].time;
    ++next_;
    next_taken_ = false;
    moved_on_.notify_all();
  }
}

void conductor::give_up_if_overdue() {
  constexpr duration patience = 1500ms;
  if (conducting() && stage_.now() > std::max(turns_[next_].time + lag_, last_ended_) + patience) {
    given_up_ = true;
    moved_on_.notify_all();
  }
}

}  // namespace outboxlab::live
