#pragma once

#include "scenarios/analysis/changes.hpp"
#include "scenarios/analysis/check.hpp"

namespace outboxlab::scenarios {

inline constexpr std::size_t most_changes = 3;

struct remedy {
  std::vector<change> changes;
  scenario fixed;
  /// What the design loses through these changes, apart from speed.
  std::vector<std::string> gives_up;
  /// The wanted claims that the changes do not fix.
  std::vector<std::string_view> still_broken;
  /// Whether the claims in `still_broken` break only for messages that are dead-lettered or parked.
  bool only_for_set_aside;

  /// The sort key; lower is better. A remedy that gives up nothing comes first, even if it fixes fewer claims. One that
  /// changes the rules comes late, as only the team knows whether the business allows that.
  [[nodiscard]] auto rank() const {
    return std::tuple(!gives_up.empty(), still_broken.size(),
                      std::ranges::any_of(changes, [](const change& each) { return each.path.ends_with(".on"); }));
  }
};

struct advice {
  /// The claims that should hold, and those among them that the current design breaks.
  std::vector<std::string_view> wanted;
  std::vector<std::string_view> broken;
  /// The remedies that fix the most claims with the fewest changes. Remedies that give up nothing come first. Remedies
  /// that give up something follow, unless they fix less. Empty if nothing helps or nothing is broken.
  std::vector<remedy> remedies;
  /// The reasons why the search of the unchanged design is inconclusive, if any.
  std::vector<std::string> inconclusive_reasons;
  std::size_t designs_tried = 0;
  bool complete = true;

  [[nodiscard]] bool fixes_all() const {
    return broken.empty() ||
           std::ranges::any_of(remedies, [](const remedy& each) { return each.still_broken.empty(); });
  }
};

struct advice_options {
  /// Settings, or whole tables, that a remedy must not change.
  std::vector<std::string> keep = {};
  std::optional<std::uint64_t> runs = {};
  std::uint64_t seed = 1;
  sim::search_options search = {};
  /// Gets each remedy as soon as it has passed its searches. A better one may follow.
  std::function<void(const remedy&)> on_remedy = {};
};

/// The claims that the scenario expects to hold. For a catalog scenario, or one that expects no claim to hold, this
/// returns the default claims.
std::vector<std::size_t> wanted_claims(const scenario& subject);

/// Finds the smallest sets of design changes that make the most wanted claims hold in a new search.
advice advise(const scenario& subject, const advice_options& options = {});

}  // namespace outboxlab::scenarios
