#pragma once

#include <memory>

#include "model/broker/ports.hpp"
#include "model/families/outbox/design.hpp"
#include "model/families/outbox/ports/outbox.hpp"

namespace outboxlab::model::outbox {

struct service_ports {
  sim::host& host;
  service_connection& database;
  producer& broker;
  /// Null unless the design uses half messages.
  half_producer* halves;
};

/// A service's way to make a business change and have its message sent.
class write_path {
 public:
  virtual ~write_path() = default;

  /// Does all the work before the commit. If it returns false, the service rolls back any open transaction.
  virtual awaitable<bool> write(const business_request& work) = 0;

  /// Called only after a commit that the database has acknowledged.
  virtual awaitable<void> after_commit() { co_return; }

  /// Called after a rollback, and only when no COMMIT was sent.
  virtual void after_rollback() {}
};

std::unique_ptr<write_path> make_write_path(const service_ports& ports, const service_config& config);

}  // namespace outboxlab::model::outbox
