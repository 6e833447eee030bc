#pragma once

#include "scenarios/file/scenario.hpp"
#include "sim/search/counterexample.hpp"

namespace outboxlab::scenarios {

/// The scenario with its lesson and every setting, each with a comment: a file to start from.
std::string commented_text(const scenario& shown);

/// A file that runs exactly this counterexample, with its story at the top.
std::string replay_text(const scenario& subject, const sim::counterexample& found, std::size_t claim);

/// The reference page of all settings, in Markdown.
std::string settings_reference();

}  // namespace outboxlab::scenarios
