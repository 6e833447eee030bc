#pragma once

#include <span>

#include "drill/sandbox/tracing/time_page.hpp"

// The system calls that wait with a timeout. The kernel knows only the real time, so such a call would wait too long
// after a jump. The tracer therefore keeps the deadline, interrupts the call then, and makes it report a timeout.
namespace outboxlab::drill::tracing {

/// Where a system call has its timeout, and how it reports one.
struct waiting_call {
  enum class form : std::uint8_t { timespec, timeval, milliseconds };

  long number;
  std::size_t timeout_argument;
  form timeout_form;
  long result_on_timeout = 0;
  /// The argument that points to where the call writes the time that was left, if there is one.
  std::optional<std::size_t> remainder_argument = {};
};

std::span<const waiting_call> waiting_calls();

/// The operations of `futex` that take a timeout.
std::span<const std::uint32_t> waiting_futex_operations();

/// A call that a thread is waiting in.
struct timed_wait {
  const waiting_call* kind;
  system_call call;
  nanoseconds length;
  moment deadline;
  /// Whether the kernel's own timer will end the wait on time. That holds for a relative timeout, until the next jump.
  bool ends_by_itself;
};

/// Reads the wait that a thread is entering. Returns nullopt if the call has no timeout on a shifted clock.
std::optional<timed_wait> read_wait(const tracee& thread, const time_page& time);

enum class wait_ending : std::uint8_t { satisfied, timed_out, interrupted };

/// Corrects the results of a call that the thread is leaving, so that they agree with the virtual time.
wait_ending finish_wait(tracee& thread, const timed_wait& wait, moment now);

}  // namespace outboxlab::drill::tracing
