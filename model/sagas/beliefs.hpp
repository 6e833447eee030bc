#pragma once

#include <set>

#include "model/sagas/system.hpp"

namespace outboxlab::model::sagas {

/// What a service takes to be true of its outside action for one request. The claims compare that with what the outside
/// API has really done.
struct belief {
  /// `act` if the action stands, `undo` if it has been undone, and otherwise `none`.
  outside_step done = outside_step::none;
  /// The call that got an unknown answer, until a later answer or rule settles it.
  outside_step in_doubt = outside_step::none;

  friend auto operator<=>(const belief&, const belief&) = default;
};

/// The belief after a rule has fired. A rule that goes on as after a successful call believes in that success, whatever
/// the API has answered.
belief belief_after(const rule& fired, belief before, const service& owner);

/// For each state of the service, the values of `belief::done` with which its rules can lead there.
std::vector<std::set<outside_step>> beliefs_by_state(const service& owner);

}  // namespace outboxlab::model::sagas
