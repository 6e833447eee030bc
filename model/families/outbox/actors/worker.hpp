#pragma once

#include "model/families/outbox/actors/dedupe.hpp"
#include "model/families/outbox/design.hpp"

namespace outboxlab::model::outbox {

/// One consumer thread: sees a delivery through its attempts to its acknowledgement.
class worker {
 public:
  worker(const handler_ports& ports, subscription& source, const design& config, remembered_ids& memory)
      : host_(ports.host), source_(source), config_(config.consumer), handler_(make_dedupe(ports, config, memory)) {}

  awaitable<void> process(delivery received);

 private:
  void note_failure(message_id about, std::uint32_t attempts);
  awaitable<done> acknowledge(const delivery& received);
  awaitable<void> give_up(const delivery& failed);

  sim::host& host_;
  subscription& source_;
  const consumer_config& config_;
  std::unique_ptr<dedupe> handler_;
};

}  // namespace outboxlab::model::outbox
