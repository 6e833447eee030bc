#pragma once

#include <linux/filter.h>

#include <vector>

namespace outboxlab::drill::tracing {

/// A seccomp filter that makes a process stop for its tracer at each system call that involves time. All other calls
/// run at full speed.
class call_filter {
 public:
  /// A user's program also stops when it reads the times of a file, and when it listens or connects.
  explicit call_filter(bool is_program);

  /// Applies the filter to the calling process and all its descendants. It allocates no memory. Returns false and sets
  /// `errno` on failure.
  [[nodiscard]] bool install() const;

 private:
  std::vector<sock_filter> instructions_;
};

}  // namespace outboxlab::drill::tracing
