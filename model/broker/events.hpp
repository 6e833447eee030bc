#pragma once

#include "sim/core/history.hpp"

/// The events that a broker records, and the text that a story prints for each.
namespace outboxlab::model::events {

using sim::built_in;
using sim::event_kind;
using enum sim::weight;

constexpr event_kind variant(const event_kind& fact, std::string_view name, std::string_view wording) {
  return built_in({name, wording, notable, false, &fact});
}

/// Declares a consumer group.
inline constexpr auto subscribed = built_in({"subscribed", "", silent});
inline constexpr auto published = built_in({"published", "publishes {message}", notable, true});
inline constexpr auto parked = built_in({"parked", "parks {message}", notable, true});
inline constexpr auto dead_lettered = built_in({"dead-lettered", "dead-letters {message}", notable, true});
inline constexpr auto letter_redriven =
    built_in({"dead-letter-redriven", "sends the dead letter {message} again", notable, true});
/// Recorded at the end for each message that still waits: `pending` for all groups, `pending_in_group` for one group.
inline constexpr auto pending = built_in({"pending", "", silent});
inline constexpr auto pending_in_group = built_in({"pending-in-group", "", silent});
inline constexpr auto published_to = variant(published, "published-to", "publishes {message} to partition {value}");
inline constexpr auto published_late = variant(published, "published-late", "stores {message}, which arrives late");
inline constexpr auto redriven = variant(published, "redriven", "stores {message} again");
inline constexpr auto half_committed =
    variant(published, "half-committed", "commits the half message {message} to queue {value}");
inline constexpr auto half_parked =
    variant(parked, "half-parked", "parks the half message {message} after {value} checks");
inline constexpr auto half_stored =
    built_in({"half-stored", "stores {message} as a half message, which no consumer sees", notable, true});
inline constexpr auto half_rolled_back =
    built_in({"half-rolled-back", "discards the half message {message}, as told", notable, true});
inline constexpr auto half_dropped =
    built_in({"half-dropped", "drops the half message {message} after {value} checks", notable, true});
inline constexpr auto half_lost = built_in({"half-lost", "LOSES the half message {message}, not yet on disk"});
inline constexpr auto checked_back = built_in({"checked-back", "asks {node} how the transaction of {message} ended"});
inline constexpr auto checked_nobody = built_in({"checked-nobody", "finds no producer to ask about {message}"});
inline constexpr auto refused = built_in({"refused", "refuses {message}"});
inline constexpr auto discarded = built_in({"discarded", "confirms {message} and discards it, having no route"});
inline constexpr auto suppressed = built_in({"suppressed", "knows {message} already, and stores no second copy"});
inline constexpr auto record_lost = built_in({"record-lost", "LOSES {message}, not yet on disk"});
inline constexpr auto record_unreplicated = built_in({"record-unreplicated", "LOSES {message}, which no follower has"});
inline constexpr auto transaction_committed =
    built_in({"transaction-committed", "commits its broker transaction, with {message}"});
inline constexpr auto transaction_aborted =
    built_in({"transaction-aborted", "aborts the open transaction with {message}"});
inline constexpr auto fenced =
    built_in({"fenced", "is FENCED at {message}: its transactional id is no longer its own"});
inline constexpr auto reassigned = built_in({"reassigned", "is given the partition of {message}, which {node} had"});
inline constexpr auto offered = built_in({"offered", "is offered {message}", routine});
inline constexpr auto offered_again =
    built_in({"offered-again", "is offered {message} again, as it was not acknowledged in time"});
inline constexpr auto fetched_again =
    reworded(offered_again, "is offered {message} again, as its offset was not committed");
inline constexpr auto acknowledged = built_in({"acknowledged", "acknowledges {message}", routine, true});
inline constexpr auto auto_committed =
    built_in({"auto-committed", "auto-commits {message}, as it was handed out", routine});
inline constexpr auto evicted = built_in({"evicted", "is EVICTED from its group, not having polled for {length}"});
inline constexpr auto requeued = built_in({"requeued", "sends {message} back, to come again in {length}"});
inline constexpr auto letters_unreadable =
    built_in({"letters-unreadable", "keeps {message} from the listener: the dead-letter queue is write-only"});

}  // namespace outboxlab::model::events
