#pragma once

#include "scenarios/file/scenario.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::scenarios {

/// One step beyond one bound of a search.
struct further_step {
  /// The name of what it finds, in JSON and in file names.
  std::string cause;
  /// For the list of what was tried: "a slow handler".
  std::string tried;
  /// The scenario, with any setting changed that the step needs. Its replay files are made from this.
  scenario subject;
  sim::experiment experiment;
  /// Each plan gets one of these faults, if there are any.
  std::optional<sim::fault_menu> extra = {};
  /// Whether the length of that fault is what lies beyond the bound, so that a finding has a threshold.
  bool has_threshold = false;
  /// Above 0 if the step is about workloads of up to so many messages, which a guided search would pass over for small
  /// ones.
  std::size_t messages = 0;
  /// For a plan that has broken a claim, what completes "breaks if ...". Nothing if the plan lies within the bounds.
  std::function<std::optional<std::string>(const sim::plan&, const sim::outcome&)> condition = {};

  /// The position in the plan of the fault that the step has added.
  [[nodiscard]] std::optional<std::size_t> extra_fault(const sim::plan& planned) const;
};

inline constexpr std::size_t largest_backlog = 500;
inline constexpr std::string_view long_fault_cause = "long-fault";

/// Those that mean something for this design, in the order in which a report lists them.
std::vector<further_step> further_steps(const scenario& subject);

/// The kinds of fault that the scenario's search leaves out, and that its design could meet.
std::vector<const sim::fault_kind*> untried_kinds(const scenario& subject);

}  // namespace outboxlab::scenarios
