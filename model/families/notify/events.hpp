#pragma once

#include "model/families/transaction/events.hpp"

/// The events of notification. The sender's commit decides the transaction, and the receiver is its only part.
namespace outboxlab::model::notify::events {

using namespace transaction::facts;

inline constexpr auto saved =
    built_in({.name = "saved", .wording = "commits {message} (key {key})", .variant_of = &committed});
inline constexpr auto dropped =
    built_in({.name = "dropped", .wording = "rolls back {message}", .variant_of = &rolled_back});
inline constexpr auto notified = built_in({.name = "notified", .wording = "applies {message}", .variant_of = &applied});
inline constexpr auto reconciled =
    built_in({.name = "reconciled", .wording = "applies {message}, which it found by asking", .variant_of = &applied});

inline constexpr auto unanswered = built_in({"unanswered", "gets no answer to a notice of {message}"});
inline constexpr auto gave_up = built_in({"gave-up", "gives up on {message} after attempt {value}", notable, true});
inline constexpr auto skipped = built_in({"skipped", "skips {message}, which it has applied already"});
inline constexpr auto expired = built_in({"expired", "no longer lists {message}: it is older than the retention"});

}  // namespace outboxlab::model::notify::events
