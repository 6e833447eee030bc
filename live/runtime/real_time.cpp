#include "live/runtime/real_time.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/executor_work_guard.hpp>

namespace outboxlab::live {
namespace {

awaitable<void> after(awaitable<void> wait, std::function<void()> work) {
  co_await std::move(wait);
  work();
}

}  // namespace

real_time::real_time(sim::scheduler& tasks, std::vector<sequenced_call> calls)
    : scheduler_(tasks), sequencer_(*this, std::move(calls)) {}

void real_time::run_for(duration length) {
  if (origin_ == std::chrono::steady_clock::time_point()) {
    origin_ = std::chrono::steady_clock::now();
    scheduler_.follow([origin = origin_] { return std::chrono::steady_clock::now() - origin; });
  }
  const auto stay = asio::make_work_guard(io_);
  io_.restart();
  for (const instant until = now() + length; now() < until;) {
    const instant next_task = scheduler_.run_due();
    io_.run_one_until(origin_ + std::min(next_task, until));
  }
}

void real_time::launch(awaitable<void> work) {
  asio::co_spawn(io_, std::move(work), [](const std::exception_ptr& escaped) {
    if (escaped) {
      std::rethrow_exception(escaped);
    }
  });
}

awaitable<void> real_time::sleep_until(instant time) {
  if (time > now()) {
    asio::steady_timer timer(io_, origin_ + time);
    co_await timer.async_wait(asio::use_awaitable);
  }
}

void real_time::schedule(instant time, std::function<void()> work) {
  launch(after(sleep_until(time), std::move(work)));
}

}  // namespace outboxlab::live
