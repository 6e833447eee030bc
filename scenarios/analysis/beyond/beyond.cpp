#include "scenarios/analysis/beyond/beyond.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "files/output/counts.hpp"
#include "scenarios/analysis/beyond/step.hpp"
#include "scenarios/analysis/excusing.hpp"
#include "scenarios/file/writer.hpp"
#include "sim/core/story.hpp"
#include "sim/search/guided_plans.hpp"
#include "sim/search/shrink.hpp"

namespace outboxlab::scenarios {
namespace {

using namespace std::chrono_literals;

bool keeps_to(const sim::fault_bounds& bounds, sim::plan planned) {
  std::erase_if(planned.faults,
                [](const sim::fault& each) { return each.scripted || each.kind == &sim::faults::race; });
  return planned.faults.size() <= bounds.most && std::ranges::all_of(planned.faults, [&](const sim::fault& each) {
           return each.length <= bounds.longest && bounds.allows(*each.kind);
         });
}

sim::duration unit_for(sim::duration length) { return length > 10s ? 1s : length > 1s ? 100ms : 10ms; }

/// The fault lengths to try above each timer. Small increments cover a typical poll cycle; larger ones follow.
std::set<sim::duration> lengths_above(const std::vector<sim::duration>& timers) {
  std::set<sim::duration> lengths;
  for (const sim::duration timer : timers) {
    const sim::duration unit = unit_for(timer);
    for (int units = 0; units <= 64; ++units) {
      lengths.insert((timer / unit + units) * unit);
    }
    for (int sixteenths = 17; sixteenths <= 32; ++sixteenths) {
      lengths.insert(timer / 16 * sixteenths / unit * unit);
    }
  }
  lengths.erase(0s);
  return lengths;
}

/// Shrinks one step's violations of one claim. The result is the smallest counterexample, with the shortest fault.
class threshold_finder {
 public:
  threshold_finder(const further_step& step, const sim::fault_bounds& usual, std::size_t claim)
      : step_(step), usual_(usual), claim_(claim) {}

  [[nodiscard]] sim::counterexample shortest(const sim::tally& searched) const {
    constexpr std::size_t starts = 3;
    std::vector<const sim::tally::witness*> witnesses;
    for (const auto& [cause, witness] : searched.claims[claim_].witnesses) {
      witnesses.push_back(&witness);
    }
    std::ranges::sort(witnesses, {}, &sim::tally::witness::rank);
    std::vector<sim::counterexample> shrunk;
    for (const sim::tally::witness* each : std::span(witnesses).first(std::min(starts, witnesses.size()))) {
      shrunk.push_back({.planned = at_threshold(
                            shrink(step_.experiment, each->planned, std::bind_front(&threshold_finder::fails, this))),
                        .unshrunk = each->planned});
    }
    sim::counterexample best = std::ranges::min(shrunk, {}, [this](const sim::counterexample& each) {
      const auto extra = step_.extra_fault(each.planned);
      return std::pair(sim::plan_size(each.planned), extra ? each.planned.faults[*extra].length : 0s);
    });
    best.ran = step_.experiment.runner->run(best.planned, sim::run_detail::evidence);
    best.cause = cause_of(step_.experiment.system(), best.planned, best.ran, claim_);
    return best;
  }

 private:
  /// Whether the plan breaks the claim, and also either meets the step's `condition` or stays within the usual bounds.
  [[nodiscard]] bool fails(const sim::plan& planned) const {
    const sim::outcome ran = step_.experiment.run(planned);
    return ran.claims[claim_].outcome == sim::verdict::violated &&
           (step_.condition(planned, ran) || keeps_to(usual_, planned));
  }

  /// Shortens the step's fault to the smallest round length that breaks the claim. Plain bisection would not work, as a
  /// longer fault can be harmless if it ends at another moment of the poll cycle. So this function scans up from each
  /// timer, and bisects only the last gap.
  [[nodiscard]] sim::plan at_threshold(sim::plan planned) const {
    const std::optional<std::size_t> extra = step_.has_threshold ? step_.extra_fault(planned) : std::nullopt;
    if (!extra) {
      return planned;
    }
    sim::duration& harmful = planned.faults[*extra].length;
    sim::duration harmless{};
    const auto try_length = [&](sim::duration length) {
      sim::plan shorter = planned;
      shorter.faults[*extra].length = length;
      (fails(shorter) ? harmful : harmless) = length;
    };
    for (const sim::duration length : lengths_above(step_.subject.model->timers)) {
      if (length < harmful) {
        try_length(length);
      }
    }
    const auto halfway = [&] { return (harmless + harmful) / 2 / unit_for(harmful) * unit_for(harmful); };
    while (halfway() > harmless) {
      try_length(halfway());
    }
    return planned;
  }

  const further_step& step_;
  const sim::fault_bounds& usual_;
  std::size_t claim_;
};

/// The result of a violation in a few words: "m1 is lost", or "consumer-1 applies m1 for the second time".
std::string consequence_of(const sim::counterexample& found, std::size_t claim, const sim::labels& names) {
  const sim::violation& proof = found.ran.claims[claim].proof;
  const std::string conclusion = names.fill(proof.what.kind->wording, proof.what);
  const std::string sentence = sentence_of(proof, found.ran.events, found.planned, names);
  return sentence.substr(0, sentence.find(':', sentence.size() - conclusion.size()));
}

breaking_condition condition_from(const further_step& step, const std::string& condition, sim::counterexample found,
                                  std::size_t claim) {
  const std::size_t other_faults =
      found.planned.fault_count() - step.experiment.script.fault_count() - (step.extra_fault(found.planned) ? 1 : 0);
  const std::string text =
      fmt::format("{}{}: {}", condition, other_faults > 0 ? ", with " + counted(other_faults, "other fault") : "",
                  consequence_of(found, claim, step.subject.names));
  // A catalog scenario's replay file expects its violations. A user's replay file fails until the design is fixed.
  scenario saved = step.subject;
  if (saved.from.from_catalog) {
    for (std::size_t other = 0; other < saved.stated.size(); ++other) {
      const bool is_violated = found.ran.claims[other].outcome == sim::verdict::violated;
      saved.stated[other] = is_violated ? expectation::violated : expectation::unstated;
    }
  }
  for (std::size_t other = 0; !step.only_claim.empty() && other < saved.stated.size(); ++other) {
    saved.stated[other] = other == claim ? saved.stated[other] : expectation::ignore;
  }
  std::string file_text = replay_text(saved, found, claim);
  return {step.cause, text, std::move(found), std::move(file_text)};
}

std::unique_ptr<sim::explorer> plans_for(const further_step& step, const sim::search_budget& budget,
                                         std::uint64_t seed) {
  if (step.messages == 0) {
    return guided_plans(step.experiment, {budget, seed, step.extra});
  }
  constexpr std::uint64_t tasks_for_a_message = 60;
  return random_plans(
      step.experiment, seed,
      std::clamp<std::uint64_t>(budget.tasks / (step.messages * tasks_for_a_message), 100, budget.most_runs));
}

using step_search = std::function<sim::search_result(const further_step&)>;

/// Looks for a counterexample with a shorter fault, because a search favours its longest faults. Each round allows only
/// lengths below the current finding's, and no more faults than that finding has. It stops when a round finds nothing.
sim::counterexample with_least_threshold(further_step step, const sim::fault_bounds& usual, std::size_t claim,
                                         sim::counterexample found, const step_search& search_step) {
  while (step.has_threshold && step.condition(found.planned, found.ran)) {
    const sim::duration threshold = found.planned.faults[step.extra_fault(found.planned).value()].length;
    std::vector<sim::duration>& lengths = step.extra.value().lengths;
    std::erase_if(lengths, [threshold](sim::duration each) { return each >= threshold; });
    step.experiment.bounds.most = found.planned.fault_count() - step.experiment.script.fault_count() - 1;
    if (lengths.empty()) {
      break;
    }
    const sim::search_result searched = search_step(step);
    if (!searched.complete || searched.found.claims[claim].violated == 0) {
      break;
    }
    found = threshold_finder(step, usual, claim).shortest(searched.found);
    lengths.pop_back();
  }
  return found;
}

void enter_finding(const further_step& step, const sim::fault_bounds& usual, sim::counterexample found,
                   std::size_t claim, claim_report& about) {
  if (const auto condition = step.condition(found.planned, found.ran)) {
    about.breaks_if.push_back(condition_from(step, *condition, std::move(found), claim));
  } else if (keeps_to(usual, found.planned)) {
    about.verdict = sim::verdict::violated;
    about.violated_runs = 1;
    about.add_cause(found.cause, nullptr);
    about.counterexamples = {std::move(found)};
    about.breaks_if.clear();
  }
}

bool is_at_stake(const claim_report& claim) {
  return (claim.verdict == sim::verdict::holds || claim.is_accepted()) && claim.applicable && !claim.is_ignored() &&
         (claim.is_default || claim.expected == sim::verdict::holds);
}

}  // namespace

beyond_summary look_beyond(const scenario& subject, const sim::tally& within, std::uint64_t hops, std::uint64_t seed,
                           const sim::search_options& options, report& found) {
  const sim::search_budget budget{.least_runs = 500,
                                  .most_runs = std::clamp<std::uint64_t>(within.runs / hops / 8, 128, 50'000),
                                  .tasks = std::min<std::uint64_t>(within.tasks_run / hops / 8, 20'000'000)};
  const sim::fault_bounds& usual = subject.experiment.bounds;
  beyond_summary covered;
  const step_search search_step = [&](const further_step& step) {
    sim::search_result searched = search(step.experiment, *plans_for(step, budget, seed), options);
    covered.runs += searched.found.runs;
    return searched;
  };
  for (further_step& step : further_steps(subject)) {
    step.experiment = with_acceptances(step.subject, step.experiment, accepted_violations::hidden);
    if (std::ranges::none_of(found.claims, is_at_stake)) {
      break;
    }
    const sim::search_result searched = search_step(step);
    covered.reached.insert(searched.found.reached.begin(), searched.found.reached.end());
    bool unfinished = false;
    for (std::size_t claim = 0; claim < found.claims.size(); ++claim) {
      if (const sim::tally::claim_tally& seen = searched.found.claims[claim];
          is_at_stake(found.claims[claim]) &&
          (step.only_claim.empty() || step.only_claim == found.claims[claim].claim.name)) {
        unfinished |= seen.violated == 0 && seen.inconclusive > 0;
        if (seen.violated > 0) {
          const sim::counterexample first = threshold_finder(step, usual, claim).shortest(searched.found);
          enter_finding(step, usual, with_least_threshold(step, usual, claim, first, search_step), claim,
                        found.claims[claim]);
        }
      }
    }
    if (!searched.complete) {
      covered.complete = false;
      break;
    }
    covered.tried.push_back(step.tried + (unfinished ? " (some runs were too long to finish)" : ""));
    (unfinished ? covered.unfinished : covered.causes).push_back(step.cause);
  }
  return covered;
}

}  // namespace outboxlab::scenarios
