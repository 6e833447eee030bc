#pragma once

#include "model/families/outbox/actors/consumer/dedupe.hpp"
#include "model/families/outbox/actors/drain.hpp"
#include "model/families/outbox/design.hpp"

namespace outboxlab::model::outbox {

/// One consumer thread. It handles a delivery, retries it as needed, and acknowledges it.
class worker {
 public:
  worker(handler_ports ports, subscription& source, const design& config, remembered_ids& memory, drain& work)
      : host_(ports.host),
        source_(source),
        config_(config.consumer),
        may_lack_rule_(config.member.unmatched == unmatched_policy::retry),
        drain_(work),
        handler_(make_dedupe(effect(std::move(ports), config), config_.dedupe, memory)) {}

  awaitable<void> process(delivery received);

 private:
  /// The state of a delivery after this thread has finished with it.
  enum class fate : std::uint8_t { handled, passed_on, lost };

  awaitable<fate> attempt(delivery& received);
  awaitable<fate> attempt_unless_blocked(delivery& received);
  void note_failure(const message& about, std::uint32_t attempts);
  awaitable<done> acknowledge(const delivery& received);
  awaitable<void> give_up(const delivery& failed);

  sim::host& host_;
  subscription& source_;
  const consumer_config& config_;
  /// With `unmatched = "retry"`, a failure may mean that no rule matched. The database records that itself, so the
  /// worker's failure event gives no cause.
  bool may_lack_rule_;
  drain& drain_;
  std::unique_ptr<dedupe> handler_;
};

}  // namespace outboxlab::model::outbox
