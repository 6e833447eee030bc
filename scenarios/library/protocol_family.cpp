#include "model/workload/workload.hpp"
#include "outboxlab/protocol.hpp"
#include "scenarios/library/extension.hpp"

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

class protocol_model final : public model::design_model {
 public:
  protocol_model(protocol own, protocol_config config)
      : own_(std::move(own)),
        config_(std::move(config)),
        workload_{.config = config_.workload, .entry_nodes = {sim::node_id{}}} {
    std::ranges::transform(timers(), std::back_inserter(workload_.lulls),
                           [](sim::duration each) { return each + each / 4; });
    std::ranges::sort(workload_.lulls);
  }

  [[nodiscard]] std::span<const std::string> nodes() const override { return own_.nodes; }
  [[nodiscard]] std::span<const sim::claim> claims() const override { return {}; }
  [[nodiscard]] std::vector<const sim::point*> steps() const override { return {}; }
  [[nodiscard]] std::vector<sim::duration> timers() const override {
    return own_.timers.empty() ? std::vector<sim::duration>{1s} : own_.timers;
  }
  [[nodiscard]] sim::duration progress_timeout() const override { return 10 * std::ranges::max(timers()); }
  [[nodiscard]] std::vector<sim::request> draw_requests(sim::random& rng) const override { return workload_.draw(rng); }
  [[nodiscard]] std::vector<std::vector<sim::request>> small_workloads(std::size_t most) const override {
    return workload_.small(most);
  }
  [[nodiscard]] std::unique_ptr<sim::deployment> build(sim::scheduler& scheduler) const override {
    return std::make_unique<protocol_deployment>(own_.build(scheduler));
  }
  [[nodiscard]] std::vector<sim::judgement> judge(const sim::history& /*events*/) const override { return {}; }
  [[nodiscard]] sim::fault_bounds bounds() const override { return bounds_of(config_.faults, sim::faults::built_in); }
  [[nodiscard]] std::vector<std::string_view> default_claims() const override { return {}; }
  [[nodiscard]] std::vector<sim::node_id> entry_nodes() const override { return workload_.entry_nodes; }
  [[nodiscard]] std::vector<sim::request> plain_requests() const override { return workload_.plain(); }

 private:
  protocol own_;
  protocol_config config_;
  outboxlab::model::workload workload_;
};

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
          .build = [own](const model::values& given) {
            return std::make_shared<protocol_model>(own, model::design_from<protocol_config>(given));
          }};
}

}  // namespace outboxlab::scenarios
