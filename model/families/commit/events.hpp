#pragma once

#include "model/families/transaction/events.hpp"

/// The events of the commit protocols, and the text that a story prints for each. Claims read `transaction::facts`.
namespace outboxlab::model::commit::events {

using namespace transaction::facts;

inline constexpr auto refused = built_in({.name = "refused", .wording = "refuses {message}", .variant_of = &discarded});
inline constexpr auto lost_work =
    built_in({.name = "lost-work", .wording = "loses {message}, not yet prepared", .variant_of = &discarded});
inline constexpr auto timed_out =
    built_in({.name = "timed-out", .wording = "times out on {message}, and aborts it alone", .variant_of = &discarded});
inline constexpr auto not_voted = built_in({.name = "not-voted",
                                            .wording = "is asked about {message} before voting, and aborts it",
                                            .variant_of = &discarded});
inline constexpr auto heuristic_rollback = built_in(
    {.name = "heuristic-rollback", .wording = "rolls {message} back on its own (heuristic)", .variant_of = &discarded});
inline constexpr auto heuristic_commit = built_in(
    {.name = "heuristic-commit", .wording = "commits {message} on its own (heuristic)", .variant_of = &applied});

inline constexpr auto locked = built_in({"locked", "locks key {key} for {message}", silent, true});
inline constexpr auto waits = built_in({"waits", "makes {message} wait for the lock on key {key}"});
inline constexpr auto unanswered = built_in({"unanswered", "gets no answer about {message} from {node}"});
inline constexpr auto isolated = built_in({"isolated", "gets no answer about {message} from anyone it asks"});
inline constexpr auto precommitting = built_in({"precommitting", "starts to send PRE-COMMIT for {message}"});
inline constexpr auto unheard = built_in({"unheard", "asks about {message}, and gets no answer from the coordinator"});
inline constexpr auto precommitted = built_in({"precommitted", "pre-commits {message}", notable, true});
inline constexpr auto leads = built_in({"leads", "takes the lead on {message}"});
inline constexpr auto unknown_branch =
    built_in({"unknown-branch", "is told to abort {message}, which it does not know"});
inline constexpr auto found = built_in({"found", "finds {message} left over at {node}"});
inline constexpr auto reported_rollback =
    built_in({"reported-heuristic", "reports XA_HEURRB from {node} for {message}"});
inline constexpr auto reported_commit =
    built_in({"reported-heuristic", "reports XA_HEURCOM from {node} for {message}"});

}  // namespace outboxlab::model::commit::events
