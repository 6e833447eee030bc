#pragma once

#include <functional>
#include <stdexcept>

#include "model/families/outbox/design.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/operations.hpp"
#include "servers/process/progress.hpp"

// The namespaces of the clients in servers/. A folder of live/ builds on the namespace that has the same name.
namespace outboxlab::servers::kafka {}
namespace outboxlab::servers::postgres {}
namespace outboxlab::servers::rabbitmq {}

/// The outbox family's actors on an io_context, against real PostgreSQL, and RabbitMQ or Kafka.
namespace outboxlab::live {

namespace asio = sim::asio;
using namespace model;
using namespace model::outbox;
using namespace servers;
namespace kafka {
using namespace servers::kafka;
}
namespace postgres {
using namespace servers::postgres;
}
namespace rabbitmq {
using namespace servers::rabbitmq;
}
namespace events = model::outbox::events;
namespace operations = model::outbox::operations;

/// Throws from a port method that has no real version. `require_runnable` rejects the designs that would call it.
[[noreturn]] inline void not_offered(const std::string& part) {
  throw std::logic_error(part + " is not offered on real servers");
}

}  // namespace outboxlab::live
