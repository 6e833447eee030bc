#pragma once

#include <sys/types.h>

#include <ctime>
#include <map>
#include <optional>

#include "servers/process/descriptor.hpp"

namespace outboxlab::drill::tracing {

/// Decides whether a set of threads is idle.
///
/// One pass over the threads' states is not enough: a thread may wake one that was checked earlier, and then fall
/// asleep before its own turn. So the threads' CPU clocks must also be the same before and after the pass.
class idleness {
 public:
  /// `cpu_clock` is a clock that counts the thread's CPU time. One clock may stand for all threads of a process, and
  /// then the other threads need none.
  void watch(pid_t process, pid_t thread, std::optional<clockid_t> cpu_clock);
  void forget(pid_t thread) { threads_.erase(thread); }
  /// Marks a thread as stopped by SIGSTOP. It then counts as idle, unlike a thread that is stopped for its tracer.
  void set_paused(pid_t thread, bool is_paused);

  /// Returns a thread that is busy, or nullopt if all are idle.
  std::optional<pid_t> find_busy_thread();

 private:
  struct watched {
    servers::descriptor stat_file;
    std::optional<clockid_t> cpu_clock;
    timespec cpu_time{};
    bool is_paused = false;

    [[nodiscard]] bool is_asleep() const;
    /// Reads the CPU clock. Returns true if it has advanced since the previous reading.
    bool has_run();
  };

  std::map<pid_t, watched> threads_;
  /// The thread that was busy last time. It is likely to be busy still, so it is checked first.
  pid_t last_busy_ = 0;
};

}  // namespace outboxlab::drill::tracing
