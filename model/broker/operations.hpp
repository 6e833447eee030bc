#pragma once

#include "sim/core/point.hpp"

/// The calls that a broker receives or makes. Each call has two points: NAME.request and NAME.reply.
namespace outboxlab::model::operations {

using sim::operation;
using enum sim::operation::transport;

inline const operation send_half("service.half", "half message {message}", datagram, "outbox");
inline const operation send_verdict("service.verdict", "verdict on {message}", datagram, "outbox");
inline const operation check_back("broker.check", "check-back on {message}", datagram, "outbox");
inline const operation commit_transaction("relay.commit-transaction", "commit of the broker transaction with {message}",
                                          datagram, "outbox");
inline const operation receive("consumer.receive", "poll for {message}", long_poll, "outbox");
inline const operation acknowledge("consumer.ack", "acknowledgement of {message}", datagram, "outbox");
inline const operation requeue("consumer.requeue", "requeue of {message}", datagram, "outbox");
inline const operation dead_letter("consumer.dead-letter", "dead letter for {message}", datagram, "outbox");
inline const operation confirm_owner("consumer.confirm", "lease check for {message}", datagram, "outbox");
inline const operation check_key("consumer.check-key", "look for dead letters ahead of {message}", datagram, "outbox");
inline const operation unblock_key("consumer.unblock-key", "removal of the dead letter {message}", datagram, "outbox");
/// The call for heartbeats, renewals and sweeps. These are about no message, so no fault is injected into them.
inline const operation upkeep("upkeep", "", stream, "");

}  // namespace outboxlab::model::operations
