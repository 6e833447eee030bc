#pragma once

#include <functional>
#include <string>

namespace outboxlab::servers {

/// Hears what a long task is doing, several times a second. It stops the task by throwing.
using progress = std::function<void(const std::string&)>;

}  // namespace outboxlab::servers
