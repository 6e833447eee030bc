#pragma once

#include "model/families/family.hpp"
#include "model/families/outbox/layout.hpp"
#include "model/families/outbox/own_actors.hpp"
#include "model/workload/workload.hpp"

namespace outboxlab::model::outbox {

class outbox_model final : public design_model {
 public:
  /// Throws `bad_design`.
  explicit outbox_model(design config, own_actors own = {});

  [[nodiscard]] const design& config() const { return design_; }
  [[nodiscard]] const layout& places() const { return layout_; }
  [[nodiscard]] const workload& traffic() const { return workload_; }

  [[nodiscard]] std::span<const std::string> nodes() const override { return layout_.all.names(); }
  [[nodiscard]] std::span<const sim::claim> claims() const override;
  [[nodiscard]] std::vector<duration> timers() const override;
  [[nodiscard]] duration progress_timeout() const override { return progress_timeout_; }
  [[nodiscard]] std::vector<sim::request> draw_requests(sim::random& rng) const override { return workload_.draw(rng); }
  [[nodiscard]] std::vector<std::vector<sim::request>> small_workloads(std::size_t most) const override {
    return workload_.small(most);
  }
  [[nodiscard]] std::unique_ptr<sim::deployment> build(sim::scheduler& scheduler) const override;
  [[nodiscard]] std::vector<sim::judgement> judge(const sim::history& events) const override;

  [[nodiscard]] sim::fault_bounds bounds() const override;
  [[nodiscard]] std::vector<std::string_view> default_claims() const override;
  [[nodiscard]] std::vector<const sim::point*> steps() const override;
  [[nodiscard]] std::vector<node_id> entry_nodes() const override { return layout_.services; }
  [[nodiscard]] std::vector<sim::request> plain_requests() const override { return workload_.plain(); }
  [[nodiscard]] std::vector<std::string> conditions() const override;
  [[nodiscard]] std::vector<std::string> blind_spots(const sim::probe_set& probes) const override;

 private:
  design design_;
  own_actors own_;
  layout layout_;
  workload workload_;
  duration progress_timeout_;
};

const family& outbox_family();

}  // namespace outboxlab::model::outbox
