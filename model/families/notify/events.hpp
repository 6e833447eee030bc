#pragma once

#include "model/families/transaction/events.hpp"

/// The sender's commit is the outcome of the whole, and the receiver is its one other part.
namespace outboxlab::model::notify::events {

using namespace transaction::facts;

inline constexpr event_kind saved{
    .name = "saved", .wording = "commits {message} (key {key})", .variant_of = &committed};
inline constexpr event_kind dropped{.name = "dropped", .wording = "rolls back {message}", .variant_of = &rolled_back};
inline constexpr event_kind notified{.name = "notified", .wording = "applies {message}", .variant_of = &applied};
inline constexpr event_kind reconciled{
    .name = "reconciled", .wording = "applies {message}, which it found by asking", .variant_of = &applied};

inline constexpr event_kind unanswered{"unanswered", "gets no answer to a notice of {message}"};
inline constexpr event_kind gave_up{"gave-up", "gives up on {message} after attempt {value}", notable, true};
inline constexpr event_kind skipped{"skipped", "skips {message}, which it has applied already"};
inline constexpr event_kind expired{"expired", "no longer lists {message}: it is older than the retention"};

}  // namespace outboxlab::model::notify::events
