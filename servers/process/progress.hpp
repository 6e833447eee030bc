#pragma once

#include <functional>
#include <string>

namespace outboxlab::servers {

/// A callback that a long task calls several times a second with its current step. It can stop the task by throwing.
using progress = std::function<void(const std::string&)>;

}  // namespace outboxlab::servers
