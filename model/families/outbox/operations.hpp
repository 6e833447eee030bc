#pragma once

#include "model/database/client.hpp"

/// Every call on the family's network. Each is two points: NAME.request and NAME.reply.
namespace outboxlab::model::outbox::operations {

using sim::operation;
using enum sim::operation::transport;

inline const database::ending_operations service_endings("service", "outbox");
inline const operation change_key("service.change-key", "business write of {message}", stream, "outbox");
inline const operation insert("service.insert", "outbox insert of {message}", stream, "outbox");
inline const operation service_publish("service.publish", "publish of {message}", datagram, "outbox");
inline const operation service_mark("service.mark", "mark of {message}", stream, "outbox");

inline const operation send_half("service.half", "half message {message}", datagram, "outbox");
inline const operation write_marker("service.marker", "transaction marker of {message}", stream, "outbox");
inline const operation send_verdict("service.verdict", "verdict on {message}", datagram, "outbox");
inline const operation check_back("broker.check", "check-back on {message}", datagram, "outbox");
inline const operation read_marker("service.check", "query for the transaction of {message}", stream, "outbox");

inline const database::ending_operations relay_endings("relay", "outbox");
inline const operation fetch("relay.fetch", "fetch of {message}", stream, "outbox");
inline const operation relay_publish("relay.publish", "publish of {message}", datagram, "outbox");
inline const operation relay_mark("relay.mark", "mark of {message}", stream, "outbox");

inline const database::ending_operations consumer_endings("consumer", "outbox");
inline const operation receive("consumer.receive", "poll for {message}", long_poll, "outbox");
inline const operation look_up("consumer.look-up", "inbox query for {message}", stream, "outbox");
inline const operation record("consumer.record", "inbox write of {message}", stream, "outbox");
inline const operation apply("consumer.apply", "write of the effect of {message}", stream, "outbox");
inline const operation store("consumer.store", "storing of {message}", stream, "outbox");
inline const operation read_stored("consumer.read-stored", "read of the stored {message}", stream, "outbox");
inline const operation remove_stored("consumer.remove-stored", "removal of the stored {message}", stream, "outbox");
inline const operation acknowledge("consumer.ack", "acknowledgement of {message}", datagram, "outbox");
inline const operation requeue("consumer.requeue", "requeue of {message}", datagram, "outbox");
inline const operation dead_letter("consumer.dead-letter", "dead letter for {message}", datagram, "outbox");

inline const operation confirm_owner("consumer.confirm", "lease check for {message}", datagram, "outbox");
inline const operation record_dead_letter("listener.record", "record of the dead letter {message}", stream, "outbox");

inline const operation make_charge("external.call", "outside call for {message}", datagram, "outbox");
inline const operation list_charges("external.status", "status query for {message}", datagram, "outbox");
inline const operation refund("external.undo", "outside undo for {message}", datagram, "outbox");

/// Heartbeats, renewals and sweeps. They are about no message, so no fault is addressed to them.
inline const operation upkeep("upkeep", "", stream, "");

}  // namespace outboxlab::model::outbox::operations
