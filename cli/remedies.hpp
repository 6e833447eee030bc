#pragma once

#include "bench/load/capacity.hpp"
#include "cli/commands.hpp"
#include "reports/review.hpp"
#include "scenarios/analysis/advice.hpp"

namespace outboxlab::cli {

/// The scenario's name and its `--set` flags, quoted for use in a suggested command.
std::string design_arguments(const scenarios::scenario& subject);

/// Runs `advise` while showing a progress line, and each remedy as it is found.
scenarios::advice watched_advice(
    const scenarios::scenario& subject, const search_arguments& given, const std::vector<std::string>& keep = {},
    std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max());

/// A remedy, with the capacities of its stages if the family has a load model.
struct ranked_remedy {
  const scenarios::remedy* cure;
  std::optional<bench::capacities> capacity;
};
std::vector<ranked_remedy> best_first(const std::vector<scenarios::remedy>& remedies);

std::string summary_of(const scenarios::advice& found, const scenarios::scenario& subject);
reports::remedy_text in_words(const ranked_remedy& ranked);

}  // namespace outboxlab::cli
