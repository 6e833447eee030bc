#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace outboxlab::drill::tracing {

using nanoseconds = std::chrono::nanoseconds;
using address = std::uint64_t;

/// A system call, as the registers showed it on entry.
struct system_call {
  long number;
  std::array<std::uint64_t, 6> arguments;
  address instruction;
};

/// Thrown if a thread has ended while the tracer was making it run a system call.
struct tracee_has_ended {};

/// A thread that is stopped under `ptrace`, on x86-64. Use it only on the tracer's thread. If the thread is killed
/// meanwhile, reads give meaningless values and writes do nothing.
class tracee {
 public:
  explicit tracee(pid_t id);

  [[nodiscard]] bool is_64_bit() const;
  [[nodiscard]] address stack() const { return registers_.rsp; }
  [[nodiscard]] system_call call() const;

  /// At the exit from a system call: its result, or minus the error number.
  [[nodiscard]] long result() const { return static_cast<long>(registers_.rax); }
  void set_result(long value);
  /// At the entry to a system call: makes the kernel skip the call, and return `value`.
  void skip_call(long value);

  [[nodiscard]] std::uint64_t read(address at) const;
  /// Writes to any mapped memory, even if the program itself may only read it. Returns false on failure.
  bool write(address at, std::uint64_t value) const;  // NOLINT(modernize-use-nodiscard)
  /// Writes bytes, followed by at least one zero.
  void write_bytes(address at, std::string_view bytes) const;

  /// Reads or writes a `timespec`, or a `timeval` if `unit` is a microsecond. Absurd lengths are cut to a century.
  [[nodiscard]] nanoseconds read_time(address at, nanoseconds unit = nanoseconds(1)) const;
  void write_time(address at, nanoseconds length, nanoseconds unit = nanoseconds(1)) const;

  /// Runs the thread up to the exit from its current system call.
  void finish_call();
  /// Makes a thread that is at the exit from a system call make another one. Returns the result.
  long run_call(long number, const std::array<std::uint64_t, 6>& arguments);

 private:
  void run_to_next_call_stop();

  pid_t id_;
  user_regs_struct registers_{};
};

}  // namespace outboxlab::drill::tracing
