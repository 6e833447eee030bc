#include "model/settings/common.hpp"

#include <fmt/format.h>

namespace outboxlab::model {

void describe(settings_table& table, workload_config& workload) {
  table.count("workload.messages", workload.messages, 1, 500, "most messages in one plan");
  table.count_or_word("workload.keys", workload.keys, 1, 1'000'000, "each", workload.has_key_per_request,
                      "distinct business keys; each: one for every request");
  table.real("workload.rate", workload.rate, 0.001, 10'000'000, "messages a second, in all");
  table.real("workload.rollback_rate", workload.rollback_rate, 0, 1, "fraction of transactions that roll back");
  table.real("workload.hot_key", workload.hot_key, 0, 1, "fraction of the traffic that goes to one key")
      .unless("workload.keys", {"each"});
}

void describe(settings_table& table, cost_config& costs) {
  table.length("costs.network", costs.network, 1us, "one way between two nodes");
  table.length("costs.statement", costs.statement, 0s, "a database's work on one statement");
  table.length("costs.row", costs.row, 0s, "its further work for each row");
  table.length("costs.commit", costs.commit, 0s, "forcing a commit to disk");
  table.length("costs.timeout", costs.timeout, 1ms, "how long a client waits for any reply").assumed();
}

void describe(settings_table& table, fault_config& faults, fault_kinds known) {
  std::vector<std::string_view> names;
  std::ranges::transform(known, std::back_inserter(names), &sim::fault_kind::name);
  table.words("faults.kinds", faults.kinds, names, "the faults that a search injects");
  table.count("faults.max", faults.most, 0, 16, "most faults in one plan");
  table.length("faults.longest", faults.longest, 1ms, "of any one fault, skew included");
}

sim::fault_bounds bounds_of(const fault_config& faults, fault_kinds known) {
  sim::fault_bounds bounds{.kinds = {}, .most = faults.most, .longest = faults.longest};
  std::ranges::copy_if(known, std::back_inserter(bounds.kinds), [&](const auto* kind) { return faults.has(*kind); });
  return bounds;
}

void require_time_to_answer(const cost_config& costs, sim::duration slowest_work) {
  const sim::duration needed = 2 * costs.network + std::max(slowest_work, costs.statement + costs.commit);
  if (costs.timeout <= needed) {
    throw bad_design("costs.timeout", fmt::format("costs.timeout is {}, but with these costs a request takes {}, so it "
                                                  "would always time out",
                                                  sim::exact_text(costs.timeout), sim::exact_text(needed)));
  }
}

}  // namespace outboxlab::model
