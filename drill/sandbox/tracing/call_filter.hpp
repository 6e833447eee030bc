#pragma once

namespace outboxlab::drill::tracing {

/// Builds the seccomp filter. Call it before `install_call_filter`, which must not allocate memory.
void prepare_call_filter();

/// Makes the calling process, and all its descendants, stop for their tracer at each system call that involves time.
/// All other calls run at full speed. Returns false and sets `errno` on failure.
bool install_call_filter();

}  // namespace outboxlab::drill::tracing
