#pragma once

#include <memory>

#include "model/broker/ports.hpp"
#include "model/families/outbox/ports/outbox.hpp"

namespace outboxlab::model::outbox {

struct service_ports {
  sim::host& host;
  service_connection& database;
  producer& broker;
  /// Only in a design with half messages.
  half_producer* halves;
};

/// A service's way to make a business change and tell the world of it.
class announcer {
 public:
  virtual ~announcer() = default;

  /// All that happens before the commit. False rolls back the transaction, if one has begun.
  virtual awaitable<bool> write(const order& work) = 0;

  /// Only after a commit that the database has acknowledged.
  virtual awaitable<void> after_commit() { co_return; }

  /// Only when no COMMIT was sent.
  virtual void after_rollback() {}
};

std::unique_ptr<announcer> make_announcer(const service_ports& ports, const service_setup& setup);

}  // namespace outboxlab::model::outbox
