// Back ends that judge a run as if some of its messages had never been sent.
#pragma once

#include "scenarios/file/scenario.hpp"
#include "sim/core/backend.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::scenarios {

/// Wraps a back end so that it ignores violations that affect only the messages of one kind of request.
std::shared_ptr<const sim::backend> excusing(std::uint8_t request_kind, std::shared_ptr<const sim::backend> inner,
                                             std::shared_ptr<const sim::model> judged_by);

/// Wraps a back end so that it judges each claim twice. The second verdicts come after all the first ones, and ignore
/// the messages that were dead-lettered or parked.
std::shared_ptr<const sim::backend> also_excusing_set_aside(std::shared_ptr<const sim::backend> inner,
                                                            std::shared_ptr<const sim::model> judged_by);

/// A run names only the first violation of a claim. If the scenario accepts that one, and the run has another, about
/// other messages, this puts the other in its place.
void look_past_accepted(const scenario& subject, const sim::plan& planned, sim::outcome& ran);

/// An accepted violation either gets the cause that its [[accept]] names, or counts as no violation.
enum class accepted_violations : std::uint8_t { named, hidden };

/// Applies the scenario's [[accept]] tables to each run of an experiment.
sim::experiment with_acceptances(const scenario& subject, sim::experiment tried, accepted_violations are);

}  // namespace outboxlab::scenarios
