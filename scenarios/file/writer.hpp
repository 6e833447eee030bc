#pragma once

#include "scenarios/file/scenario.hpp"
#include "sim/search/counterexample.hpp"

namespace outboxlab::scenarios {

/// Writes the scenario as a commented file that a user can edit. Unless `all` is set, it leaves out the defaults that
/// cannot affect a claim of this design.
std::string commented_text(const scenario& shown, bool all = false);

/// A file that runs exactly this counterexample, with its story at the top.
std::string replay_text(const scenario& subject, const sim::counterexample& found, std::size_t claim);

/// The reference page of all settings, in Markdown.
std::string settings_reference();

}  // namespace outboxlab::scenarios
