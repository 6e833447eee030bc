#pragma once

#include "scenarios/file/scenario.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::scenarios {

/// An extra search that goes one step beyond one bound of the main search.
struct further_step {
  /// The name for this step's findings, in JSON and in file names.
  std::string cause;
  /// The step's description in the report, such as "a slow handler".
  std::string tried;
  /// The scenario, with the settings changed as the step needs. The step's replay files are made from it.
  scenario subject;
  sim::experiment experiment;
  /// If set, each plan gets one extra fault from this menu.
  std::optional<sim::fault_menu> extra = {};
  /// Whether the step is about the length of the extra fault. A finding then reports the shortest harmful length.
  bool has_threshold = false;
  /// If above 0, the step tests large workloads of up to this many messages. It then draws random plans, because a
  /// guided search would prefer small workloads.
  std::size_t messages = 0;
  /// If not empty, the step is about this claim alone.
  std::string_view only_claim = {};
  /// Returns the text after "breaks if" for a plan that broke a claim, or nothing if the plan is within the bounds.
  std::function<std::optional<std::string>(const sim::plan&, const sim::outcome&)> condition = {};

  /// The position in the plan of the fault that the step has added.
  [[nodiscard]] std::optional<std::size_t> extra_fault(const sim::plan& planned) const;
};

inline constexpr std::size_t largest_backlog = 500;
inline constexpr std::string_view long_fault_cause = "long-fault";

/// The steps that apply to this design, in the order in which a report lists them.
std::vector<further_step> further_steps(const scenario& subject);

/// The kinds of fault that could happen to the design, but that the scenario's search leaves out.
std::vector<const sim::fault_kind*> untried_kinds(const scenario& subject);

}  // namespace outboxlab::scenarios
