// How well the search finds bugs: runs to a first violation, and wrong verdicts on random designs.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "files/input/input_error.hpp"
#include "reports/stories.hpp"
#include "reports/text.hpp"
#include "scenarios/analysis/check.hpp"
#include "sim/run/idle_check.hpp"

namespace outboxlab::bench {
namespace {

double runs_to_violation(const sim::experiment& tried, sim::explorer& plans, std::size_t claim) {
  const auto holds = [claim](const sim::outcome& ran) { return ran.claims[claim].outcome != sim::verdict::violated; };
  return static_cast<double>(search(tried, plans, {.go_on_after = holds}).found.runs);
}

/// Counts the runs needed to find a hard bug. The argument is 1 for the guided search, and 0 for purely random plans. A
/// seed that finds nothing in `most` runs counts as `most`, so the figures for random plans may be lower bounds.
void hard_bug(benchmark::State& state, const char* name, std::vector<std::string> overrides, std::string_view claim,
              std::uint64_t seeds, std::uint64_t most) {
  const scenarios::scenario subject = load(scenarios::find_source(name, std::move(overrides)));
  const sim::experiment& tried = subject.experiment;
  const auto& claims = subject.family->claims;
  const auto index = static_cast<std::size_t>(std::ranges::find(claims, claim, &sim::claim::name) - claims.begin());
  std::vector<double> runs;
  for ([[maybe_unused]] auto iteration : state) {
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      const std::unique_ptr<sim::explorer> plans =
          state.range(0) == 1 ? guided_plans(tried, {.budget = {most}, .seed = seed}) : random_plans(tried, seed, most);
      runs.push_back(runs_to_violation(tried, *plans, index));
    }
  }
  std::ranges::sort(runs);
  state.counters["median_runs"] = runs[runs.size() / 2];
  state.counters["worst_runs"] = runs.back();
  state.counters["seeds_that_missed"] = static_cast<double>(std::ranges::count(runs, static_cast<double>(most)));
}

/// Draws a value for a setting: any of its choices, the opposite boolean, or a number or duration near its default.
std::string draw_value(const model::setting& declared, sim::random& rng) {
  using namespace std::chrono_literals;
  if (const auto* flag = std::get_if<bool>(&declared.initial)) {
    return model::text_of(!*flag);
  }
  if (const auto* count = std::get_if<std::int64_t>(&declared.initial)) {
    return model::text_of(rng.pick(std::array<std::int64_t, 4>{1, *count + 1, *count + 3, 10 * *count + 10}));
  }
  if (const auto* length = std::get_if<sim::duration>(&declared.initial)) {
    const bool scales = *length > 0s && *length < 1h;
    return model::text_of(
        rng.pick(scales ? std::array{*length / 8, *length * 3} : std::array<sim::duration, 2>{1s, 20s}));
  }
  return declared.choices.empty() ? model::text_of(declared.initial) : std::string(rng.pick(declared.choices));
}

/// Draws a design with two to four changes from `textbook`, each of which has an effect.
scenarios::scenario draw_design(sim::random& rng) {
  const scenarios::scenario textbook = load(scenarios::find_source("textbook"));
  scenarios::scenario drawn = textbook;
  for (const std::size_t changes = 2 + rng.below(3); drawn.from.overrides.size() < changes;) {
    const model::setting& declared = rng.pick(textbook.family->settings);
    const std::string_view table = declared.table();
    if (table == "workload" || table == "faults" || table == "costs" ||
        drawn.explicit_settings.contains(declared.path)) {
      continue;
    }
    scenarios::source changed = drawn.from;
    changed.overrides.push_back(declared.path + "=" + draw_value(declared, rng));
    try {
      scenarios::scenario next = load(std::move(changed));
      if (next.warnings.empty() && next.values.at(declared.path) != declared.initial) {
        drawn = std::move(next);
      }
    } catch (const files::input_error&) {
      continue;
    }
  }
  return drawn;
}

/// Whether a run was wrongly called stuck. That is so if the run differs when no turn of a loop is skipped, or if the
/// claim holds with a progress timeout that is a hundred times as long.
bool has_false_stuck(const scenarios::scenario& subject, const sim::tally& found, std::size_t claim) {
  sim::model patient = *subject.model;
  patient.progress_timeout *= 100;
  return std::ranges::any_of(found.claims[claim].witnesses, [&](const auto& each) {
    return each.first.starts_with("stuck") &&
           (what_skipping_changes(*subject.model, each.second.planned) ||
            run(patient, each.second.planned).claims[claim].outcome == sim::verdict::holds);
  });
}

/// The seed of the designs on which wrong verdicts are counted. Take a new one after tuning the search to any of them.
constexpr std::uint64_t untuned_seed = 3;

struct misjudgement {
  /// The story of a violation that the default search missed; empty if there is none.
  std::string wrong_holds;
  bool false_stuck;
};

/// Compares the default search with a longer search from another seed. The longer search stops when it breaks a default
/// claim that held in the default search.
misjudgement compare_searches(const scenarios::scenario& subject, std::uint64_t times_as_long) {
  const sim::tally usual = run_search(subject, {}).found;
  std::vector<std::size_t> held;
  for (std::size_t claim = 0; claim < usual.claims.size(); ++claim) {
    if (usual.holds(claim) && subject.expected()[claim]) {
      held.push_back(claim);
    }
  }
  const auto still_hold = [&held](const sim::outcome& ran) {
    return std::ranges::none_of(held,
                                [&](std::size_t each) { return ran.claims[each].outcome == sim::verdict::violated; });
  };
  const scenarios::search_summary longer =
      run_search(subject, {.runs = usual.runs * times_as_long, .seed = 2, .search = {.go_on_after = still_hold}});
  misjudgement found{.false_stuck = has_false_stuck(subject, usual, 0) || has_false_stuck(subject, longer.found, 0)};
  for (const std::size_t claim : held) {
    if (longer.found.claims[claim].violated > 0) {
      found.wrong_holds +=
          fmt::format("After {} runs, not {}, {}", longer.found.runs, usual.runs,
                      reports::counterexample_text(report_on(subject, {}, longer), claim, 0, subject.names));
    }
  }
  return found;
}

/// Counts wrong verdicts. The arguments are the number of the first design, how many designs to try, and the length of
/// the longer search as a multiple of the default search.
void wrong_verdicts(benchmark::State& state) {
  const auto first = static_cast<std::uint64_t>(state.range(0));
  const auto designs = static_cast<std::uint64_t>(state.range(1));
  for ([[maybe_unused]] auto iteration : state) {
    for (std::uint64_t number = first; number < first + designs; ++number) {
      sim::random rng(untuned_seed, number);
      const scenarios::scenario subject = draw_design(rng);
      const misjudgement found = compare_searches(subject, static_cast<std::uint64_t>(state.range(2)));
      fmt::print(stderr, "design {}: {}\n{}{}", number, fmt::join(subject.from.overrides, " "), found.wrong_holds,
                 found.false_stuck ? "A run is wrongly called stuck.\n" : "");
      state.counters["wrong_holds"] += found.wrong_holds.empty() ? 0 : 1;
      state.counters["false_stuck"] += found.false_stuck ? 1 : 0;
    }
  }
}

/// Runs the default search with and without its listed pairs of faults, and counts the violated default claims that
/// only one of the two finds. The argument is the number of designs. The search was not tuned on their seed.
void listed_pairs(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    for (std::uint64_t number = 0; number < static_cast<std::uint64_t>(state.range(0)); ++number) {
      sim::random rng(2, number);
      const scenarios::scenario subject = draw_design(rng);
      const auto found_by = [&tried = subject.experiment](bool lists_pairs) {
        return search(tried,
                      *guided_plans(tried, {.budget = scenarios::default_budget, .lists_hard_pairs = lists_pairs}), {})
            .found;
      };
      const sim::tally with = found_by(true);
      const sim::tally without = found_by(false);
      for (std::size_t claim = 0; claim < with.claims.size(); ++claim) {
        const bool is_found_with = with.claims[claim].violated > 0;
        const bool is_found_without = without.claims[claim].violated > 0;
        if (subject.expected()[claim] && (is_found_with || is_found_without)) {
          state.counters[is_found_with == is_found_without ? "both"
                         : is_found_with                   ? "only_with"
                                                           : "only_without"] += 1;
        }
      }
    }
  }
}

void both_searches(benchmark::internal::Benchmark* declared) {
  declared->ArgName("guided")->Arg(1)->Arg(0)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
}

BENCHMARK_CAPTURE(hard_bug, xmin_guard, "textbook", {"relay.source=cursor", "relay.gaps=xmin-guard"}, "at-least-once",
                  20, 150'000)
    ->Apply(both_searches);
BENCHMARK_CAPTURE(hard_bug, one_skew, "textbook",
                  {"relay.count=3", "relay.coordination=row-lock", "external.guard=idempotency-key",
                   "relay.min_age=1s"},
                  "key-order", 20, 150'000)
    ->Apply(both_searches);
BENCHMARK_CAPTURE(hard_bug, split_then_crash, "textbook",
                  {"consumer.prefetch=1", "relay.batch=100", "relay.max_attempts=10"}, "key-order", 20, 150'000)
    ->Apply(both_searches);
BENCHMARK_CAPTURE(hard_bug, late_messages_in_3pc, "3pc", {"faults.kinds=delay", "faults.max=6"}, "atomic", 3, 500'000)
    ->Apply(both_searches);
BENCHMARK(listed_pairs)->Name("long/listed_pairs")->Arg(100)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK(wrong_verdicts)->Args({0, 10, 5})->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
// This takes hours on two cores, so it runs only when a filter names it. With a row for each design, a filter can
// divide the work, or repeat one design.
BENCHMARK(wrong_verdicts)
    ->Name("long/wrong_verdicts")
    ->ArgsProduct({benchmark::CreateDenseRange(0, 99, 1), {1}, {50}})
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace outboxlab::bench
