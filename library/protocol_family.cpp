#include "library/extension.hpp"
#include "model/workload/workload.hpp"
#include "outboxlab/protocol.hpp"
#include "sim/kernel/scheduler.hpp"

namespace outboxlab::scenarios {
namespace {

using namespace std::chrono_literals;

struct protocol_config {
  model::workload_config workload{.messages = 4, .rollback_rate = 0};
  model::fault_config faults;
};

void describe(model::settings_table& table, protocol_config& config) {
  describe(table, config.workload);
  describe(table, config.faults, sim::faults::built_in);
}

class protocol_deployment final : public sim::deployment {
 public:
  explicit protocol_deployment(std::function<void(const sim::request&)> handle) : handle_(std::move(handle)) {}
  void offer(const sim::request& work) override { handle_(work); }

 private:
  std::function<void(const sim::request&)> handle_;
};

model::design_model model_of(const protocol& own, const protocol_config& config) {
  model::design_model made;
  made.nodes = own.nodes;
  made.timers = own.timers.empty() ? std::vector<sim::duration>{1s} : own.timers;
  made.progress_timeout = 10 * std::ranges::max(made.timers);
  made.bounds = bounds_of(config.faults, sim::faults::built_in);
  made.judge = [](const sim::history& /*events*/) { return std::vector<sim::judgement>(); };
  made.deploy = [build = own.build](sim::scheduler& scheduler) {
    return std::make_unique<protocol_deployment>(build(scheduler));
  };

  model::workload requests{.config = config.workload, .entry_nodes = {sim::node_id{}}};
  std::ranges::transform(made.timers, std::back_inserter(requests.lulls),
                         [](sim::duration each) { return each + each / 4; });
  std::ranges::sort(requests.lulls);
  made.use_workload(std::move(requests));
  return made;
}

}  // namespace

model::family family_of(const protocol& own) {
  if (own.nodes.empty() || !own.build) {
    throw sim::misuse("a protocol needs at least one node, and a function that builds it");
  }
  return {.name = "own-protocol",
          .claims = {},

          .faults = {sim::faults::built_in.begin(), sim::faults::built_in.end()},
          .request_kinds = {"plain"},
          .settings = model::settings_of<protocol_config>(),
          .build = [own](const model::design_source& given) {
            return model_of(own, model::design_from<protocol_config>(given.settings));
          }};
}

}  // namespace outboxlab::scenarios
