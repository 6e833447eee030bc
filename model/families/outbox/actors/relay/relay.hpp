#pragma once

#include <memory>

#include "model/families/outbox/actors/drain.hpp"
#include "model/families/outbox/actors/relay/ownership.hpp"
#include "model/families/outbox/actors/relay/publisher.hpp"
#include "model/families/outbox/actors/relay/source.hpp"
#include "model/families/outbox/design.hpp"

namespace outboxlab::model::outbox {

struct relay_ports {
  sim::host& host;
  relay_connection& database;
  /// A second connection, for renewing row leases while the first is busy.
  relay_connection& spare_database;
  producer& broker;
  drain& work;
  /// Set if the relay publishes in broker transactions.
  std::optional<std::uint32_t> transactional_id;
};

/// Moves rows from the outbox to the broker.
class relay {
 public:
  relay(const relay_ports& ports, const relay_config& config, std::size_t index);

  awaitable<void> run();

 private:
  sim::host& host_;
  drain& drain_;
  duration poll_;
  std::unique_ptr<ownership> ownership_;
  std::unique_ptr<source> source_;
  std::unique_ptr<publisher> publisher_;
};

}  // namespace outboxlab::model::outbox
