#pragma once

#include "model/database/client.hpp"

/// Every call on the family's network. Each is two points: NAME.request and NAME.reply.
namespace outboxlab::model::outbox::operations {

using sim::operation;
using enum sim::operation::transport;

inline const database::ending_operations service_endings("service");
inline const operation change_key("service.change-key", "business write of {message}", stream);
inline const operation insert("service.insert", "outbox insert of {message}", stream);
inline const operation service_publish("service.publish", "publish of {message}", datagram);
inline const operation service_mark("service.mark", "mark of {message}", stream);

inline const operation send_half("service.half", "half message {message}", datagram);
inline const operation write_marker("service.marker", "transaction marker of {message}", stream);
inline const operation send_verdict("service.verdict", "verdict on {message}", datagram);
inline const operation check_back("broker.check", "check-back on {message}", datagram);
inline const operation read_marker("service.check", "query for the transaction of {message}", stream);

inline const database::ending_operations relay_endings("relay");
inline const operation fetch("relay.fetch", "fetch of {message}", stream);
inline const operation relay_publish("relay.publish", "publish of {message}", datagram);
inline const operation relay_mark("relay.mark", "mark of {message}", stream);

inline const database::ending_operations consumer_endings("consumer");
inline const operation receive("consumer.receive", "poll for {message}", datagram);
inline const operation look_up("consumer.look-up", "inbox query for {message}", stream);
inline const operation record("consumer.record", "inbox write of {message}", stream);
inline const operation apply("consumer.apply", "write of the effect of {message}", stream);
inline const operation store("consumer.store", "storing of {message}", stream);
inline const operation read_stored("consumer.read-stored", "read of the stored {message}", stream);
inline const operation remove_stored("consumer.remove-stored", "removal of the stored {message}", stream);
inline const operation acknowledge("consumer.ack", "acknowledgement of {message}", datagram);
inline const operation requeue("consumer.requeue", "requeue of {message}", datagram);
inline const operation dead_letter("consumer.dead-letter", "dead letter for {message}", datagram);

inline const operation confirm_owner("consumer.confirm", "lease check for {message}", datagram);
inline const operation record_dead_letter("listener.record", "record of the dead letter {message}", stream);

inline const operation make_charge("external.call", "outside call for {message}", datagram);
inline const operation list_charges("external.status", "status query for {message}", datagram);
inline const operation refund("external.undo", "outside undo for {message}", datagram);

/// Heartbeats, renewals and sweeps. They are about no message, so no fault is addressed to them.
inline const operation upkeep("upkeep", "", stream);

inline std::vector<const operation*> all() {
  return {&change_key,
          &insert,
          &service_endings.commit,
          &service_endings.rollback,
          &service_publish,
          &service_mark,
          &fetch,
          &relay_publish,
          &relay_mark,
          &relay_endings.commit,
          &receive,
          &look_up,
          &record,
          &apply,
          &consumer_endings.commit,
          &consumer_endings.rollback,
          &store,
          &read_stored,
          &remove_stored,
          &acknowledge,
          &requeue,
          &dead_letter,
          &make_charge,
          &list_charges,
          &refund,
          &send_half,
          &write_marker,
          &send_verdict,
          &check_back,
          &read_marker,
          &confirm_owner,
          &record_dead_letter};
}

}  // namespace outboxlab::model::outbox::operations
