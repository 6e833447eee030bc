#include "live/conductor.hpp"

#include "live/stage.hpp"

namespace outboxlab::live {

conductor::conductor(stage& on, std::vector<turn> turns) : stage_(on), turns_(std::move(turns)), moved_on_(on.io()) {}

awaitable<std::optional<std::size_t>> conductor::begin(node_id client, const sim::operation& what, message_id about,
                                                       std::function<bool()> wanted) {
  constexpr duration time_to_meet_a_lock = 30ms;
  while (conducting() && wanted()) {
    const std::size_t index = next_;
    const turn& head = turns_[index];
    if (next_taken_ || head.client != client || head.what != &what || head.about != about) {
      co_await moved_on_.wait();
      continue;
    }
    next_taken_ = true;
    co_await stage_.sleep_until(head.time + lag_);
    lag_ = stage_.now() - head.time;
    if (head.waits) {
      stage_.at(stage_.now() + time_to_meet_a_lock, [this, index] { end(index); });
    }
    co_return index;
  }
  co_return std::nullopt;
}

void conductor::end(std::size_t taken) {
  if (taken == next_ && !given_up_) {
    ++next_;
    next_taken_ = false;
    moved_on_.notify_all();
  }
}

void conductor::give_up_if_overdue() {
  constexpr duration patience = 1500ms;
  if (conducting() && stage_.now() > turns_[next_].time + lag_ + patience) {
    given_up_ = true;
    moved_on_.notify_all();
  }
}

}  // namespace outboxlab::live
