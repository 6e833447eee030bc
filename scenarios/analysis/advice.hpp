#pragma once

#include "scenarios/analysis/check.hpp"

namespace outboxlab::scenarios {

inline constexpr std::size_t most_changes = 3;

struct change {
  const model::setting* setting;
  model::setting::remedy remedy;

  /// As `--set` takes it.
  [[nodiscard]] std::string as_override() const;
};

struct remedy {
  std::vector<change> changes;
  scenario fixed;
  /// What the design loses by them, apart from speed.
  std::vector<std::string> gives_up;
  /// The wanted claims that they do not mend.
  std::vector<std::string_view> still_broken;
  /// Whether those break only for messages that are dead-lettered or parked.
  bool only_for_set_aside;

  /// One that gives up nothing ranks above any that does, even if it mends less.
  [[nodiscard]] auto rank() const { return std::tuple(!gives_up.empty(), still_broken.size()); }
};

struct advice {
  /// The claims to be made to hold, and those of them that do not.
  std::vector<std::string_view> wanted;
  std::vector<std::string_view> broken;
  /// By rank: the smallest of the best that give up nothing, and then the smallest of the best that give up something,
  /// unless those mend less. None if nothing helps, or nothing is broken.
  std::vector<remedy> remedies;
  /// What the search of the design as it is has left untested.
  std::vector<std::string> inconclusive_reasons;
  std::size_t designs_tried = 0;
  bool complete = true;

  [[nodiscard]] bool fixes_all() const {
    return broken.empty() ||
           std::ranges::any_of(remedies, [](const remedy& each) { return each.still_broken.empty(); });
  }
};

struct advice_options {
  /// Settings, or whole tables, to leave as they are.
  std::vector<std::string> keep = {};
  std::optional<std::uint64_t> runs = {};
  std::uint64_t seed = 1;
  sim::search_options search = {};
};

/// The claims that the scenario expects to hold; the family's default ones if it expects none to, or is a lesson.
std::vector<std::size_t> wanted_claims(const scenario& subject);

/// Finds the smallest sets of design changes under which a fresh search finds the most wanted claims to hold.
advice advise(const scenario& subject, const advice_options& options = {});

}  // namespace outboxlab::scenarios
