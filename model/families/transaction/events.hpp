#pragma once

#include "sim/core/history.hpp"

/// The facts about a transaction with several parts. A family gives them its own wording through `variant_of`.
/// An event's `message` is the id of the transaction's request, and its `group` is the position of a part.
namespace outboxlab::model::transaction::facts {

using sim::event_kind;
using enum sim::weight;

/// Makes an event kind in the scope "transaction". The outbox family uses the same names with other meanings.
constexpr event_kind built_in(const event_kind& kind) { return sim::built_in(kind, "transaction"); }

/// Declares that each transaction has `value` parts.
inline constexpr auto has_parts = built_in({"has-parts", "", silent});
/// The outcome of the whole transaction, recorded by the node that decides it.
inline constexpr auto committed = built_in({"committed", "decides to commit {message}", notable, true});
inline constexpr auto rolled_back = built_in({"rolled-back", "decides to abort {message}", notable, true});
/// A part has given up the right to decide for itself.
inline constexpr auto prepared = built_in({"prepared", "prepares {message}, keeping key {key} locked", notable, true});
/// The outcome of one part.
inline constexpr auto applied = built_in({"applied", "commits {message}", notable, true});
inline constexpr auto discarded = built_in({"discarded", "aborts {message}", notable, true});
/// Recorded at the end, by each node that still has work or a lock for the transaction.
inline constexpr auto pending = built_in({"pending", "", silent});
/// The coordinator has crashed. `value` is the time, free of other faults, that participants have to decide alone.
inline constexpr auto coordinator_down = built_in({"coordinator-down", "", silent});
/// A write was forced to disk, and its node waited for that.
inline constexpr auto forced = built_in({"forced", "", silent});
/// A probe: some part of some transaction has taken effect.
inline constexpr auto took_effect = built_in({"took-effect", "", silent});

}  // namespace outboxlab::model::transaction::facts
