#include "live/runtime/sequencer.hpp"

#include "live/runtime/real_time.hpp"

namespace outboxlab::live {

sequencer::sequencer(real_time& on, std::vector<sequenced_call> calls)
    : real_time_(on), calls_(std::move(calls)), moved_on_(on.io()) {}

awaitable<std::optional<std::size_t>> sequencer::begin(call_id call, std::function<bool()> wanted) {
  constexpr duration time_to_meet_a_lock = 30ms;
  while (sequencing() && wanted()) {
    const std::size_t index = next_;
    const sequenced_call& head = calls_[index];
    if (next_taken_ || head.call != call) {
      co_await moved_on_.wait();
      continue;
    }
    next_taken_ = true;
    co_await real_time_.sleep_until(head.time + lag_);

    if (head.waits) {
      real_time_.schedule(real_time_.now() + time_to_meet_a_lock, [this, index] { end(index, false); });
    }
    co_return index;
  }
  co_return std::nullopt;
}

void sequencer::end(std::optional<std::size_t> taken, bool idle) {
  if (taken == next_ && !given_up_) {
    last_ended_ = real_time_.now();
    lag_ = idle ? lag_ : last_ended_ - calls_[next_].time;
    ++next_;
    next_taken_ = false;
    moved_on_.notify_all();
  }
}

void sequencer::give_up_if_overdue(duration slowest_answer) {
  const duration longest_wait = 1500ms + (next_taken_ ? slowest_answer : 0s);
  if (sequencing() && real_time_.now() > std::max(calls_[next_].time + lag_, last_ended_) + longest_wait) {
    given_up_ = true;
    moved_on_.notify_all();
  }
}

}  // namespace outboxlab::live
