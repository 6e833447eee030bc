#pragma once

#include "model/outbox/actors/worker.hpp"

namespace outboxlab::model::outbox {

/// Shares deliveries among a consumer's threads.
class dispatcher {
 public:
  virtual ~dispatcher() = default;

  /// Returns, with the number that it has room for, once it wants more.
  virtual awaitable<std::size_t> dispatch(deliveries received) = 0;
};

std::unique_ptr<dispatcher> make_dispatcher(sim::host& host, std::vector<worker> threads, const consumer_setup& setup);

}  // namespace outboxlab::model::outbox
