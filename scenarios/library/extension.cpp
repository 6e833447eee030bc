#include "scenarios/library/extension.hpp"

#include <mutex>

namespace outboxlab::scenarios {
namespace {

class extended_model final : public model::design_model {
 public:
  extended_model(std::shared_ptr<const design_model> base, const extension& added, std::vector<sim::claim> claims,
                 std::atomic<std::uint64_t>& runs_begun)
      : base_(std::move(base)), added_(added), claims_(std::move(claims)), runs_begun_(runs_begun) {}

  [[nodiscard]] std::span<const sim::claim> claims() const override { return claims_; }

  [[nodiscard]] std::vector<sim::judgement> judge(const sim::history& events) const override {
    std::vector<sim::judgement> verdicts = base_->judge(events);
    for (const extension::own_claim& each : added_.claims) {
      const std::optional<breach> found = each.check(events);
      if (found && found->event >= events.size()) {
        throw sim::misuse("the claim " + each.name + " blames an event that is not in the history");
      }
      verdicts.push_back(found ? sim::judgement::broken({&kind_for(found->explanation), found->message}, found->event)
                               : sim::judgement{});
    }
    return verdicts;
  }

  [[nodiscard]] std::vector<std::string_view> default_claims() const override {
    std::vector<std::string_view> names = base_->default_claims();
    std::ranges::transform(added_.claims, std::back_inserter(names),
                           [](const auto& each) { return std::string_view(each.name); });
    return names;
  }

  [[nodiscard]] std::vector<const sim::point*> steps() const override {
    std::vector<const sim::point*> all = base_->steps();
    all.insert(all.end(), added_.steps.begin(), added_.steps.end());
    return all;
  }

  [[nodiscard]] std::unique_ptr<sim::deployment> build(sim::scheduler& scheduler) const override {
    ++runs_begun_;
    return base_->build(scheduler);
  }

  [[nodiscard]] std::span<const std::string> nodes() const override { return base_->nodes(); }
  [[nodiscard]] std::vector<sim::duration> timers() const override { return base_->timers(); }
  [[nodiscard]] sim::duration progress_timeout() const override { return base_->progress_timeout(); }
  [[nodiscard]] std::vector<sim::request> draw_requests(sim::random& rng) const override {
    return base_->draw_requests(rng);
  }
  [[nodiscard]] std::vector<std::vector<sim::request>> small_workloads(std::size_t most) const override {
    return base_->small_workloads(most);
  }
  [[nodiscard]] sim::fault_bounds bounds() const override { return base_->bounds(); }
  [[nodiscard]] std::vector<sim::node_id> entry_nodes() const override { return base_->entry_nodes(); }
  [[nodiscard]] std::vector<sim::request> plain_requests() const override { return base_->plain_requests(); }
  [[nodiscard]] std::vector<std::string> conditions() const override { return base_->conditions(); }
  [[nodiscard]] std::vector<std::string> blind_spots(const sim::probe_set& probes) const override {
    return base_->blind_spots(probes);
  }

 private:
  const sim::event_kind& kind_for(std::string_view explanation) const {
    const std::scoped_lock guard(kinds_mutex_);
    return kinds_.try_emplace(explanation, sim::event_kind{explanation, explanation}).first->second;
  }

  std::shared_ptr<const design_model> base_;
  const extension& added_;
  std::vector<sim::claim> claims_;
  std::atomic<std::uint64_t>& runs_begun_;
  mutable std::mutex kinds_mutex_;
  mutable std::map<std::string_view, sim::event_kind> kinds_;
};

}  // namespace

model::family extended(const model::family& base, const extension& added, std::atomic<std::uint64_t>& runs_begun) {
  model::family result = base;
  for (const extension::own_claim& each : added.claims) {
    result.claims.push_back({each.name, "as its author says"});
  }
  result.build = [build = base.build, &added, claims = result.claims, &runs_begun](const model::values& given) {
    return std::make_shared<extended_model>(build(given), added, claims, runs_begun);
  };
  return result;
}

}  // namespace outboxlab::scenarios
