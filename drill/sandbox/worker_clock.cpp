#include "drill/sandbox/worker_clock.hpp"

#include <thread>

namespace outboxlab::drill {

void worker_clock::tick() {
  pass_time();
  while (next_alarm() <= now()) {
    std::unique_lock lock(guard_);
    const auto due = alarms_.extract(alarms_.begin());
    lock.unlock();
    note_activity();
    due.mapped()();
  }
}

void worker_clock::set_alarm(sim::duration delay, std::function<void()> work) {
  const std::scoped_lock lock(guard_);
  alarms_.emplace(now() + delay, std::move(work));
}

void worker_clock::cancel_alarms() {
  const std::scoped_lock lock(guard_);
  alarms_.clear();
}

void worker_clock::pass_time() { std::this_thread::sleep_until(std::min(next_alarm(), now() + longest_tick)); }

moment worker_clock::next_alarm() const {
  const std::scoped_lock lock(guard_);
  return alarms_.empty() ? moment::max() : alarms_.begin()->first;
}

}  // namespace outboxlab::drill
