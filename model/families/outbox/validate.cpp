#include <fmt/format.h>

#include "model/families/outbox/design.hpp"
#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {
namespace {

void refuse_if(bool meaningless, const std::string& path, const std::string& reason) {
  if (meaningless) {
    throw bad_design(path, reason);
  }
}

void validate_relay(const relay_config& relay) {
  using enum coordination_kind;
  const coordination_kind shared_by = relay.coordination;
  refuse_if(relay.count > 64, "relay.runs_in", "there can be at most 64 relays; lower workload.writers");
  const bool follows_position = relay.source != source_kind::scan;
  refuse_if(follows_position && (shared_by == lease || shared_by == skip_locked || shared_by == partition),
            "relay.coordination",
            "a cursor or a log reader keeps one position for all rows, so relays cannot share out rows or keys; use "
            "relay.source = \"scan\", or relay.coordination = \"leader\"");
  refuse_if(relay.source == source_kind::log && shared_by == row_lock, "relay.coordination",
            "a log reader takes no row locks; use relay.coordination = \"leader\"");
  refuse_if(relay.source == source_kind::log && relay.count > 1 && shared_by != leader, "relay.count",
            "a commit log's slot has one reader at a time; with several relays, use relay.coordination = \"leader\"");
  refuse_if(follows_position && relay.publisher.on_failure == failure_policy::skip, "relay.on_failure",
            "a cursor or a log reader cannot come back to a row that it has passed; use relay.on_failure = \"hold\", "
            "with relay.max_attempts to give up on a row");
  refuse_if((shared_by == leader || shared_by == partition) && relay.poll >= relay.lease, "relay.lease",
            "a relay renews its lease at each poll, so relay.lease must be longer than relay.poll");
}

}  // namespace

void validate(const design& config) {
  if (config.has_outbox()) {
    validate_relay(config.relay);
  }
  const request_config& requests = config.requests;
  refuse_if(requests.per_transaction > config.workload.messages, "workload.per_transaction",
            "one transaction would have more messages than workload.messages allows in a plan");
  refuse_if((requests.poison + requests.unpublishable) * requests.per_transaction > config.workload.messages,
            requests.poison > 0 ? "workload.poison" : "workload.unpublishable",
            fmt::format("{} transactions with a poison or unpublishable message do not fit in workload.messages = {}",
                        requests.poison + requests.unpublishable, config.workload.messages));
  refuse_if(config.broker.kind == broker_kind::queue && config.faults.has(faults::resize), "faults.kinds",
            "a queue has no partitions to resize; use broker.kind = \"log\"");
  refuse_if(config.broker.has_transactions() && config.broker.acks == ack_quorum::leader, "broker.acks",
            "a producer with transactions needs broker.acks = \"all\"");
  refuse_if(config.broker.has_transactions() && config.has_outbox() && config.relay.mark == mark_timing::after_send,
            "relay.mark", "a transaction's commit waits for every publish in it; use relay.mark = \"after-confirm\"");
  refuse_if(config.consumer.session <= 6 * config.costs.network, "consumer.session",
            "consumer.session is too short for a heartbeat to arrive within it");
  require_time_to_answer(config.costs,
                         std::max(config.costs.publish, config.external.enabled ? config.costs.external : 0s));
}

}  // namespace outboxlab::model::outbox
