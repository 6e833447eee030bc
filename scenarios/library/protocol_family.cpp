#include "model/workload/workload.hpp"
#include "outboxlab/protocol.hpp"
#include "scenarios/library/extension.hpp"

namespace outboxlab::scenarios {
namespace {

using namespace std::chrono_literals;

struct protocol_setup {
  model::workload_setup workload{.messages = 4, .rollback_rate = 0};
  model::fault_setup faults;
};

void describe(model::settings_table& table, protocol_setup& setup) {
  describe(table, setup.workload);
  describe(table, setup.faults, sim::faults::built_in);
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
  protocol_model(protocol own, protocol_setup setup)
      : own_(std::move(own)),
        setup_(std::move(setup)),
        workload_{.setup = setup_.workload, .entrances = {sim::node_id{}}} {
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
  [[nodiscard]] sim::duration patience() const override { return 10 * std::ranges::max(timers()); }
  [[nodiscard]] std::vector<sim::request> draw_requests(sim::random& rng) const override { return workload_.draw(rng); }
  [[nodiscard]] std::vector<std::vector<sim::request>> small_workloads(std::size_t most) const override {
    return workload_.small(most);
  }
  [[nodiscard]] std::unique_ptr<sim::deployment> build(sim::scheduler& scheduler) const override {
    return std::make_unique<protocol_deployment>(own_.build(scheduler));
  }
  [[nodiscard]] std::vector<sim::judgement> judge(const sim::history& /*events*/) const override { return {}; }
  [[nodiscard]] sim::fault_bounds bounds() const override { return bounds_of(setup_.faults, sim::faults::built_in); }
  [[nodiscard]] std::vector<std::string_view> promised() const override { return {}; }
  [[nodiscard]] std::vector<sim::node_id> entrances() const override { return workload_.entrances; }
  [[nodiscard]] std::vector<sim::request> plain_requests() const override { return workload_.plain(); }

 private:
  protocol own_;
  protocol_setup setup_;
  outboxlab::model::workload workload_;
};

}  // namespace

model::family family_of(const protocol& own) {
  if (own.nodes.empty() || !own.build) {
    throw sim::misuse("a protocol needs at least one node, and a function that builds it");
  }
  return {.name = "own-protocol",
          .claims = {},
          .points = model::points_of({}, own.operations),
          .faults = {sim::faults::built_in.begin(), sim::faults::built_in.end()},
          .request_kinds = {"plain"},
          .settings = model::settings_of<protocol_setup>(),
          .build = [own](const model::values& given) {
            return std::make_shared<protocol_model>(own, model::design_from<protocol_setup>(given));
          }};
}

}  // namespace outboxlab::scenarios
