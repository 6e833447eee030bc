#pragma once

#include <memory>
#include <span>

#include "model/broker/ports.hpp"
#include "model/families/outbox/design.hpp"
#include "model/families/outbox/ports/outbox.hpp"

namespace outboxlab::model::outbox {

/// Hands rows to the broker, one batch at a time.
class publisher {
 public:
  virtual ~publisher() = default;

  /// Publishes the rows, and returns what became of each. If the producer is fenced, some rows are left out.
  virtual awaitable<settlement> publish(std::span<const outbox_row> rows) = 0;
};

/// Makes a publisher that counts a row as sent when the broker has confirmed it.
std::unique_ptr<publisher> make_confirming_publisher(sim::host& host, producer& broker, const publisher_config& config);

/// Makes a publisher that counts a row as sent when the client library has taken it.
std::unique_ptr<publisher> make_unconfirmed_publisher(sim::host& host, producer& broker);

}  // namespace outboxlab::model::outbox
