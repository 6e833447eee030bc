#include "sim/search/explorer.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::sim {
namespace {

/// A fault that can be added to a run, and its position among all such faults: its site, then its rank at that site.
struct choice {
  fault what;
  std::pair<std::size_t, std::size_t> place;
};

/// Estimates the number of sets of at most `most` faults, assuming that no fault changes which others can follow it.
double sets_of_up_to(std::size_t most, std::size_t faults) {
  double sets = 1;
  double of_this_size = 1;
  for (std::size_t size = 1; size <= std::min(most, faults); ++size) {
    of_this_size *= static_cast<double>(faults - size + 1) / static_cast<double>(size);
    sets += of_this_size;
  }
  return sets;
}

/// Tries every set of faults. It adds a fault only after the faults already in the plan, in the order of injection. Two
/// runs are the same up to the first fault in which they differ, so this visits each set exactly once.
class exhaustive_explorer final : public explorer {
 public:
  exhaustive_explorer(experiment tried, std::size_t faults, std::size_t most_requests, pruning mode)
      : tried_(std::move(tried)), menu_{tried_.bounds.kinds, coarse_ladder(tried_)}, faults_(faults), pruning_(mode) {
    for (const auto& requests : covered_workloads(tried_, most_requests)) {
      const std::size_t workload = plain_plans_.size();
      plain_plans_.push_back({requests, tried_.script.faults});
      const std::size_t chunks_before = chunks_.size();
      chunks_.push_back({workload, std::nullopt});
      if (faults > 0) {
        for (const choice& first : choices_in(tried_.run(plain_plans_.back()), 0)) {
          chunks_.push_back({workload, first});
        }
      }
      expected_runs_ += sets_of_up_to(faults, chunks_.size() - chunks_before - 1);
    }
  }

  std::uint64_t next_round(const tally& so_far) override { return so_far.chunks > 0 ? 0 : chunks_.size(); }

  [[nodiscard]] std::uint64_t expected_runs() const override {
    return static_cast<std::uint64_t>(std::min(expected_runs_, 1e18));
  }

  void explore(std::uint64_t chunk, const visitor& visit) const override {
    const auto& [workload, first] = chunks_[chunk];
    plan planned = plain_plans_[workload];
    if (first) {
      descend(planned, *first, faults_ - 1, visit);
    } else {
      visit(planned, tried_.run(planned), {});
    }
  }

 private:
  struct chunk_start {
    std::size_t workload;
    std::optional<choice> first;
  };

  [[nodiscard]] std::vector<choice> choices_in(const outcome& ran, std::size_t from_site) const {
    std::vector<choice> choices;
    for (std::size_t site = from_site; site < ran.sites.size(); ++site) {
      std::size_t rank = 0;
      for (const fault& each : every_fault_at(tried_.system(), ran, site, menu_, pruning_)) {
        choices.push_back({each, {site, rank++}});
      }
    }
    return choices;
  }

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than the number of faults
  bool descend(plan& planned, const choice& added, std::size_t more, const visitor& visit) const {
    planned.faults.push_back(added.what);
    const outcome ran = tried_.run(planned);
    bool go_on = visit(planned, ran, {});
    if (more > 0) {
      for (const choice& next : choices_in(ran, added.place.first)) {
        go_on = go_on && (next.place <= added.place || descend(planned, next, more - 1, visit));
      }
    }
    planned.faults.pop_back();
    return go_on;
  }

  experiment tried_;
  fault_menu menu_;
  std::size_t faults_;
  pruning pruning_;
  double expected_runs_ = 0;
  std::vector<plan> plain_plans_;
  std::vector<chunk_start> chunks_;
};

}  // namespace

std::vector<std::vector<request>> covered_workloads(const experiment& tried, std::size_t requests) {
  if (!tried.script.requests.empty()) {
    return {tried.script.requests};
  }
  return tried.system().small_workloads(requests);
}

std::unique_ptr<explorer> all_plans(const experiment& tried, std::size_t faults, std::size_t requests, pruning mode) {
  return std::make_unique<exhaustive_explorer>(tried, faults, requests, mode);
}

}  // namespace outboxlab::sim
