#pragma once

#include <functional>

#include "model/families/family.hpp"
#include "model/families/node_names.hpp"
#include "model/families/transaction/claims.hpp"

/// The parts shared by the families whose requests are transactions over several nodes.
namespace outboxlab::model::transaction {

/// Whether the business logic will reject this transaction.
inline bool is_doomed(const sim::request& work) { return work.kind != 0; }

struct common_design {
  workload_config workload;
  cost_config costs;
  fault_config faults;

  /// The time that participants have to decide without the coordinator: several rounds of timeouts.
  [[nodiscard]] sim::duration allowance() const { return 10 * costs.timeout; }
};

void describe_common(settings_table& table, common_design& design, fault_kinds known = sim::faults::built_in);

/// One design, as its family lays it out.
struct blueprint {
  node_names nodes;
  std::vector<sim::node_id> entry_nodes;
  std::vector<const sim::point*> steps;
  /// The design's timers, other than `costs.timeout`.
  std::vector<sim::duration> timers;
  std::vector<std::string_view> default_claims;
  std::vector<std::string> conditions;
  std::vector<std::string> unreached_timers;
  std::function<std::unique_ptr<sim::deployment>(sim::scheduler&)> build;
  /// Whether the servers may refuse every transaction, by design.
  bool may_refuse_all = false;

  /// Adds a timer. If no fault can outlast the timer, also adds `condition`, with the length in place of {}.
  void add_limit(sim::duration length, const fault_config& faults, std::string_view condition);
  /// Adds a limit for `design.allowance()`, because a shorter crash cannot violate `non-blocking`.
  void add_allowance(const common_design& design);
};

/// Builds the runnable model of a blueprint. Throws `bad_design`. The rules must outlive the model.
design_model model_of(blueprint drawn, const common_design& design, std::span<const rule> rules,
                      fault_kinds known = sim::faults::built_in);

family family_of(std::string_view name, std::span<const rule> rules, std::vector<setting> settings,
                 decltype(family::build) build, fault_kinds known = sim::faults::built_in);

}  // namespace outboxlab::model::transaction
