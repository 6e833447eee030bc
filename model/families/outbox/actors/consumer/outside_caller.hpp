#pragma once

#include "model/families/outbox/design.hpp"
#include "model/families/outbox/ports/external.hpp"
#include "model/sagas/system.hpp"

namespace outboxlab::model::outbox {

/// One thread's calls to the outside API, guarded as the design says.
class outside_caller {
 public:
  /// `outside` is null if there is no such API. `identity` is unique to the thread, and changes when it restarts.
  outside_caller(external_api* outside, const external_config& config, std::uint32_t identity)
      : outside_(outside), config_(config), identity_(identity) {}

  [[nodiscard]] bool calls(call_timing when) const { return outside_ != nullptr && config_.call == when; }

  /// Makes the call for one step. The answer to `ask` is "done" if an action stands, and "refused" if none does.
  awaitable<sagas::answer> call(sagas::outside_step step, message cause);

 private:
  awaitable<sagas::answer> act(message cause);
  awaitable<sagas::answer> undo(message cause);
  awaitable<sagas::answer> ask(message cause);
  std::optional<idempotency_key> key_for(const message& cause, sagas::outside_step step);

  external_api* outside_;
  const external_config& config_;
  std::uint32_t identity_;
  std::uint32_t calls_ = 0;
};

}  // namespace outboxlab::model::outbox
