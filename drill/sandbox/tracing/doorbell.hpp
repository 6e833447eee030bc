#pragma once

#include <algorithm>
#include <chrono>
#include <csignal>
#include <ctime>

#include "servers/process/descriptor.hpp"

namespace outboxlab::drill::tracing {

/// Interrupts the thread that has made it. The tracer needs this because `waitpid` has no timeout.
///
/// A signal that comes just before `waitpid` would be missed, so the bell keeps ringing until it is set again.
class doorbell {
 public:
  doorbell() {
    struct sigaction ignoring {};
    ignoring.sa_handler = [](int /*signal*/) {};
    ::sigaction(SIGRTMIN, &ignoring, nullptr);
    sigevent to_this_thread{.sigev_signo = SIGRTMIN, .sigev_notify = SIGEV_THREAD_ID};
    to_this_thread._sigev_un._tid = ::gettid();
    servers::checked(::timer_create(CLOCK_MONOTONIC, &to_this_thread, &timer_), "timer_create");
  }
  doorbell(const doorbell&) = delete;
  doorbell& operator=(const doorbell&) = delete;
  ~doorbell() { ::timer_delete(timer_); }

  /// Replaces any earlier setting. Any thread may call it.
  void ring_after(std::chrono::nanoseconds delay) const {
    using namespace std::chrono_literals;
    delay = std::max(delay, 1ns);
    const itimerspec setting{{0, std::chrono::nanoseconds(1ms).count()}, {delay / 1s, (delay % 1s).count()}};
    ::timer_settime(timer_, 0, &setting, nullptr);
  }

 private:
  timer_t timer_{};
};

}  // namespace outboxlab::drill::tracing
