#include "scenarios/analysis/advice.hpp"

#include "scenarios/file/input_error.hpp"
#include "scenarios/file/spelling.hpp"

namespace outboxlab::scenarios {
namespace {

std::vector<change> possible_changes(const scenario& subject, const std::vector<std::string>& keep) {
  words keepable = names_of(subject.family->settings, &model::setting::path);
  std::ranges::copy(names_of(subject.family->settings, &model::setting::table), std::back_inserter(keepable));
  std::set<std::string_view> kept;
  for (const std::string& each : keep) {
    kept.insert(keepable[require_match("setting", each, keepable, "--keep " + each)]);
  }
  std::vector<change> changes;
  for (const model::setting& each : subject.family->settings) {
    for (const model::setting::remedy& remedy : each.remedies) {
      if (remedy.to != subject.values.at(each.path) && !kept.contains(each.path) && !kept.contains(each.table())) {
        changes.push_back({&each, remedy});
      }
    }
  }
  return changes;
}

class adviser {
 public:
  adviser(const scenario& subject, const advice_options& options)
      : subject_(subject),
        options_(options),
        wanted_(wanted_claims(subject)),
        possible_(possible_changes(subject, options.keep)) {}

  advice advise() && {
    const sim::tally first = searched(subject_, *random_plans(subject_.experiment, options_.seed, options_.runs), {});
    for (const std::size_t claim : wanted_) {
      result_.wanted.push_back(subject_.family->claims[claim].name);
      if (!first.holds(claim)) {
        result_.broken.push_back(subject_.family->claims[claim].name);
      }
    }
    for (std::size_t size = 1; size <= most_changes && !result_.broken.empty() && result_.remedies.empty(); ++size) {
      std::vector<change> chosen;
      choose(chosen, 0, size);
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

  /// None if the changes mean nothing together, or one of them has no effect.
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
    std::optional<scenario> mended = changed(changes);
    if (!mended) {
      return;
    }
    ++result_.designs_tried;
    // A change might only make the bug rarer, so a remedy is searched harder than `check` would.
    const sim::experiment& tried = mended->experiment;
    if (passes(*mended, *random_plans(tried, options_.seed, 3 * options_.runs)) &&
        passes(*mended, *all_plans(tried, std::min<std::size_t>(tried.bounds.most, 1)))) {
      result_.remedies.push_back({changes, std::move(*mended)});
    }
  }

  bool passes(const scenario& mended, sim::explorer& plans) {
    const sim::tally seen = searched(mended, plans, wanted_);
    return result_.complete && std::ranges::all_of(wanted_, [&seen](std::size_t claim) { return seen.holds(claim); }) &&
           std::ranges::count(seen.script_fired, false) == 0;
  }

  sim::tally searched(const scenario& design, sim::explorer& plans, std::vector<std::size_t> stop_unless_holding) {
    const sim::search_options limits{.jobs = options_.search.jobs,
                                     .go_on = [this](const sim::search_progress& /*so_far*/) { return go_on(); },
                                     .go_on_after =
                                         [&](const sim::outcome& ran) {
                                           return std::ranges::all_of(stop_unless_holding, [&](std::size_t claim) {
                                             return ran.claims[claim].outcome == sim::verdict::holds;
                                           });
                                         }};
    return search(design.experiment, plans, limits).found;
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
};

}  // namespace

std::vector<std::size_t> wanted_claims(const scenario& subject) {
  scenario asking = subject;
  if (subject.from.from_catalog || std::ranges::count(subject.stated, sim::verdict::holds) == 0) {
    std::ranges::fill(asking.stated, std::nullopt);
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
