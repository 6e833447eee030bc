#pragma once

#include <atomic>
#include <optional>

#include "drill/sandbox/tracing/tracee.hpp"
#include "drill/sandbox/worker_clock.hpp"
#include "servers/process/scratch_folder.hpp"

namespace outboxlab::drill::tracing {

/// Whether a clock id names the wall clock or a monotonic clock. The other clocks count CPU time, which stays real.
bool is_shifted_clock(std::uint64_t id);

/// A page of shared memory that says how far the virtual clock is ahead of the real one.
///
/// Programs read the time through the vDSO, a small library that the kernel maps into each process. Even Go and static
/// programs do, so the vDSO is the one place at which all can be reached. `install` points its time functions at code
/// that calls the real function, and then adds the offset.
class time_page {
 public:
  time_page();
  time_page(const time_page&) = delete;
  time_page& operator=(const time_page&) = delete;
  ~time_page();

  [[nodiscard]] nanoseconds offset() const { return nanoseconds(offset_->load()); }
  [[nodiscard]] moment now() const { return std::chrono::steady_clock::now() + offset(); }
  /// The virtual time of one of the system's clocks.
  [[nodiscard]] nanoseconds time_of(clockid_t id) const;
  /// `advance` and `offset_at` must not run at the same time.
  void advance(nanoseconds by);
  /// The offset that was in force at a real time of day.
  [[nodiscard]] nanoseconds offset_at(nanoseconds real_time) const;

  /// Gives the virtual time to a process that is stopped in `execve`. Returns the address of its vDSO, or nullopt on
  /// failure. Throws `tracee_has_ended`.
  [[nodiscard]] std::optional<address> install(tracee& process) const;

 private:
  servers::scratch_folder folder_;
  std::string path_;
  std::atomic<std::int64_t>* offset_;
  /// The real time of day of each jump, with the offset after it.
  std::vector<std::pair<nanoseconds, nanoseconds>> jumps_;
};

}  // namespace outboxlab::drill::tracing
