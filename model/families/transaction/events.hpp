#pragma once

#include "sim/core/history.hpp"

/// The facts about a transaction with several parts. A family tells them in its own words through `variant_of`.
/// A transaction goes by its request's message id, and `group` is the position of a part.
namespace outboxlab::model::transaction::facts {

using sim::event_kind;
using enum sim::weight;

/// Declares that each transaction has `value` parts.
inline constexpr event_kind has_parts{"has-parts", "", silent};
/// The outcome of the whole, from whoever decides it.
inline constexpr event_kind committed{"committed", "decides to commit {message}", notable, true};
inline constexpr event_kind rolled_back{"rolled-back", "decides to abort {message}", notable, true};
/// A part has given up the right to decide for itself.
inline constexpr event_kind prepared{"prepared", "prepares {message}, keeping key {key} locked", notable, true};
/// The outcome of one part.
inline constexpr event_kind applied{"applied", "commits {message}", notable, true};
inline constexpr event_kind discarded{"discarded", "aborts {message}", notable, true};
/// Recorded at the end, by each node that still has work or a lock for the transaction.
inline constexpr event_kind pending{"pending", "", silent};
/// The coordinator has crashed. `value` is the undisturbed time that participants are allowed for deciding without it.
inline constexpr event_kind coordinator_down{"coordinator-down", "", silent};
/// A write that its node waits for.
inline constexpr event_kind forced{"forced", "", silent};
/// A probe: some part of some transaction has taken effect.
inline constexpr event_kind took_effect{"took-effect", "", silent};

}  // namespace outboxlab::model::transaction::facts
