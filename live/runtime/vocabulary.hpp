#pragma once

#include <functional>
#include <stdexcept>

#include "model/families/outbox/design.hpp"

/// The outbox family's actors on an io_context, against real PostgreSQL and RabbitMQ.
namespace outboxlab::live {

namespace asio = sim::asio;
using namespace model;
using namespace model::outbox;

/// Hears what a long task is doing, several times a second. It stops the task by throwing.
using progress = std::function<void(const std::string&)>;

/// For the parts of a port that only a design which `require_runnable` refuses would call.
[[noreturn]] inline void not_offered(const std::string& part) {
  throw std::logic_error(part + " is not offered on real servers");
}

}  // namespace outboxlab::live
