#include "scenarios/analysis/advice.hpp"

#include <fmt/format.h>

#include <atomic>
#include <bit>

#include "files/input/input_error.hpp"
#include "files/input/spelling.hpp"
#include "scenarios/analysis/excusing.hpp"
#include "scenarios/file/presets.hpp"

namespace outboxlab::scenarios {
namespace {

/// The names that --keep accepts for a setting: its path and each enclosing table, with or without "services.NAME.".
words names_for(const model::setting& declared) {
  words names;
  const std::string_view path = declared.path;
  const std::size_t local = path.starts_with("services.") ? path.find('.', path.find('.') + 1) + 1 : 0;
  for (const std::size_t from : {std::size_t{0}, local}) {
    for (std::size_t end = from; end != std::string_view::npos;) {
      end = path.find('.', end + 1);
      names.push_back(path.substr(from, end - from));
    }
  }
  return names;
}

/// Whether a remedy may change this setting. Settings that --keep names are never changed. In a multi-service system, a
/// top-level setting is changed only if several services use it.
bool is_worth_changing(const model::setting& declared, const scenario& subject,
                       const std::set<std::string_view>& kept) {
  const auto is_kept = [&kept](const model::setting& one) {
    return std::ranges::any_of(names_for(one), [&kept](std::string_view name) { return kept.contains(name); });
  };
  if (is_kept(declared) || !subject.system->has_rules() || declared.path.starts_with("services.")) {
    return !is_kept(declared);
  }
  std::size_t followers = 0;
  for (const auto& [path, top_level] : subject.inherited) {
    if (const model::setting* own =
            top_level == declared.path ? find_setting(subject.family->settings, path) : nullptr) {
      if (is_kept(*own)) {
        return false;
      }
      followers += own->remedies.empty() ? 0U : 1U;
    }
  }
  return followers > 1;
}

std::vector<change> possible_changes(const scenario& subject, const std::vector<std::string>& keep) {
  words keepable;
  for (const model::setting& each : subject.family->settings) {
    std::ranges::copy(names_for(each), std::back_inserter(keepable));
  }
  std::set<std::string_view> kept;
  for (const std::string& each : keep) {
    kept.insert(keepable[require_match("setting", each, keepable, "--keep " + each)]);
  }
  std::vector<change> changes;
  for (const model::setting& each : subject.family->settings) {
    for (const model::setting::remedy& remedy : each.remedies) {
      if (remedy.to != subject.values.at(each.path) && is_worth_changing(each, subject, kept)) {
        changes.push_back({&each, remedy});
      }
    }
  }
  return changes;
}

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

std::vector<std::string> losses_by(const std::vector<change>& changes, const scenario& subject) {
  std::vector<std::string> losses;
  for (const change& each : changes) {
    if (!each.remedy.gives_up.empty()) {
      losses.emplace_back(each.remedy.gives_up);
    }
    for (const preset* used : subject.all_presets()) {
      if (std::ranges::count(used->fixed, names_for(*each.setting).back()) > 0) {
        losses.push_back(fmt::format("{}, which cannot do {}: this means another {}", used->name, each.as_override(),
                                     used->selector == "like" ? "library" : "broker"));
      }
    }
  }
  return losses;
}

/// A set of claims, with one bit for each claim of the experiment that `experiment_on` returns.
using claim_set = std::uint64_t;

/// The design's experiment, with a second copy of each claim. The copy ignores dead letters and parked rows, which are
/// the intended result of a retry limit. A claim that breaks only for such messages thus counts as half fixed.
sim::experiment experiment_on(const scenario& design) {
  sim::experiment tried = design.experiment;
  tried.runner = also_excusing_set_aside(tried.runner, design.model);
  return tried;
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

class adviser {
 public:
  adviser(const scenario& subject, const advice_options& options)
      : subject_(subject),
        options_(options),
        wanted_(wanted_claims(subject)),
        possible_(possible_changes(subject, options.keep)),
        broken_(broken_in(as_it_is())),
        free_(std::popcount(broken_)),
        costly_(std::popcount(broken_)) {}

  advice advise() && {
    result_.wanted = names_in(~claim_set{0});
    result_.broken = names_in(broken_);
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
      if (chosen.empty() || chosen.back().setting != possible_[index].setting) {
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
      values[each.setting->path] = each.remedy.to;
      edited.overrides.push_back(each.as_override());
    }
    const auto has_effect = [&](const change& each) {
      return applies(*each.setting, subject_.family->settings, values);
    };
    try {
      return std::ranges::all_of(changes, has_effect) ? std::optional(load(std::move(edited))) : std::nullopt;
    } catch (const input_error&) {
      return std::nullopt;
    }
  }

  void attempt(const std::vector<change>& changes) {
    std::vector<std::string> losses = losses_by(changes, subject_);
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
    }
  }

  /// The claims that the changed design breaks. It searches longer than `check`, as a change may only make a bug rarer.
  claim_set broken_under(const scenario& fixed, const std::function<bool(claim_set)>& will_do) {
    const sim::experiment tried = experiment_on(fixed);
    if (!will_do(broken_by_known_plans(tried, will_do))) {
      return ~claim_set{0};
    }
    const sim::search_budget usual = budget_for(options_.runs);
    const sim::search_budget twice{2 * usual.least_runs, 2 * usual.most_runs, 2 * usual.tasks};
    const sim::tally guided = searched(tried, *guided_plans(tried, {twice, options_.seed}), will_do);
    if (!will_do(broken_in(guided)) || !inconclusive_reasons_for(fixed, guided).empty()) {
      return ~claim_set{0};
    }
    return broken_in(guided) |
           broken_in(searched(tried, *all_plans(tried, std::min<std::size_t>(tried.bounds.most, 1)), will_do));
  }

  /// Replays the original counterexamples on a changed design. These few runs are enough to reject most changes.
  claim_set broken_by_known_plans(const sim::experiment& tried, const std::function<bool(claim_set)>& will_do) const {
    claim_set broken = 0;
    for (auto each = known_plans_.begin(); each != known_plans_.end() && will_do(broken); ++each) {
      if (const std::optional<sim::plan> planned = carried_over(*each, *subject_.model, tried.system())) {
        const sim::outcome ran = tried.run(*planned);
        broken |= wanted_where([&](std::size_t claim) { return ran.claims[claim].outcome == sim::verdict::violated; });
      }
    }
    return broken;
  }

  sim::tally as_it_is() {
    constexpr std::size_t kept_for_a_claim = 20;
    const sim::experiment tried = experiment_on(subject_);
    sim::tally found = searched(tried, *guided_plans(tried, {budget_for(options_.runs), options_.seed}), {});
    result_.inconclusive_reasons = inconclusive_reasons_for(subject_, found);
    for (const std::size_t claim : wanted_) {
      std::vector<sim::tally::witness> witnesses;
      std::ranges::transform(found.claims[claim].witnesses, std::back_inserter(witnesses),
                             [](const auto& each) { return each.second; });
      std::ranges::sort(witnesses, {}, &sim::tally::witness::rank);
      witnesses.resize(std::min(witnesses.size(), kept_for_a_claim));
      std::ranges::transform(witnesses, std::back_inserter(known_plans_), &sim::tally::witness::planned);
    }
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
  std::vector<change> possible_;
  advice result_;
  /// Plans that break the unchanged design.
  std::vector<sim::plan> known_plans_;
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

std::string change::as_override() const {
  std::string value = model::text_of(remedy.to);
  std::erase(value, '"');
  return setting->path + "=" + value;
}

advice advise(const scenario& subject, const advice_options& options) { return adviser(subject, options).advise(); }

}  // namespace outboxlab::scenarios
