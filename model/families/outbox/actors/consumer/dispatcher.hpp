#pragma once

#include <functional>

#include "model/families/outbox/actors/consumer/worker.hpp"
#include "model/families/outbox/design.hpp"

namespace outboxlab::model::outbox {

/// Shares deliveries among a consumer's threads.
class dispatcher {
 public:
  virtual ~dispatcher() = default;

  /// Hands deliveries to the threads, and waits until there is room for more. Returns how many more it can take.
  virtual awaitable<std::size_t> dispatch(deliveries received) = 0;
};

/// Makes the worker for one more thread. A pool starts its threads only as it needs them.
using worker_factory = std::function<worker()>;

std::unique_ptr<dispatcher> make_dispatcher(sim::host& host, worker_factory make_worker, const consumer_config& config);

}  // namespace outboxlab::model::outbox
