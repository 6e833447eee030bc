#include "scenarios/analysis/advice.hpp"

#include <atomic>
#include <bit>
#include <list>

#include "files/input/input_error.hpp"
#include "scenarios/analysis/excusing.hpp"

namespace outboxlab::scenarios {
namespace {

/// Converts a plan to the node ids of another design. Returns nothing if that design lacks a node of the plan.
std::optional<sim::plan> carried_over(sim::plan planned, const sim::outline& from, const sim::outline& to) {
  bool fits = true;
  const auto carry = [&](sim::node_id node) {
    const std::optional<sim::node_id> same = to.node_named(from.nodes[number(node)]);
    fits = fits && same;
    return same.value_or(node);
  };
  for (sim::request& each : planned.requests) {
    each.node = carry(each.node);
  }
  for (sim::fault& each : planned.faults) {
    each.node = each.node ? std::optional(carry(*each.node)) : std::nullopt;
    each.target = each.target ? std::optional(carry(*each.target)) : std::nullopt;
  }
  return fits ? std::optional(std::move(planned)) : std::nullopt;
}

/// A set of claims, with one bit for each claim of the experiment that `experiment_on` returns.
using claim_set = std::uint64_t;

/// The design's experiment, with a second copy of each claim. The copy ignores dead letters and parked rows, which are
/// the intended result of a retry limit. A claim that breaks only for such messages thus counts as half fixed.
sim::experiment experiment_on(const scenario& design) {
  sim::experiment tried = design.experiment;
  tried.runner = also_excusing_set_aside(tried.runner, design.model);
  return with_acceptances(design, tried, accepted_violations::hidden);
}

/// The reasons why a search is inconclusive even if it found no violation.
std::vector<std::string> inconclusive_reasons_for(const scenario& design, const sim::tally& seen) {
  std::vector<std::string> inconclusive_reasons(has_committed_nothing(design, seen) ? 1 : 0, nothing_committed);
  for (std::size_t index = 0; index < seen.script_fired.size(); ++index) {
    if (!seen.script_fired[index]) {
      inconclusive_reasons.push_back(never_fired(design, index));
    }
  }
  return inconclusive_reasons;
}

/// Keeps the remedies that leave the fewest claims broken and, among those, have the fewest changes. The caller must
/// offer remedies in order of increasing size.
class best_remedies {
 public:
  explicit best_remedies(int broken) : broken_(broken) {}

  /// How many claims a remedy of this size may leave broken and still be kept. Negative if no such remedy can be kept.
  [[nodiscard]] int tolerance(std::size_t size) const {
    return !found_.empty() && found_.front().changes.size() == size ? broken_ : broken_ - 1;
  }

  void offer(remedy good_enough, int broken) {
    if (std::exchange(broken_, broken) != broken) {
      found_.clear();
    }
    found_.push_back(std::move(good_enough));
  }

  [[nodiscard]] int broken() const { return broken_; }
  [[nodiscard]] const std::vector<remedy>& found() const { return found_; }

 private:
  int broken_;
  std::vector<remedy> found_;
};

struct known_plan {
  sim::plan planned;
  /// The design whose nodes the plan names.
  std::shared_ptr<const sim::outline> design;
};

class adviser {
 public:
  adviser(const scenario& subject, const advice_options& options)
      : subject_(subject),
        options_(options),
        wanted_(wanted_claims(subject)),
        possible_(possible_changes(subject, options.keep, {})),
        broken_(broken_in(as_it_is())),
        free_(std::popcount(broken_)),
        costly_(std::popcount(broken_)) {}

  advice advise() && {
    result_.wanted = names_in(~claim_set{0});
    result_.broken = names_in(broken_);
    std::vector<sim::history> broken_runs;
    for (const known_plan& each : known_plans_) {
      broken_runs.push_back(subject_.experiment.run(each.planned).events);
    }
    possible_ = possible_changes(subject_, options_.keep, broken_runs);
    for (std::size_t size = 1; size <= most_changes && free_.broken() > 0; ++size) {
      std::vector<change> chosen;
      choose(chosen, 0, size);
    }
    result_.remedies = free_.found();
    if (costly_.broken() == 0 || costly_.broken() < free_.broken()) {
      std::ranges::copy(costly_.found(), std::back_inserter(result_.remedies));
    }
    return std::move(result_);
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): no deeper than `most_changes`
  void choose(std::vector<change>& chosen, std::size_t from, std::size_t size) {
    if (chosen.size() == size) {
      attempt(chosen);
      return;
    }
    for (std::size_t index = from; index < possible_.size() && go_on(); ++index) {
      if (chosen.empty() || chosen.back().path != possible_[index].path) {
        chosen.push_back(possible_[index]);
        choose(chosen, index + 1, size);
        chosen.pop_back();
      }
    }
  }

  /// The scenario with the changes applied. Returns nothing if the result is invalid, or if a change has no effect.
  [[nodiscard]] std::optional<scenario> changed(const std::vector<change>& changes) const {
    model::values values = subject_.values;
    source edited = subject_.from;
    for (const change& each : changes) {
      values[each.path] = each.to;
      edited.overrides.push_back(each.as_override());
    }
    const auto has_effect = [&](const change& each) {
      return each.setting == nullptr || applies(*each.setting, subject_.family->settings, values);
    };
    try {
      return std::ranges::all_of(changes, has_effect) ? std::optional(load(std::move(edited))) : std::nullopt;
    } catch (const input_error&) {
      return std::nullopt;
    }
  }

  void attempt(const std::vector<change>& changes) {
    std::vector<std::string> losses;
    std::ranges::for_each(
        changes, [&losses](const change& each) { std::ranges::copy(each.gives_up, std::back_inserter(losses)); });
    best_remedies& rivals = losses.empty() ? free_ : costly_;
    const int tolerance =
        std::min(rivals.tolerance(changes.size()), losses.empty() ? free_.broken() : std::max(free_.broken() - 1, 0));
    std::optional<scenario> fixed = tolerance >= 0 ? changed(changes) : std::nullopt;
    if (!fixed) {
      return;
    }
    ++result_.designs_tried;
    const auto will_do = [&](claim_set broken) {
      return (broken & ~broken_) == 0 && std::popcount(broken) <= tolerance;
    };
    if (const claim_set broken = broken_under(*fixed, will_do); will_do(broken) && result_.complete) {
      const bool only_set_aside = broken != 0 && broken >> subject_.family->claims.size() == 0;
      rivals.offer({changes, std::move(*fixed), std::move(losses), names_in(broken), only_set_aside},
                   std::popcount(broken));
      if (options_.on_remedy) {
        options_.on_remedy(rivals.found().back());
      }
    }
  }

  /// The claims that the changed design breaks, in a guided search and with every single fault.
  claim_set broken_under(const scenario& fixed, const std::function<bool(claim_set)>& will_do) {
    const sim::experiment tried = experiment_on(fixed);
    if (!will_do(broken_by_known_plans(tried, will_do))) {
      return ~claim_set{0};
    }
    const auto plans = guided_plans(tried, {budget_for_remedy(fixed, options_.runs), options_.seed});
    const sim::tally guided = searched(tried, *plans, will_do);
    remember_violations(guided, fixed);
    if (!will_do(broken_in(guided)) || !inconclusive_reasons_for(fixed, guided).empty()) {
      return ~claim_set{0};
    }
    if (const auto [listed, taken] = plans->single_faults(); listed > 0 && taken == listed) {
      return broken_in(guided);
    }
    const sim::tally singles = searched(tried, *all_plans(tried, std::min<std::size_t>(tried.bounds.most, 1)), will_do);
    remember_violations(singles, fixed);
    return broken_in(guided) | broken_in(singles);
  }

  /// Replays the counterexamples in hand on a changed design. These few runs are enough to reject most changes. The
  /// plan that rejects one moves to the front, as it will likely reject the next.
  claim_set broken_by_known_plans(const sim::experiment& tried, const std::function<bool(claim_set)>& will_do) {
    claim_set broken = 0;
    for (auto each = known_plans_.begin(); each != known_plans_.end(); ++each) {
      if (const std::optional<sim::plan> planned = carried_over(each->planned, *each->design, tried.system())) {
        const sim::outcome ran = tried.run(*planned);
        broken |= wanted_where([&](std::size_t claim) { return ran.claims[claim].outcome == sim::verdict::violated; });
      }
      if (!will_do(broken)) {
        known_plans_.splice(known_plans_.begin(), known_plans_, each);
        break;
      }
    }
    return broken;
  }

  void remember_violations(const sim::tally& found, const scenario& design) {
    constexpr std::size_t kept_for_a_claim = 20;
    for (const std::size_t claim : wanted_) {
      std::vector<sim::tally::witness> witnesses;
      std::ranges::transform(found.claims[claim].witnesses, std::back_inserter(witnesses),
                             [](const auto& each) { return each.second; });
      std::ranges::sort(witnesses, {}, &sim::tally::witness::rank);
      witnesses.resize(std::min(witnesses.size(), kept_for_a_claim));
      for (const sim::tally::witness& each : witnesses) {
        known_plans_.push_back({each.planned, design.model});
      }
    }
  }

  sim::tally as_it_is() {
    const sim::experiment tried = experiment_on(subject_);
    sim::tally found = searched(tried, *guided_plans(tried, {budget_for(subject_, options_.runs), options_.seed}), {});
    result_.inconclusive_reasons = inconclusive_reasons_for(subject_, found);
    remember_violations(found, subject_);
    return found;
  }

  /// Runs a search, and stops it as soon as `will_do` rejects the set of claims broken so far.
  sim::tally searched(const sim::experiment& tried, sim::explorer& plans,
                      const std::function<bool(claim_set)>& will_do) {
    std::atomic<claim_set> broken = 0;
    const auto go_on_after = [&](const sim::outcome& ran) {
      const claim_set here =
          wanted_where([&](std::size_t claim) { return ran.claims[claim].outcome != sim::verdict::holds; });
      return here == 0 || !will_do || will_do(broken |= here);
    };
    const sim::search_options limits{.jobs = options_.search.jobs,
                                     .go_on = [this](const sim::search_progress& /*so_far*/) { return go_on(); },
                                     .go_on_after = go_on_after};
    return search(tried, plans, limits).found;
  }

  template <class Test>
  [[nodiscard]] claim_set wanted_where(Test test) const {
    claim_set found = 0;
    for (const std::size_t claim : wanted_) {
      for (const std::size_t copy : {claim, claim + subject_.family->claims.size()}) {
        found |= test(copy) ? claim_set{1} << copy : 0;
      }
    }
    return found;
  }

  [[nodiscard]] claim_set broken_in(const sim::tally& seen) const {
    return wanted_where([&seen](std::size_t claim) { return !seen.holds(claim); });
  }

  [[nodiscard]] std::vector<std::string_view> names_in(claim_set claims) const {
    std::vector<std::string_view> names;
    for (const std::size_t claim : wanted_) {
      if ((claims >> claim & 1) != 0) {
        names.push_back(subject_.family->claims[claim].name);
      }
    }
    return names;
  }

  bool go_on() {
    const auto& ask = options_.search.go_on;
    result_.complete = result_.complete && (!ask || ask({result_.designs_tried, 0}));
    return result_.complete;
  }

  const scenario& subject_;
  const advice_options& options_;
  std::vector<std::size_t> wanted_;
  /// The first list has no changes to rules. It is made before any search, so that a wrong --keep is refused at once.
  std::vector<change> possible_;
  advice result_;
  /// Plans that have broken the design, or a changed one.
  std::list<known_plan> known_plans_;
  claim_set broken_;
  /// The best remedies that give up nothing (`free_`), and the best that give up something (`costly_`).
  best_remedies free_;
  best_remedies costly_;
};

}  // namespace

std::vector<std::size_t> wanted_claims(const scenario& subject) {
  scenario asking = subject;
  asking.recorded.reset();
  if (subject.from.from_catalog || std::ranges::count(subject.stated, expectation::holds) == 0) {
    // Such a file expects a violation only to demonstrate a bug. A remedy must still make the default claims hold.
    std::ranges::replace_if(
        asking.stated, [](expectation each) { return each != expectation::ignore; }, expectation::unstated);
  }
  const auto expected = asking.expected();
  std::vector<std::size_t> wanted;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    if (expected[index] == sim::verdict::holds) {
      wanted.push_back(index);
    }
  }
  return wanted;
}

advice advise(const scenario& subject, const advice_options& options) { return adviser(subject, options).advise(); }

}  // namespace outboxlab::scenarios
