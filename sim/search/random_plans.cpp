#include "sim/search/explorer.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::sim {
namespace {

/// Adds faults to one plan, one at a time. Each chain draws its own kinds of fault, and whether they come close
/// together.
class fault_chain {
 public:
  fault_chain(const experiment& tried, std::span<const duration> ladder, random& rng)
      : tried_(tried), ladder_(ladder), rng_(rng), close_together_(rng.chance(0.4)) {
    // Some chains use few kinds, which makes two faults of one kind likely.
    const bool few_kinds = rng.chance(0.4);
    for (const fault_kind* kind : tried.bounds.kinds) {
      if (!few_kinds || rng.chance(0.3)) {
        kinds_.push_back(kind);
      }
    }
    if (kinds_.empty()) {
      kinds_ = tried.bounds.kinds;
    }
  }

  std::optional<fault> next(const outcome& ran) {
    constexpr int attempts = 64;
    std::vector<fault> choices;
    std::size_t sites = kinds_.empty() ? 0 : ran.sites.size();
    const fault_kind* kind = nullptr;
    bool steps_only = false;
    for (int attempt = 0; attempt < attempts && sites > 0; ++attempt) {
      if (attempt % 16 == 0) {
        kind = pick_kind();
        // A run has few steps among its many calls, and most bugs lie at steps, so favour them.
        steps_only = kind->strikes != fault_kind::victim::traffic && rng_.chance(0.5);
      }
      const std::size_t site = pick_site(sites, attempt);
      if (steps_only && ran.sites[site].at->where != point::place::step) {
        continue;
      }
      choices.clear();
      add_faults_at(tried_.system(), ran, site, *kind, choices);
      if (!choices.empty() && too_deep(ran, site)) {
        // This site is deep in a retry loop, whose many passes would crowd out the others. Look only before it.
        sites = site;
      } else if (!choices.empty()) {
        last_site_ = site;
        return completed(rng_.pick(choices));
      }
    }
    return std::nullopt;
  }

 private:
  /// Crashes and pauses find the most bugs, so they are drawn twice as often.
  const fault_kind* pick_kind() {
    const fault_kind* first = rng_.pick(kinds_);
    const fault_kind* second = rng_.pick(kinds_);
    return second == &faults::crash || second == &faults::pause ? second : first;
  }

  std::size_t pick_site(std::size_t sites, int attempt) {
    constexpr std::size_t nearby = 12;
    if (!last_site_ || *last_site_ >= sites || attempt >= 32 || rng_.chance(0.15)) {
      return rng_.below(sites);
    }
    const std::size_t later = sites - *last_site_;
    return *last_site_ + rng_.below(close_together_ ? std::min(later, nearby) : later);
  }

  fault completed(fault chosen) {
    if (chosen.kind->has_length) {
      chosen.length = rng_.pick(ladder_);
    }
    if (chosen.kind->strikes == fault_kind::victim::node && chosen.kind != &faults::clock_skew && rng_.chance(0.1)) {
      chosen.target = to_id<node_id>(rng_.below(tried_.system().nodes.size()));
    }
    return chosen;
  }

  const experiment& tried_;
  std::span<const duration> ladder_;
  random& rng_;
  bool close_together_;
  std::vector<const fault_kind*> kinds_;
  std::optional<std::size_t> last_site_;
};

class random_explorer final : public explorer {
 public:
  random_explorer(experiment tried, std::uint64_t seed, std::uint64_t runs)
      : tried_(std::move(tried)), ladder_(fine_ladder(tried_)), seed_(seed), runs_(runs) {}

  [[nodiscard]] std::uint64_t chunks() const override {
    return runs_ / chunk_size() + (runs_ % chunk_size() > 0 ? 1 : 0);
  }

  void explore(std::uint64_t chunk, const visitor& visit) const override {
    random rng(seed_, chunk);
    std::uint64_t left = std::min(chunk_size(), runs_ - chunk * chunk_size());
    const auto count = [&](const plan& planned, const outcome& ran) { return visit(planned, ran) && --left > 0; };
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
    const outcome plain_run = tried_.run(plain);
    bool go_on = visit(plain, plain_run);
    for (std::uint64_t count = 0; go_on && count < chains_per_workload; ++count) {
      fault_chain chain(tried_, ladder_, rng);
      plan planned = plain;
      outcome latest;
      for (std::size_t added = 0; go_on && added < tried_.bounds.most; ++added) {
        const std::optional<fault> next = chain.next(added == 0 ? plain_run : latest);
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
  std::vector<duration> ladder_;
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
  random_explorer(tried, seed, faults + 1).explore(0, [&last](const plan& planned, const outcome& /*ran*/) {
    last = planned;
    return true;
  });
  return last;
}

}  // namespace outboxlab::sim
