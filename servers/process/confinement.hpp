#pragma once

#include <sys/types.h>

#include <memory>
#include <vector>

namespace outboxlab::servers {

/// Something that a command must join before it starts, such as a private network or a virtual clock. Every process
/// that the command starts inherits it.
class confinement {
 public:
  virtual ~confinement() = default;

  /// Runs in the lab, while the command's first process waits. Throws on failure.
  virtual void adopt(pid_t /*process*/) {}
  /// Runs in the first process, after `adopt` and before `exec`. It must not allocate memory, because the process was
  /// forked from a multithreaded one. Returns false and sets `errno` on failure.
  [[nodiscard]] virtual bool enter() const = 0;
};

using confinements = std::vector<std::shared_ptr<confinement>>;

}  // namespace outboxlab::servers
