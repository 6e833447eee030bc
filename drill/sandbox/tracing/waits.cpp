#include "drill/sandbox/tracing/waits.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <algorithm>

namespace outboxlab::drill::tracing {
namespace {

using namespace std::chrono_literals;
using form = waiting_call::form;

constexpr std::array calls_that_wait{waiting_call{SYS_futex, 3, form::timespec, -ETIMEDOUT},
                                     waiting_call{SYS_epoll_wait, 3, form::milliseconds},
                                     waiting_call{SYS_epoll_pwait, 3, form::milliseconds},
                                     waiting_call{SYS_epoll_pwait2, 3, form::timespec},
                                     waiting_call{SYS_poll, 2, form::milliseconds},
                                     waiting_call{SYS_ppoll, 2, form::timespec, 0, 2},
                                     waiting_call{SYS_select, 4, form::timeval, 0, 4},
                                     waiting_call{SYS_pselect6, 4, form::timespec, 0, 4},
                                     waiting_call{SYS_nanosleep, 0, form::timespec, 0, 1},
                                     waiting_call{SYS_clock_nanosleep, 2, form::timespec, 0, 3},
                                     waiting_call{SYS_rt_sigtimedwait, 2, form::timespec, -EAGAIN},
                                     waiting_call{SYS_semtimedop, 3, form::timespec, -EAGAIN},
                                     waiting_call{SYS_io_getevents, 4, form::timespec}};

nanoseconds unit_of(const waiting_call& kind) { return kind.timeout_form == form::timeval ? 1us : 1ns; }

/// If the call's timeout is a time of day and not a length, returns the clock that it refers to.
std::optional<clockid_t> absolute_clock_of(const system_call& call) {
  if (call.number == SYS_clock_nanosleep && (call.arguments[1] & TIMER_ABSTIME) != 0) {
    return static_cast<clockid_t>(call.arguments[0]);
  }
  const auto operation = static_cast<int>(call.arguments[1]);
  if (call.number == SYS_futex && (operation & FUTEX_CMD_MASK) != FUTEX_WAIT) {
    const bool is_wall = (operation & FUTEX_CLOCK_REALTIME) != 0 || (operation & FUTEX_CMD_MASK) == FUTEX_LOCK_PI;
    return is_wall ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  }
  return std::nullopt;
}

/// Whether a result is EINTR, or one of the kernel's own codes for a call that it may restart.
bool is_interruption(long result) { return result == -EINTR || (result <= -512 && result >= -516); }

/// After a timeout, `select` must show that no descriptor is ready.
void clear_descriptor_sets(const tracee& thread, const system_call& call) {
  for (const address set : std::span(call.arguments).subspan(1, 3)) {
    for (std::uint64_t bits = 0; set != 0 && bits < static_cast<std::uint32_t>(call.arguments[0]); bits += 64) {
      thread.write(set + bits / 8, 0);
    }
  }
}

}  // namespace

std::span<const waiting_call> waiting_calls() { return calls_that_wait; }

std::span<const std::uint32_t> waiting_futex_operations() {
  static constexpr std::array<std::uint32_t, 5> all{FUTEX_WAIT, FUTEX_WAIT_BITSET, FUTEX_LOCK_PI, FUTEX_LOCK_PI2,
                                                    FUTEX_WAIT_REQUEUE_PI};
  return all;
}

std::optional<timed_wait> read_wait(const tracee& thread, const time_page& time) {
  const system_call call = thread.call();
  const auto* kind = std::ranges::find(calls_that_wait, call.number, &waiting_call::number);
  if (kind == calls_that_wait.end() || (call.number == SYS_clock_nanosleep && !is_shifted_clock(call.arguments[0]))) {
    return std::nullopt;
  }
  const std::uint64_t timeout = call.arguments.at(kind->timeout_argument);
  nanoseconds length = kind->timeout_form == form::milliseconds ? 1ms * static_cast<std::int32_t>(timeout)
                                                                : thread.read_time(timeout, unit_of(*kind));
  const std::optional<clockid_t> absolute = absolute_clock_of(call);
  if (absolute) {
    length -= time.time_of(*absolute);
  } else if (length <= 0ns) {
    return std::nullopt;
  }
  return timed_wait{kind, call, length, time.now() + length, !absolute || time.offset() == 0ns};
}

wait_ending finish_wait(tracee& thread, const timed_wait& wait, moment now) {
  const waiting_call& kind = *wait.kind;
  const bool is_select = kind.number == SYS_select || kind.number == SYS_pselect6;
  const bool is_over = now >= wait.deadline;
  if (is_over && is_interruption(thread.result())) {
    thread.set_result(kind.result_on_timeout);
    if (is_select) {
      clear_descriptor_sets(thread, wait.call);
    }
  }
  const bool is_interrupted = is_interruption(thread.result());
  // A sleep reports the time left only after a signal, and the other calls always do.
  if (const address remainder = kind.remainder_argument ? wait.call.arguments.at(*kind.remainder_argument) : 0;
      remainder != 0 && !wait.ends_by_itself && !absolute_clock_of(wait.call) &&
      (is_interrupted || kind.remainder_argument == kind.timeout_argument)) {
    thread.write_time(remainder, std::max(wait.deadline - now, 0ns), unit_of(kind));
  }
  if (is_interrupted) {
    return wait_ending::interrupted;
  }
  return is_over && thread.result() == kind.result_on_timeout ? wait_ending::timed_out : wait_ending::satisfied;
}

}  // namespace outboxlab::drill::tracing
