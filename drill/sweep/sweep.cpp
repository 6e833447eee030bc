#include "drill/sweep/sweep.hpp"

#include <deque>
#include <future>
#include <shared_mutex>

#include "drill/sweep/finding_book.hpp"

namespace outboxlab::drill {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

/// How often the sweep tries a plan whose runs are inconclusive.
constexpr int usual_tries = 3;

class sweeper {
 public:
  sweeper(const drill_file& file, plan_runner& programs, const sweep_options& options)
      : file_(file), runner_(programs), options_(options), findings_(file, programs, options) {
    found_.had_virtual_clock = programs.has_virtual_clock();
    found_.wants_pairs = file.bounds.most > 1 && (options.deadline || options.runs);
    found_.part = options.part;
  }

  sweep_result run() && {
    watched([this] { explore(); });
    found_.time_left = time_left();
    found_.claims = std::move(findings_).close();
    return std::move(found_);
  }

 private:
  /// Does the work on another thread, and meanwhile reports progress and findings on this one.
  void watched(const std::function<void()>& work) {
    std::future<void> working = std::async(std::launch::async, work);
    std::optional<ending> stopped_by;
    for (bool over = false; !over;) {
      over = working.wait_for(100ms) == std::future_status::ready;
      for (const auto& [claim, finding] : findings_.take_news()) {
        options_.on_finding(claim, finding);
      }
      const std::scoped_lock lock(guard_);
      const bool is_late = clock::now() >= options_.deadline.value_or(clock::time_point::max());
      const sweep_progress so_far{found_.runs, found_.singles_run, found_.singles, time_left(),
                                  findings_.broken_claims()};
      if (!over && (is_late || !options_.go_on(so_far))) {
        runner_.stop();
        stopped_by = stopped_by.value_or(is_late ? ending::deadline : ending::interrupt);
      }
    }
    try {
      working.get();
    } catch (const std::exception& /*perhaps_from_a_call_that_the_stop_has_cut_short*/) {
      if (!stopped_by) {
        throw;
      }
    }
    // A saved finding has decided the result already, even if a stop came just after it.
    found_.ended_by = found_.ended_by == ending::saved_finding ? found_.ended_by : stopped_by.value_or(found_.ended_by);
  }

  void explore() {
    const std::vector<baseline> plain = baseline_plans(file_);
    const bool scripted = file_.script != sim::plan{};
    found_.first_plan = {file_.script.requests.empty() ? plain.front().planned.requests : file_.script.requests, {}};
    run_result first = runner_.rehearse(found_.first_plan);
    usual_timers_ = first.timers;
    if (!file_.script.faults.empty() && first.ran.remarks.empty()) {
      findings_.note(found_.first_plan, first.ran);
      found_.first_plan.faults = file_.script.faults;
      first = attempt({found_.first_plan});
    }
    found_.first_run = first.ran;
    enter(found_.first_plan, first);
    if (!scripted && first.ran.remarks.empty()) {
      if (fails_by_saved_finding()) {
        // An earlier drill has shrunk and confirmed it.
        const std::scoped_lock lock(guard_);
        found_.ended_by = ending::saved_finding;
        return;
      }
      list_single_faults(plain);
      work_through_list();
    }
    findings_.confirm(!scripted);
  }

  /// A saved fault that no longer fits the programs is no gap in the sweep, so only violations are recorded.
  bool fails_by_saved_finding() {
    std::vector<std::pair<sim::plan, std::future<run_result>>> running;
    for (const sim::plan& each : options_.saved) {
      if (is_within_bounds(file_, each) &&
          std::ranges::count(running, each, [](const auto& one) { return one.first; }) == 0) {
        running.emplace_back(each,
                             std::async(std::launch::async, [&] { return runner_.try_plan(each, run_purpose::test); }));
      }
    }
    const bool had_failed = findings_.has_failed();
    for (auto& [planned, run] : running) {
      findings_.note(planned, run.get().ran);
      const std::scoped_lock lock(guard_);
      ++found_.runs;
    }
    return !had_failed && findings_.has_failed() && !options_.every_cause;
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
    found_.singles_of_other_parts = std::erase_if(
        waiting_, [this](const listed_plan& each) { return !options_.part.has(each.planned.faults.front()); });
    std::ranges::stable_partition(waiting_, &listed_plan::is_steady);
    found_.has_listed = true;
    found_.singles = waiting_.size();
  }

  void work_through_list() {
    std::vector<std::future<void>> workers(runner_.workers());
    std::ranges::generate(workers, [this] { return std::async(std::launch::async, &sweeper::work, this); });
    try {
      for (std::future<void>& each : workers) {
        while (each.wait_for(50ms) != std::future_status::ready) {
          findings_.confirm(true);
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
      findings_.wait_for_confirmation();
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
    const bool spent = found_.runs + under_way_ >= options_.runs.value_or(~std::uint64_t{0});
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
    if (single.faults.size() == 1 && found_.wants_pairs && run.ran.ended) {
      const message_set targets = baseline_plans(file_).front().targets;
      for (const sim::fault& second :
           faults_for(file_, run, targets, site_of(single.faults.front(), run).value_or(0) + 1)) {
        pairs_.emplace_back(single).faults.push_back(second);
      }
    }
  }

  /// Runs a plan. It retries if a fault missed or the run was inconclusive, as timing alone can cause either. The other
  /// runs may have slowed an inconclusive run down, so its last try is made alone.
  run_result attempt(const listed_plan& listed, run_purpose purpose = run_purpose::test) {
    for (int tries = 1, inconclusive_tries = 0;; ++tries) {
      run_result run = try_once(listed.planned, purpose, inconclusive_tries == usual_tries - 1);
      const std::scoped_lock lock(guard_);
      if ((run.ran.remarks.empty() ? tries : ++inconclusive_tries) >= tries_for(listed, run)) {
        found_.coverage.add(listed, run.misses, !file_.script.faults.empty());
        return run;
      }
      findings_.note(listed.planned, run.ran);
    }
  }

  run_result try_once(const sim::plan& planned, run_purpose purpose, bool is_alone) {
    std::unique_lock alone(machine_, std::defer_lock);
    std::shared_lock beside_others(machine_, std::defer_lock);
    {
      const std::scoped_lock first_in_line(line_);
      is_alone ? alone.lock() : beside_others.lock();
    }
    const auto began = clock::now();
    run_result run = runner_.try_plan(planned, purpose);
    const std::scoped_lock lock(guard_);
    time_in_runs_ += clock::now() - began - waiting_time_of(planned);
    ++timed_runs_;
    return run;
  }

  [[nodiscard]] int tries_for(const listed_plan& listed, const run_result& run) const {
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
    findings_.note(planned, run.ran);
  }

  const drill_file& file_;
  plan_runner& runner_;
  const sweep_options& options_;
  finding_book findings_;
  std::map<std::string, seen_timers> usual_timers_;
  /// Each run holds `machine_`. It holds `line_` while it waits for that, so that no later run can overtake it.
  std::shared_mutex machine_;
  std::mutex line_;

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
};

}  // namespace

sweep_result sweep(const drill_file& file, plan_runner& programs, const sweep_options& options) {
  return sweeper(file, programs, options).run();
}

}  // namespace outboxlab::drill
