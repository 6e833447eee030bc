#pragma once

#include "model/broker/events.hpp"

/// The events that the outbox family records, and the text that a story prints for each.
namespace outboxlab::model::outbox::events {

using namespace model::events;

// The facts that claims read.

/// Declares that effects call an outside API.
inline constexpr auto calls_outside = built_in({"calls-outside", "", silent});
/// A message's transaction committed. `other` is the business request. A `value` above 0 gives the key's commit order.
inline constexpr auto committed = built_in({"committed", "commits {message} (key {key})", notable, true});
inline constexpr auto rolled_back = built_in({"rolled-back", "rolls back {message}", notable, true});
inline constexpr auto applied = built_in({"applied", "applies {message}", notable, true});
inline constexpr auto alerted = built_in({"alerted", "alerts a person to {message}", notable, true});
/// The outside API acted, or undid an action. `other` is the business request.
inline constexpr auto charged = built_in({"charged", "acts on {message}", notable, true});
inline constexpr auto refunded = built_in({"refunded", "undoes one action for {message}", notable, true});

/// A request's state changed. `value` is a `sagas::state_set` with the service's new state.
inline constexpr auto moved = built_in({"saga-state", "sets {message} to {state}", notable, true});
/// No rule matched a delivery. It counts as handled, though it has no effect.
inline constexpr auto ignored =
    built_in({"saga-ignored", "ignores {message}, having no rule for it in the state {state}", notable, true});
/// The service's state now needs the outside action `other` to be done, needs it to be undone, or needs neither.
inline constexpr auto action_wanted = built_in({"action-wanted", "", silent});
inline constexpr auto action_revoked = built_in({"action-revoked", "", silent});
inline constexpr auto action_unwanted = built_in({"action-unwanted", "", silent});
inline constexpr auto effect_lost = built_in({"effect-lost", "LOSES the effect of {message}"});

inline constexpr auto moved_back = variant(moved, "state-lost", "LOSES a commit, and {message} is {state} again");
inline constexpr auto commit_lost =
    variant(rolled_back, "commit-lost", "LOSES the commit of {message}, not yet on disk");
inline constexpr auto commit_unreplicated =
    variant(rolled_back, "commit-unreplicated", "LOSES the commit of {message}, which the standby does not have");
inline constexpr auto applied_for = variant(applied, "applied-for", "applies {message} for {group}");

// The remaining events are mainly for stories.

inline constexpr auto forgot = built_in({"forgot", "writes no outbox row for {message}"});
inline constexpr auto overtook =
    built_in({"overtook", "now shows the row of {message}, while the earlier row of {other} is uncommitted"});
inline constexpr auto fetched = built_in({"fetched", "fetches {message}", routine});
inline constexpr auto locked = built_in({"locked", "locks {message}"});
inline constexpr auto leased = built_in({"leased", "leases {message} until {time}"});
inline constexpr auto took_over = built_in({"took-over", "takes over {message}, whose lease has run out"});
inline constexpr auto passed_over = built_in({"passed-over", "passes over {other}"});
inline constexpr auto took_shard = built_in({"took-shard", "takes over from {node}"});
inline constexpr auto jumped_gap = built_in({"jumped-gap", "passes the gap in the ids before {message}"});
inline constexpr auto cursor_moved = built_in({"cursor-moved", "moves its cursor past {message}", notable, true});
inline constexpr auto checkpointed =
    built_in({"checkpointed", "saves its place in the log, past {message}", routine, true});
inline constexpr auto slot_remade =
    built_in({"slot-remade", "finds its slot gone, and makes a new one at the end of the log"});
inline constexpr auto publish_failed = built_in({"publish-failed", "gets no confirmation for {message}"});
inline constexpr auto set_aside = built_in({"set-aside", "leaves {message} for later"});
inline constexpr auto gave_up = built_in({"gave-up", "gives up on {message}"});
inline constexpr auto marked = built_in({"marked", "marks {message} sent", routine, true});
inline constexpr auto marked_by_deleting =
    built_in({"marked-by-deleting", "deletes the row of {message}, as sent", routine, true, &marked});
inline constexpr auto mark_refused =
    built_in({"mark-refused", "cannot mark {message}: the lease is no longer its own"});
inline constexpr auto mark_failed = built_in({"mark-failed", "gets no confirmation for recording {message} as sent"});
inline constexpr auto row_deleted =
    housekeeping(built_in({"row-deleted", "deletes the outbox row of {message}", routine, true}));
inline constexpr auto unsent_row_deleted =
    built_in({"unsent-row-deleted", "deletes the unsent row of {message}", notable, true});
inline constexpr auto id_deleted =
    housekeeping(built_in({"id-deleted", "deletes {message} from the inbox, as its retention is over", notable, true}));

inline constexpr auto answered_commit = built_in({"answered-commit", "finds {message} committed, and answers commit"});
inline constexpr auto answered_rollback =
    built_in({"answered-rollback", "finds no commit of {message}, and answers rollback"});
inline constexpr auto answered_unknown =
    built_in({"answered-unknown", "cannot read its database, and answers unknown for {message}"});
inline constexpr auto fenced_out = built_in({"fenced-out", "finds that a check-back has ruled out {message}"});

inline constexpr auto letter_recorded = built_in({"letter-recorded", "records the dead letter {message}"});
inline constexpr auto let_go = built_in({"let-go", "finds that it has lost the partition of {message}, and leaves it"});

inline constexpr auto stored = built_in({"stored", "stores {message} to handle it later", routine, true});
inline constexpr auto recorded = built_in({"recorded", "records {message} in the inbox", routine});
inline constexpr auto skipped = built_in({"skipped", "skips {message}, which it takes for a repeat"});
inline constexpr auto outdated =
    built_in({"outdated", "skips {message}, as its key has seen a version at least as new", notable, false, &skipped});
inline constexpr auto handler_failed = built_in({"handler-failed", "fails to handle {message}"});
inline constexpr auto attempt_failed =
    variant(handler_failed, "attempt-failed", "fails to handle {message} (attempt {value})");
inline constexpr auto poison_failed = reworded(handler_failed, "fails to handle {message}, which is poison");
inline constexpr auto poison_attempt_failed =
    reworded(attempt_failed, "fails to handle {message}, which is poison (attempt {value})");
inline constexpr auto call_failed = reworded(handler_failed, "fails to handle {message}, as a call fails or times out");
inline constexpr auto call_attempt_failed =
    reworded(attempt_failed, "fails to handle {message}, as a call fails or times out (attempt {value})");
inline constexpr auto dropped = built_in({"dropped", "drops {message}", notable, true});
inline constexpr auto key_blocked = built_in({"key-blocked", "finds a dead letter of key {key} ahead of {message}"});
inline constexpr auto letter_failed = built_in({"letter-failed", "fails to write the dead letter for {message}"});
inline constexpr auto unmatched = built_in({"unmatched", "has no rule for {message} in the state {state}"});
inline constexpr auto timed_out = built_in({"timed-out", "times out on {message} after {length}"});
inline constexpr auto nothing_to_undo = built_in({"nothing-to-undo", "has nothing to undo for {message}"});
inline constexpr auto joined = built_in({"joined", "starts, to take the place of {node}"});
inline constexpr auto terminated = built_in({"terminated", "gets SIGTERM, and exits at once"});
inline constexpr auto draining = built_in({"draining", "gets SIGTERM, and takes no new work"});
inline constexpr auto drained = built_in({"drained", "has finished the work in hand, and exits"});
inline constexpr auto killed = built_in({"killed", "is KILLED, as its {length} of grace are over"});
inline constexpr auto replayed = built_in({"replayed", "knows the key of {message}, and does not act again"});
inline constexpr auto charged_anew = reworded(charged, "has forgotten the key of {message} by now, and acts on it");
inline constexpr auto refunded_anew =
    reworded(refunded, "has forgotten the key of {message} by now, and undoes one action for it");
inline constexpr auto charge_refused = built_in({"charge-refused", "refuses to act on {message}"});
inline constexpr auto unanswered = built_in({"unanswered", "gets no answer from the outside API for {message}"});
/// A service has stopped for ever. The value is its position.
inline constexpr auto service_gone = built_in({"service-gone", "", sim::weight::silent});
inline constexpr auto not_charged = built_in({"not-charged", "says it has not acted on {message}"});

/// A probe: a relay fetched as many rows as it asked for.
inline constexpr auto batch_filled = built_in({"batch-filled", "", silent});
/// Probes in load runs only: a relay's fetch found some rows, or none.
inline constexpr auto batch_taken = built_in({"batch-taken", "", silent});
inline constexpr auto poll_wasted = built_in({"poll-wasted", "", silent});

/// Whether the event says that its message still waits somewhere.
inline bool is_pending(const sim::event& what) { return what.is(pending) || what.is(pending_in_group); }

}  // namespace outboxlab::model::outbox::events
