#pragma once

#include <gmock/gmock.h>

#include <filesystem>

#include "scenarios/analysis/check.hpp"
#include "tests/support/effort.hpp"

namespace outboxlab::tests {

/// A catalog scenario with overrides, separated by spaces: "relay.count=2 relay.batch=1".
scenarios::scenario lesson(const std::string& name, const std::string& overrides = "");

/// A scenario from the text of a file called "test.toml".
scenarios::scenario from_text(const std::string& text, const std::string& overrides = "");

std::vector<std::string> split(const std::string& text, char separator = ' ');

std::size_t claim_index(const scenarios::scenario& subject, std::string_view claim);
const scenarios::claim_report& claim_in(const scenarios::report& found, std::string_view claim);

/// Whether the default search violates the claim. It stops as soon as it has.
bool default_search_breaks(const scenarios::scenario& subject, std::string_view claim, std::uint64_t seed);

/// Runs a check. At full effort with seed 1, this is the default check. Otherwise it starts with a shorter check, and
/// tries longer ones, up to the default, until each claim in `until_violated` is violated.
scenarios::report check_with_effort(const scenarios::scenario& subject, std::uint64_t seed,
                                    const std::vector<std::string>& until_violated);

/// Runs a search. The claims in `held` must hold, and those in `violated` must break. Spaces separate the claims.
void expect_verdicts(const scenarios::scenario& subject, const std::string& held, const std::string& violated = "");

/// Counts the events of one kind in a history.
std::size_t count_of(const sim::history& events, std::string_view name);

std::filesystem::path source_path(const std::string& relative);
std::string text_of_file(const std::filesystem::path& path);

/// Turns a text into a test name. GoogleTest allows only letters, digits and underscores there.
std::string test_name(std::string text);

}  // namespace outboxlab::tests
