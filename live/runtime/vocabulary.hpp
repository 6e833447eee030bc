#pragma once

#include <functional>
#include <stdexcept>

#include "servers/process/progress.hpp"
#include "model/families/outbox/design.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/operations.hpp"

/// The outbox family's actors on an io_context, against real PostgreSQL, and RabbitMQ or Kafka.
namespace outboxlab::live {

namespace asio = sim::asio;
using namespace model;
using namespace model::outbox;
namespace events = model::outbox::events;
namespace operations = model::outbox::operations;

/// For the parts of a port that only a design which `require_runnable` refuses would call.
[[noreturn]] inline void not_offered(const std::string& part) {
  throw std::logic_error(part + " is not offered on real servers");
}

}  // namespace outboxlab::live
