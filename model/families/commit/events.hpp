#pragma once

#include "model/families/transaction/events.hpp"

/// How stories word what happens in a commit protocol, beside the facts that claims read.
namespace outboxlab::model::commit::events {

using namespace transaction::facts;

inline constexpr event_kind refused{.name = "refused", .wording = "refuses {message}", .variant_of = &discarded};
inline constexpr event_kind lost_work{
    .name = "lost-work", .wording = "loses {message}, not yet prepared", .variant_of = &discarded};
inline constexpr event_kind timed_out{
    .name = "timed-out", .wording = "times out on {message}, and aborts it alone", .variant_of = &discarded};
inline constexpr event_kind not_voted{
    .name = "not-voted", .wording = "is asked about {message} before voting, and aborts it", .variant_of = &discarded};
inline constexpr event_kind heuristic_rollback{
    .name = "heuristic-rollback", .wording = "rolls {message} back on its own (heuristic)", .variant_of = &discarded};
inline constexpr event_kind heuristic_commit{
    .name = "heuristic-commit", .wording = "commits {message} on its own (heuristic)", .variant_of = &applied};

inline constexpr event_kind locked{"locked", "locks key {key} for {message}", silent, true};
inline constexpr event_kind waits{"waits", "makes {message} wait for the lock on key {key}"};
inline constexpr event_kind unanswered{"unanswered", "gets no answer about {message} from {node}"};
inline constexpr event_kind isolated{"isolated", "gets no answer about {message} from anyone it asks"};
inline constexpr event_kind precommitting{"precommitting", "starts to send PRE-COMMIT for {message}"};
inline constexpr event_kind unheard{"unheard", "asks about {message}, and gets no answer from the coordinator"};
inline constexpr event_kind precommitted{"precommitted", "pre-commits {message}", notable, true};
inline constexpr event_kind leads{"leads", "takes the lead on {message}"};
inline constexpr event_kind unknown_branch{"unknown-branch", "is told to abort {message}, which it does not know"};
inline constexpr event_kind found{"found", "finds {message} left over at {node}"};
inline constexpr event_kind reported_rollback{"reported-heuristic", "reports XA_HEURRB from {node} for {message}"};
inline constexpr event_kind reported_commit{"reported-heuristic", "reports XA_HEURCOM from {node} for {message}"};

}  // namespace outboxlab::model::commit::events
