#include "drill/sweep/sweep.hpp"

#include <deque>
#include <future>

#include "drill/config/claims.hpp"
#include "drill/faults/points.hpp"
#include "drill/sweep/plans.hpp"
#include "sim/search/confirmer.hpp"
#include "sim/search/shrink.hpp"
#include "sim/search/tally.hpp"

namespace outboxlab::drill {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

class sweeper {
 public:
  sweeper(const drill_file& file, plan_runner& programs, const sweep_options& options)
      : file_(file),
        runner_(programs),
        options_(options),
        confirmer_({.runner = {std::shared_ptr<void>(), &programs}}) {
    found_.claims.resize(programs.system().claims.size());
    suspects_.resize(found_.claims.size());
    found_.had_virtual_clock = programs.has_virtual_clock();
  }

  sweep_result run() && {
    try {
      watched([this] { explore(); });
    } catch (const stopped& /*by_the_user*/) {
      found_.interrupted = true;
    }
    found_.time_left = time_left();
    for (std::size_t claim = 0; claim < suspects_.size(); ++claim) {
      if (found_.claims[claim].findings.empty() && !suspects_[claim].empty()) {
        const auto& [planned, ran] = suspects_[claim].front();
        found_.claims[claim].findings.push_back(
            {planned, ran, cause_of(runner_.system(), planned, ran, claim), planned, sim::repetition{}});
      }
    }
    return std::move(found_);
  }

 private:
  using witness = std::pair<sim::plan, sim::outcome>;

  /// Does the work on another thread, and meanwhile reports progress and findings on this one.
  void watched(const std::function<void()>& work) {
    std::future<void> working = std::async(std::launch::async, work);
    for (bool over = false; !over;) {
      over = working.wait_for(100ms) == std::future_status::ready;
      const std::scoped_lock lock(guard_);
      for (const auto& [claim, finding] : std::exchange(unreported_, {})) {
        options_.on_finding(claim, finding);
      }
      if (!over && !options_.go_on(found_.runs, waiting_.size() + under_way_)) {
        runner_.stop();
        found_.interrupted = true;
      }
    }
    try {
      working.get();
    } catch (const std::runtime_error& /*perhaps_from_a_call_that_the_interrupt_has_cut_short*/) {
      if (!found_.interrupted) {
        throw;
      }
    }
  }

  void explore() {
    const std::vector<baseline> plain = baseline_plans(file_);
    const bool scripted = file_.script != sim::plan{};
    found_.first_plan = {file_.script.requests.empty() ? plain.front().planned.requests : file_.script.requests, {}};
    run_result first = runner_.rehearse(found_.first_plan);
    usual_timers_ = first.timers;
    if (!file_.script.faults.empty() && first.ran.remarks.empty()) {
      note_violations(found_.first_plan, first.ran);
      found_.first_plan.faults = file_.script.faults;
      first = attempt({found_.first_plan});
    }
    found_.first_run = first.ran;
    enter(found_.first_plan, first);
    if (!scripted && first.ran.remarks.empty()) {
      list_single_faults(plain);
      work_through_list();
    }
    for (std::size_t claim = 0; claim < suspects_.size(); ++claim) {
      confirm_suspects(claim, !scripted);
    }
  }

  /// Runs each baseline plan, twice if faults will follow, and lists the faults that fit the runs.
  void list_single_faults(const std::vector<baseline>& plain) {
    const bool has_faults = file_.bounds.most > 0;
    std::vector<std::vector<std::future<run_result>>> running;
    for (const baseline& each : plain) {
      const run_purpose purpose = has_faults && each.targets != 0 ? run_purpose::survey : run_purpose::test;
      std::ranges::generate(running.emplace_back(has_faults ? 2 : 1), [&] {
        return std::async(std::launch::async, [&each, purpose, this] { return attempt({each.planned}, purpose); });
      });
    }
    for (std::size_t index = 0; index < plain.size(); ++index) {
      std::vector<run_result> runs;
      for (std::future<run_result>& each : running[index]) {
        enter(plain[index].planned, runs.emplace_back(each.get()));
      }
      if (has_faults) {
        const std::scoped_lock lock(guard_);
        std::ranges::move(single_faults(file_, plain[index], runs.front(), runs.back()), std::back_inserter(waiting_));
      }
    }
    // Try the steady sites first. If a fault takes effect there, rare sites of the same point need no retries.
    const std::scoped_lock lock(guard_);
    std::ranges::stable_partition(waiting_, &listed_plan::is_steady);
    found_.singles = waiting_.size();
  }

  void work_through_list() {
    std::vector<std::future<void>> workers(runner_.workers());
    std::ranges::generate(workers, [this] { return std::async(std::launch::async, &sweeper::work, this); });
    try {
      for (std::future<void>& each : workers) {
        while (each.wait_for(50ms) != std::future_status::ready) {
          confirm_urgent_suspects();
        }
        each.get();
      }
    } catch (...) {
      runner_.stop();
      // A worker that fails stops the others. Throw that worker's error, because it is the cause.
      const std::scoped_lock lock(guard_);
      std::rethrow_exception(failure_ ? failure_ : std::current_exception());
    }
  }

  void work() try {
    for (;;) {
      // Wait while a finding is being confirmed, so that the confirming runs get the workers first.
      { const std::scoped_lock wait(confirming_); }
      const std::optional<listed_plan> next = next_plan();
      if (!next) {
        return;
      }
      const run_result run = attempt(*next);
      enter(next->planned, run);
      const std::scoped_lock lock(guard_);
      --under_way_;
      ++(next->planned.faults.size() == 1 ? found_.singles_run : found_.pairs_run);
      if (std::optional<sim::plan> shorter = just_past_timeout(file_, next->planned, run, usual_timers_)) {
        waiting_.push_back({*std::move(shorter), next->is_steady});
        ++found_.singles;
      }
      list_pairs(next->planned, run);
    }
  } catch (const stopped& /*by_the_user_or_another_worker*/) {
    throw;
  } catch (...) {
    const std::scoped_lock lock(guard_);
    failure_ = failure_ ? failure_ : std::current_exception();
    runner_.stop();
    throw;
  }

  std::optional<listed_plan> next_plan() {
    const std::scoped_lock lock(guard_);
    const bool spent = found_.runs + under_way_ >= options_.runs.value_or(~std::uint64_t{0}) ||
                       clock::now() - began_ >= options_.time.value_or(sim::never);
    if (spent || (waiting_.empty() && pairs_.empty())) {
      return std::nullopt;
    }
    ++under_way_;
    if (waiting_.empty()) {
      std::swap(pairs_[rng_.below(pairs_.size())], pairs_.back());
      waiting_.push_back({std::move(pairs_.back())});
      pairs_.pop_back();
    }
    listed_plan next = std::move(waiting_.front());
    waiting_.pop_front();
    return next;
  }

  /// Adds the plans that inject a second fault during the recovery from the first.
  void list_pairs(const sim::plan& single, const run_result& run) {
    if (single.faults.size() == 1 && file_.bounds.most > 1 && (options_.time || options_.runs) && run.ran.ended) {
      const message_set targets = baseline_plans(file_).front().targets;
      for (const sim::fault& second :
           faults_for(file_, run, targets, site_of(single.faults.front(), run).value_or(0) + 1)) {
        pairs_.emplace_back(single).faults.push_back(second);
      }
    }
  }

  /// Runs a plan. It retries if a fault missed or the run was inconclusive, as timing alone can cause either.
  run_result attempt(const listed_plan& listed, run_purpose purpose = run_purpose::test) {
    for (int tries = 1;; ++tries) {
      const auto began = clock::now();
      run_result run = runner_.try_plan(listed.planned, purpose);
      const std::scoped_lock lock(guard_);
      time_in_runs_ += clock::now() - began - waiting_time_of(listed.planned);
      ++timed_runs_;
      if (tries >= tries_for(listed, run)) {
        found_.coverage.add(listed, run.misses, !file_.script.faults.empty());
        return run;
      }
      note_violations(listed.planned, run.ran);
    }
  }

  [[nodiscard]] int tries_for(const listed_plan& listed, const run_result& run) const {
    constexpr int usual_tries = 3;
    const bool did_not_drain = !run.ran.ended && !run.ran.events.empty();
    const bool has_missed = std::ranges::any_of(run.misses, std::not_fn(&std::string::empty));
    const bool is_scripted = !file_.script.faults.empty();
    if (did_not_drain) {
      return 1;
    }
    if (!run.ran.remarks.empty() || (has_missed && is_scripted)) {
      return usual_tries;
    }
    return has_missed ? found_.coverage.tries_for(listed) : 1;
  }

  /// How long a run of this plan waits in real time because of its faults.
  [[nodiscard]] sim::duration waiting_time_of(const sim::plan& planned) const {
    if (runner_.has_virtual_clock()) {
      return 0s;
    }
    sim::duration total = planned.faults.empty() || !file_.observe.pending.empty() ? 0s : file_.bounds.longest;
    std::ranges::for_each(planned.faults, [&total](const sim::fault& each) { total += each.length; });
    return total;
  }

  [[nodiscard]] sim::duration time_left() const {
    const sim::duration usual_run = std::max<sim::duration>(time_in_runs_, 0s) / std::max(timed_runs_, 1);
    sim::duration total{};
    for (const listed_plan& each : waiting_) {
      total += usual_run + waiting_time_of(each.planned);
    }
    return std::max(usual_run, total / static_cast<int>(runner_.workers()));
  }

  void enter(const sim::plan& planned, const run_result& run) {
    const std::scoped_lock lock(guard_);
    ++found_.runs;
    found_.events += run.ran.events.size();
    found_.totals.add(planned, run);
    for (const sim::remark& each : run.ran.remarks) {
      found_.inconclusive_runs.emplace_back(planned, each.text);
    }
    note_violations(planned, run.ran);
  }

  void note_violations(const sim::plan& planned, const sim::outcome& ran) {
    for (std::size_t claim = 0; claim < ran.claims.size(); ++claim) {
      const bool is_judged = std::ranges::count(claims_beyond_a_drill, runner_.system().claims[claim].name) == 0;
      if (is_judged && ran.claims[claim].outcome == sim::verdict::violated) {
        ++found_.claims[claim].violated;
        constexpr int most_for_a_cause = 8;
        if (file_.stated[claim] != scenarios::expectation::ignore &&
            ++witnesses_of_[{claim, cause_of(runner_.system(), planned, ran, claim)}] <= most_for_a_cause) {
          suspects_[claim].emplace_back(planned, ran);
        }
      }
    }
  }

  void confirm_urgent_suspects() {
    for (std::size_t claim = 0; claim < suspects_.size(); ++claim) {
      if (options_.urgent[claim]) {
        confirm_suspects(claim, true);
      }
    }
  }

  /// Reruns the plans that broke a claim, until one violation is reproduced. With `every_cause`, it goes on until one
  /// violation is reproduced for each cause.
  void confirm_suspects(std::size_t claim, bool shrinks) {
    while (const std::optional<witness> next = next_suspect(claim)) {
      const std::scoped_lock others_wait(confirming_);
      // Shrink only for urgent claims, as only their stories are printed.
      sim::counterexample finding = shrinks && options_.urgent[claim]
                                        ? confirmer_.confirm(next->first, next->second, claim)
                                        : confirmer_.repeat(next->first, next->second, claim);
      const std::scoped_lock lock(guard_);
      suspects_[claim].pop_front();
      std::vector<sim::counterexample>& known = found_.claims[claim].findings;
      const auto rival = std::ranges::find_if(
          known, [&](const auto& each) { return !options_.every_cause || each.cause == finding.cause; });
      // A finding that is hard to reproduce is kept for the final report, as a later run may give a better one.
      if (repeats_well(finding) && options_.urgent[claim]) {
        unreported_.emplace_back(claim, finding);
      }
      if (rival == known.end()) {
        known.push_back(std::move(finding));
      } else if (finding.repeats->reproduced > rival->repeats->reproduced) {
        *rival = std::move(finding);
      }
    }
  }

  std::optional<witness> next_suspect(std::size_t claim) {
    const std::scoped_lock lock(guard_);
    const std::vector<sim::counterexample>& known = found_.claims[claim].findings;
    std::erase_if(suspects_[claim], [&](const witness& each) {
      return std::ranges::any_of(known, [&](const sim::counterexample& finding) {
        return !options_.urgent[claim] ||
               (repeats_well(finding) &&
                (!options_.every_cause || finding.cause == cause_of(runner_.system(), each.first, each.second, claim)));
      });
    });
    // If a baseline run does not drain, the drill file is probably wrong. Report that at once, without more runs.
    if (claim == drains_claim() && !suspects_[claim].empty() && suspects_[claim].front().first.faults.empty()) {
      return std::nullopt;
    }
    return suspects_[claim].empty() ? std::nullopt : std::optional(suspects_[claim].front());
  }

  const drill_file& file_;
  plan_runner& runner_;
  const sweep_options& options_;
  sim::confirmer confirmer_;
  clock::time_point began_ = clock::now();
  std::map<std::string, seen_timers> usual_timers_;
  std::mutex confirming_;

  /// This mutex guards all members below it.
  std::mutex guard_;
  sweep_result found_;
  std::exception_ptr failure_;
  std::deque<listed_plan> waiting_;
  std::vector<sim::plan> pairs_;
  sim::random rng_{1};
  std::uint64_t under_way_ = 0;
  /// The total time of all runs, minus the time spent waiting because of faults.
  sim::duration time_in_runs_{};
  int timed_runs_ = 0;
  /// For each claim: the runs that have broken it, and have not yet been confirmed.
  std::vector<std::deque<witness>> suspects_;
  std::map<std::pair<std::size_t, std::string>, int> witnesses_of_;
  std::vector<std::pair<std::size_t, sim::counterexample>> unreported_;
};

}  // namespace

sweep_result sweep(const drill_file& file, plan_runner& programs, const sweep_options& options) {
  return sweeper(file, programs, options).run();
}

}  // namespace outboxlab::drill
