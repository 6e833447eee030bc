#pragma once

#include "sim/core/history.hpp"

/// What the outbox family records, and how stories word it.
namespace outboxlab::model::outbox::events {

using sim::event_kind;
using enum sim::weight;

constexpr event_kind variant(const event_kind& fact, std::string_view name, std::string_view wording) {
  return {name, wording, notable, false, &fact};
}

// The facts that claims read.

/// Declares a consumer group.
inline constexpr event_kind subscribed{"subscribed", "", silent};
/// Declares that effects call an outside API.
inline constexpr event_kind calls_outside{"calls-outside", "", silent};
/// `other` is the business request. A `value` above 0 gives the key's commit order.
inline constexpr event_kind committed{"committed", "commits {message} (key {key})", notable, true};
inline constexpr event_kind rolled_back{"rolled-back", "rolls back {message}", notable, true};
inline constexpr event_kind published{"published", "publishes {message}", notable, true};
inline constexpr event_kind applied{"applied", "applies {message}", notable, true};
inline constexpr event_kind parked{"parked", "parks {message}", notable, true};
inline constexpr event_kind dead_lettered{"dead-lettered", "dead-letters {message}", notable, true};
inline constexpr event_kind alerted{"alerted", "alerts a person to {message}", notable, true};
/// `other` is the business request.
inline constexpr event_kind charged{"charged", "acts on {message}", notable, true};
inline constexpr event_kind refunded{"refunded", "undoes one action for {message}", notable, true};
/// Recorded at the end, for each message that still waits somewhere: for all groups, or for one.
inline constexpr event_kind pending{"pending", "", silent};
inline constexpr event_kind pending_in_group{"pending-in-group", "", silent};

inline constexpr auto commit_lost =
    variant(rolled_back, "commit-lost", "LOSES the commit of {message}, not yet on disk");
inline constexpr auto published_to = variant(published, "published-to", "publishes {message} to partition {value}");
inline constexpr auto published_late = variant(published, "published-late", "stores {message}, which arrives late");
inline constexpr auto redriven = variant(published, "redriven", "stores {message} again");
inline constexpr auto half_committed =
    variant(published, "half-committed", "commits the half message {message} to queue {value}");
inline constexpr auto half_parked =
    variant(parked, "half-parked", "parks the half message {message} after {value} checks");
inline constexpr auto applied_for = variant(applied, "applied-for", "applies {message} for {group}");

// The rest is for stories.

inline constexpr event_kind forgot{"forgot", "writes no outbox row for {message}"};
inline constexpr event_kind overtook{"overtook",
                                     "now shows the row of {message}, while the earlier row of {other} is uncommitted"};
inline constexpr event_kind fetched{"fetched", "fetches {message}", routine};
inline constexpr event_kind locked{"locked", "locks {message}"};
inline constexpr event_kind leased{"leased", "leases {message} until {time}"};
inline constexpr event_kind took_over{"took-over", "takes over {message}, whose lease has run out"};
inline constexpr event_kind passed_over{"passed-over", "passes over {other}"};
inline constexpr event_kind took_shard{"took-share", "takes over from {node}"};
inline constexpr event_kind jumped_gap{"jumped-gap", "passes the gap in the ids before {message}"};
inline constexpr event_kind cursor_moved{"cursor-moved", "moves its cursor past {message}", notable, true};
inline constexpr event_kind checkpointed{"checkpointed", "saves its place in the log, past {message}", routine, true};
inline constexpr event_kind publish_failed{"publish-failed", "gets no confirmation for {message}"};
inline constexpr event_kind set_aside{"set-aside", "leaves {message} for later"};
inline constexpr event_kind gave_up{"gave-up", "gives up on {message}"};
inline constexpr event_kind marked{"marked", "marks {message} sent", routine, true};
inline constexpr event_kind mark_refused{"mark-refused", "cannot mark {message}: the lease is no longer its own"};
inline constexpr event_kind mark_failed{"mark-failed", "gets no confirmation for marking {message}"};
inline constexpr event_kind row_deleted{"row-deleted", "deletes the outbox row of {message}", routine, true};
inline constexpr event_kind unsent_row_deleted{"unsent-row-deleted", "deletes the unsent row of {message}", notable,
                                               true};
inline constexpr event_kind id_deleted{"id-deleted", "deletes {message} from the inbox", notable, true};

inline constexpr event_kind half_stored{"half-stored", "stores {message} as a half message, which no consumer sees",
                                        notable, true};
inline constexpr event_kind half_rolled_back{"half-rolled-back", "discards the half message {message}, as told",
                                             notable, true};
inline constexpr event_kind half_dropped{"half-dropped", "drops the half message {message} after {value} checks",
                                         notable, true};
inline constexpr event_kind half_lost{"half-lost", "LOSES the half message {message}, not yet on disk"};
inline constexpr event_kind checked_back{"checked-back", "asks {node} how the transaction of {message} ended"};
inline constexpr event_kind checked_nobody{"checked-nobody", "finds no producer to ask about {message}"};
inline constexpr event_kind answered_commit{"answered-commit", "finds {message} committed, and answers commit"};
inline constexpr event_kind answered_rollback{"answered-rollback",
                                              "finds no commit of {message}, and answers rollback"};
inline constexpr event_kind answered_unknown{"answered-unknown",
                                             "cannot read its database, and answers unknown for {message}"};
inline constexpr event_kind fenced_out{"fenced-out", "finds that a check-back has ruled out {message}"};

inline constexpr event_kind refused{"refused", "refuses {message}"};
inline constexpr event_kind discarded{"discarded", "confirms {message} and discards it, having no route"};
inline constexpr event_kind suppressed{"suppressed", "knows {message} already, and stores no second copy"};
inline constexpr event_kind record_lost{"record-lost", "LOSES {message}, not yet on disk"};
inline constexpr event_kind reassigned{"reassigned", "is given the partition of {message}, which {node} had"};
inline constexpr event_kind offered{"offered", "is offered {message}", routine};
inline constexpr event_kind offered_again{"offered-again", "is offered {message} again"};
inline constexpr event_kind acknowledged{"acknowledged", "acknowledges {message}", routine, true};
inline constexpr event_kind requeued{"requeued", "sends {message} back, to come again in {length}"};
inline constexpr event_kind letters_unreadable{
    "letters-unreadable", "keeps {message} from the listener: the dead-letter queue is write-only"};
inline constexpr event_kind letter_recorded{"letter-recorded", "records the dead letter {message}"};
inline constexpr event_kind let_go{"let-go", "finds that it has lost the partition of {message}, and leaves it"};

inline constexpr event_kind stored{"stored", "stores {message} to handle it later", routine, true};
inline constexpr event_kind recorded{"recorded", "records {message} in the inbox", routine};
inline constexpr event_kind skipped{"skipped", "skips {message}, which it takes for a repeat"};
inline constexpr event_kind handler_failed{"handler-failed", "fails to handle {message}"};
inline constexpr auto attempt_failed =
    variant(handler_failed, "attempt-failed", "fails to handle {message} (attempt {value})");
inline constexpr event_kind dropped{"dropped", "drops {message}", notable, true};
inline constexpr event_kind replayed{"replayed", "knows the key of {message}, and does not act again"};
inline constexpr event_kind not_charged{"not-charged", "says it has not acted on {message}"};

/// A probe: a relay fetched as many rows as it asked for.
inline constexpr event_kind batch_filled{"batch-filled", "", silent};
/// Probes in load runs only: a relay's fetch found some rows, or none.
inline constexpr event_kind batch_taken{"batch-taken", "", silent};
inline constexpr event_kind poll_wasted{"poll-wasted", "", silent};

}  // namespace outboxlab::model::outbox::events
