#pragma once

#include "model/broker/operations.hpp"
#include "model/database/client.hpp"

/// Every call on the family's network. Each call has two points: NAME.request and NAME.reply.
namespace outboxlab::model::outbox::operations {

using namespace model::operations;

inline const database::ending_operations service_endings("service", "outbox");
inline const operation change_key("service.change-key", "business write of {message}", stream, "outbox");
inline const operation insert("service.insert", "outbox insert of {message}", stream, "outbox");
inline const operation service_publish("service.publish", "publish of {message}", datagram, "outbox");
inline const operation service_mark("service.mark", "mark of {message}", stream, "outbox");

inline const operation write_marker("service.marker", "transaction marker of {message}", stream, "outbox");
inline const operation read_marker("service.check", "query for the transaction of {message}", stream, "outbox");

inline const database::ending_operations relay_endings("relay", "outbox");
inline const operation fetch("relay.fetch", "fetch of {message}", stream, "outbox");
inline const operation relay_publish("relay.publish", "publish of {message}", datagram, "outbox");
inline const operation relay_mark("relay.mark", "record of {message} as sent", stream, "outbox");

inline const database::ending_operations consumer_endings("consumer", "outbox");
inline const operation look_up("consumer.look-up", "inbox query for {message}", stream, "outbox");
inline const operation record("consumer.record", "inbox write of {message}", stream, "outbox");
inline const operation apply("consumer.apply", "write of the effect of {message}", stream, "outbox");
inline const operation store("consumer.store", "storing of {message}", stream, "outbox");
inline const operation read_stored("consumer.read-stored", "read of the stored {message}", stream, "outbox");
inline const operation remove_stored("consumer.remove-stored", "removal of the stored {message}", stream, "outbox");

inline const operation record_dead_letter("listener.record", "record of the dead letter {message}", stream, "outbox");

inline const operation take_step("saga.step", "change of state for {message}", stream, "outbox");
inline const operation find_timeout("saga.timeout", "look for the timeout of {message}", stream, "outbox");

inline const operation make_charge("external.call", "outside call for {message}", datagram, "outbox");
inline const operation list_charges("external.status", "status query for {message}", datagram, "outbox");
inline const operation refund("external.undo", "outside undo for {message}", datagram, "outbox");

}  // namespace outboxlab::model::outbox::operations
