#include "sim/search/explorer.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::sim {
namespace {

/// A fault, and its place in the order of all faults that a run offers.
struct choice {
  fault what;
  std::pair<std::size_t, std::size_t> place;
};

/// Lists faults in the order in which they would strike. A run is the same up to its first differing fault, so adding
/// only later faults meets each set of faults once.
class exhaustive_explorer final : public explorer {
 public:
  exhaustive_explorer(experiment tried, std::size_t faults, std::size_t most_requests)
      : tried_(std::move(tried)), ladder_(coarse_ladder(tried_)), faults_(faults) {
    for (const auto& requests : covered_workloads(tried_, most_requests)) {
      const std::size_t workload = plain_plans_.size();
      plain_plans_.push_back({requests, tried_.script.faults});
      chunks_.push_back({workload, std::nullopt});
      if (faults > 0) {
        for (const choice& first : choices_in(tried_.run(plain_plans_.back()), 0)) {
          chunks_.push_back({workload, first});
        }
      }
    }
  }

  [[nodiscard]] std::uint64_t chunks() const override { return chunks_.size(); }

  void explore(std::uint64_t chunk, const visitor& visit) const override {
    const auto& [workload, first] = chunks_[chunk];
    plan planned = plain_plans_[workload];
    if (first) {
      descend(planned, *first, faults_ - 1, visit);
    } else {
      visit(planned, tried_.run(planned));
    }
  }

 private:
  struct chunk_start {
    std::size_t workload;
    std::optional<choice> first;
  };

  [[nodiscard]] std::vector<choice> choices_in(const outcome& ran, std::size_t from_site) const {
    std::vector<choice> choices;
    std::vector<fault> here;
    for (std::size_t site = from_site; site < ran.sites.size(); ++site) {
      if (too_deep(ran, site)) {
        continue;
      }
      here.clear();
      for (const fault_kind* kind : tried_.bounds.kinds) {
        add_faults_at(tried_.system(), ran, site, *kind, here);
      }
      std::size_t rank = 0;
      for (fault each : here) {
        for (const duration length : std::span(ladder_).first(each.kind->has_length ? ladder_.size() : 1)) {
          each.length = each.kind->has_length ? length : duration{};
          choices.push_back({each, {site, rank++}});
        }
      }
    }
    return choices;
  }

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than the number of faults
  bool descend(plan& planned, const choice& added, std::size_t more, const visitor& visit) const {
    planned.faults.push_back(added.what);
    const outcome ran = tried_.run(planned);
    bool go_on = visit(planned, ran);
    if (more > 0) {
      for (const choice& next : choices_in(ran, added.place.first)) {
        go_on = go_on && (next.place <= added.place || descend(planned, next, more - 1, visit));
      }
    }
    planned.faults.pop_back();
    return go_on;
  }

  experiment tried_;
  std::vector<duration> ladder_;
  std::size_t faults_;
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

std::unique_ptr<explorer> all_plans(const experiment& tried, std::size_t faults, std::size_t requests) {
  return std::make_unique<exhaustive_explorer>(tried, faults, requests);
}

}  // namespace outboxlab::sim
