#include "sim/search/explorer.hpp"
#include "sim/search/fault_chain.hpp"

namespace outboxlab::sim {
namespace {

class random_explorer final : public explorer {
 public:
  random_explorer(experiment tried, std::uint64_t seed, std::uint64_t runs)
      : tried_(std::move(tried)), menu_{tried_.bounds.kinds, fine_ladder(tried_)}, seed_(seed), runs_(runs) {}

  std::uint64_t next_round(const tally& so_far) override {
    return so_far.chunks > 0 ? 0 : runs_ / chunk_size() + (runs_ % chunk_size() > 0 ? 1 : 0);
  }

  [[nodiscard]] std::uint64_t expected_runs() const override { return runs_; }

  void explore(std::uint64_t chunk, const visitor& visit) const override {
    random rng(seed_, chunk);
    std::uint64_t left = std::min(chunk_size(), runs_ - chunk * chunk_size());
    const auto count = [&](const plan& planned, const outcome& ran) { return visit(planned, ran, {}) && --left > 0; };
    while (explore_workload(rng, count)) {
    }
  }

 private:
  static constexpr std::uint64_t chains_per_workload = 3;

  [[nodiscard]] std::uint64_t chunk_size() const { return 1 + chains_per_workload * tried_.bounds.most; }

  template <class Visit>
  bool explore_workload(random& rng, const Visit& visit) const {
    plan plain = tried_.script;
    if (plain.requests.empty()) {
      plain.requests = tried_.system().draw_workload(rng);
    }
    const outcome baseline_run = tried_.run(plain);
    bool go_on = visit(plain, baseline_run);
    for (std::uint64_t count = 0; go_on && count < chains_per_workload; ++count) {
      fault_chain chain(tried_.system(), menu_, rng);
      plan planned = plain;
      outcome latest;
      for (std::size_t added = 0; go_on && added < tried_.bounds.most; ++added) {
        const std::optional<fault> next = chain.next(added == 0 ? baseline_run : latest);
        if (!next) {
          break;
        }
        planned.faults.push_back(*next);
        latest = tried_.run(planned);
        go_on = visit(planned, latest);
      }
    }
    return go_on;
  }

  experiment tried_;
  fault_menu menu_;
  std::uint64_t seed_;
  std::uint64_t runs_;
};

}  // namespace

std::unique_ptr<explorer> random_plans(const experiment& tried, std::uint64_t seed, std::uint64_t runs) {
  return std::make_unique<random_explorer>(tried, seed, runs);
}

plan draw_plan(const experiment& tried, std::uint64_t seed) {
  plan last;
  const std::uint64_t faults = random(seed, 1).below(tried.bounds.most + 1);
  random_explorer(tried, seed, faults + 1)
      .explore(0, [&last](const plan& planned, const outcome& /*ran*/, const sightings& /*shown*/) {
        last = planned;
        return true;
      });
  return last;
}

}  // namespace outboxlab::sim
