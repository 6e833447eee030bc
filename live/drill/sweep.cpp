#include "live/drill/sweep.hpp"

#include <deque>
#include <future>

#include "live/drill/confirmation.hpp"
#include "live/drill/file/faults.hpp"
#include "live/drill/plans.hpp"
#include "sim/search/fault_space.hpp"
#include "sim/search/shrink.hpp"
#include "sim/search/tally.hpp"

namespace outboxlab::live::drill {
namespace {

using namespace std::chrono_literals;

/// Why the run is inconclusive, if it is. The second fault of a pair often has nothing left to strike.
std::optional<std::string> doubt_about(const sim::plan& planned, const sim::outcome& ran, bool all_must_fire) {
  if (!ran.remarks.empty()) {
    return ran.remarks.back().text;
  }
  for (std::size_t index = 0; index < planned.faults.size(); ++index) {
    if (!ran.fired(index) && (all_must_fire || planned.faults.size() == 1)) {
      return "the fault never fired";
    }
  }
  return std::nullopt;
}

/// Timing alone can keep a fault from firing or a program from starting, so such a run is tried again.
int tries_for(const sim::plan& planned, const sim::outcome& ran, bool is_scripted) {
  const bool did_not_drain = !ran.ended && !ran.events.empty();
  if (did_not_drain || !doubt_about(planned, ran, is_scripted)) {
    return 1;
  }
  // Plain runs have passed the site of a fault that the sweep has listed. But they may have won a race to do so, as
  // when a relay acknowledges a whole batch by the id of its last message.
  const bool missed_a_known_site = !is_scripted && ran.remarks.empty();
  return missed_a_known_site ? 12 : 3;
}

class sweeper {
 public:
  sweeper(const drill_file& file, rig& programs, const sweep_options& options)
      : file_(file), rig_(programs), options_(options), confirmer_(programs) {
    found_.claims.resize(programs.system().claims.size());
    suspects_.resize(found_.claims.size());
  }

  sweep_result run() && {
    try {
      watched([this] { explore(); });
    } catch (const stopped& /*by_the_user*/) {
      found_.interrupted = true;
    }
    for (std::size_t claim = 0; claim < suspects_.size(); ++claim) {
      if (found_.claims[claim].findings.empty() && !suspects_[claim].empty()) {
        const auto& [planned, ran] = suspects_[claim].front();
        found_.claims[claim].findings.push_back(
            {planned, ran, cause_of(rig_.system(), planned, ran, claim), planned, sim::repetition{}});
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
      for (const auto& [claim, finding] : std::exchange(untold_, {})) {
        options_.on_finding(claim, finding);
      }
      if (!options_.go_on(found_.runs, waiting_.size() + under_way_)) {
        rig_.stop();
      }
    }
    working.get();
  }

  void explore() {
    std::vector<sim::plan> plain = plain_plans(file_);
    const bool scripted = file_.script != sim::plan{};
    found_.first_plan = {file_.script.requests.empty() ? plain.front().requests : file_.script.requests, {}};
    trial_result first = rig_.rehearse(found_.first_plan);
    if (!file_.script.faults.empty() && first.ran.remarks.empty()) {
      found_.first_plan.faults = file_.script.faults;
      first = attempt(found_.first_plan);
    }
    found_.first_run = first.ran;
    enter(found_.first_plan, first);
    if (!scripted && first.ran.remarks.empty()) {
      list_single_faults(plain, first);
      work_through_list();
    }
    for (std::size_t claim = 0; claim < suspects_.size(); ++claim) {
      confirm_suspects(claim, !scripted);
    }
  }

  /// A fault goes only where two runs of its plain plan have both passed.
  void list_single_faults(const std::vector<sim::plan>& plain, const trial_result& first) {
    constexpr std::size_t overlapping = 1;
    const auto start = [this](const sim::plan& planned) {
      return std::async(std::launch::async, [this, &planned] { return attempt(planned); });
    };
    std::vector<std::array<std::future<trial_result>, 2>> running;
    for (const sim::plan& each : plain) {
      running.push_back({start(each), file_.bounds.most > 0 ? start(each) : std::future<trial_result>()});
    }
    for (std::size_t index = 0; index < plain.size(); ++index) {
      const trial_result one = running[index][0].get();
      enter(plain[index], one);
      if (file_.bounds.most > 0) {
        const trial_result other = running[index][1].get();
        enter(plain[index], other);
        if (index != overlapping && messages_of(plain[index], request_kind::poison) == 0) {
          list_faults(plain[index], one, {addresses_in(other.ran), addresses_in(index == 0 ? first.ran : one.ran)});
        }
      }
    }
  }

  void list_faults(const sim::plan& plain, const trial_result& run,
                   const std::array<std::set<site_address>, 2>& others) {
    const std::scoped_lock lock(guard_);
    const wire::message_set rolled_back = messages_of(plain, request_kind::rollback);
    for (const sim::fault& each : faults_for(file_, plain, run)) {
      if (!std::ranges::all_of(others, [&each](const auto& passed) {
            return passed.contains({each.at, each.message, each.nth});
          })) {
        found_.unsteady_points.emplace(each.at->name, each.at);
      } else if (rolled_back == 0 || set_of(each.message) == rolled_back) {
        waiting_.push_back({plain.requests, {each}});
        ++found_.singles;
        found_.programs_to_strike.insert(on_wire(each.at).program);
      }
    }
  }

  void work_through_list() {
    std::vector<std::future<void>> workers(rig_.lanes());
    std::ranges::generate(workers, [this] { return std::async(std::launch::async, &sweeper::work, this); });
    try {
      for (std::future<void>& each : workers) {
        while (each.wait_for(50ms) != std::future_status::ready) {
          confirm_urgent_suspects();
        }
        each.get();
      }
    } catch (...) {
      rig_.stop();
      throw;
    }
  }

  void work() try {
    for (;;) {
      // Findings come first.
      { const std::scoped_lock wait(confirming_); }
      const std::optional<sim::plan> next = next_plan();
      if (!next) {
        return;
      }
      const trial_result run = attempt(*next);
      enter(*next, run);
      const std::scoped_lock lock(guard_);
      --under_way_;
      ++(next->faults.size() == 1 ? found_.singles_run : found_.pairs_run);
      list_pairs(*next, run);
    }
  } catch (...) {
    rig_.stop();
    throw;
  }

  std::optional<sim::plan> next_plan() {
    const std::scoped_lock lock(guard_);
    const bool spent = found_.runs + under_way_ >= options_.runs.value_or(~std::uint64_t{0}) ||
                       clock::now() - began_ >= options_.time.value_or(sim::never);
    if (spent || (waiting_.empty() && pairs_.empty())) {
      return std::nullopt;
    }
    ++under_way_;
    if (waiting_.empty()) {
      std::swap(pairs_[rng_.below(pairs_.size())], pairs_.back());
      waiting_.push_back(std::move(pairs_.back()));
      pairs_.pop_back();
    }
    sim::plan next = std::move(waiting_.front());
    waiting_.pop_front();
    return next;
  }

  /// A second fault strikes the recovery from the first.
  void list_pairs(const sim::plan& single, const trial_result& run) {
    if (single.faults.size() == 1 && file_.bounds.most > 1 && (options_.time || options_.runs) && run.ran.ended) {
      for (const sim::fault& second :
           faults_for(file_, single, run, site_of_last_fault(single, run.ran).value_or(0) + 1)) {
        pairs_.emplace_back(single).faults.push_back(second);
      }
    }
  }

  [[nodiscard]] trial_result attempt(const sim::plan& planned) const {
    for (int tries = 1;; ++tries) {
      trial_result run = rig_.try_plan(planned);
      if (tries >= tries_for(planned, run.ran, !file_.script.faults.empty())) {
        return run;
      }
    }
  }

  void enter(const sim::plan& planned, const trial_result& run) {
    const std::scoped_lock lock(guard_);
    const sim::outcome& ran = run.ran;
    ++found_.runs;
    found_.events += ran.events.size();

    if (const std::optional<std::string> doubt = doubt_about(planned, ran, !file_.script.faults.empty())) {
      found_.doubts.emplace_back(planned, *doubt);
    }
    for (std::size_t index = 0; index < planned.faults.size(); ++index) {
      if (const sim::fault& fault = planned.faults[index]; ran.fired(index)) {
        auto place = std::ranges::find(found_.struck, fault.at, [](const auto& each) { return each.first; });
        (place != found_.struck.end() ? *place : found_.struck.emplace_back(fault.at, std::set<std::string_view>()))
            .second.insert(fault.kind->name);
      }
    }
    for (std::size_t claim = 0; claim < ran.claims.size(); ++claim) {
      const bool is_judged = std::ranges::count(claims_beyond_a_drill, rig_.system().claims[claim].name) == 0;
      if (is_judged && ran.claims[claim].outcome == sim::verdict::violated) {
        ++found_.claims[claim].violated;
        constexpr int most_for_a_cause = 8;
        if (++witnesses_of_[{claim, cause_of(rig_.system(), planned, ran, claim)}] <= most_for_a_cause) {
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

  /// Until the claim, or with `every_cause` each of its causes, has a finding that repeats well.
  void confirm_suspects(std::size_t claim, bool shrinks) {
    while (const std::optional<witness> next = next_suspect(claim)) {
      const std::scoped_lock others_wait(confirming_);
      // Only the urgent claims have their stories told, so only theirs need be short.
      sim::counterexample finding = shrinks && options_.urgent[claim]
                                        ? confirmer_.confirm(next->first, next->second, claim)
                                        : confirmer_.repeat(next->first, next->second, claim);
      const std::scoped_lock lock(guard_);
      suspects_[claim].pop_front();
      std::vector<sim::counterexample>& known = found_.claims[claim].findings;
      const auto rival = std::ranges::find_if(
          known, [&](const auto& each) { return !options_.every_cause || each.cause == finding.cause; });
      // One that seldom repeats waits for the report, as a later witness may do better.
      if (repeats_well(finding) && options_.urgent[claim]) {
        untold_.emplace_back(claim, finding);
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
                (!options_.every_cause || finding.cause == cause_of(rig_.system(), each.first, each.second, claim)));
      });
    });
    return suspects_[claim].empty() ? std::nullopt : std::optional(suspects_[claim].front());
  }

  const drill_file& file_;
  rig& rig_;
  const sweep_options& options_;
  confirmer confirmer_;
  clock::time_point began_ = clock::now();
  std::mutex confirming_;

  /// For all that follows.
  std::mutex guard_;
  sweep_result found_;
  std::deque<sim::plan> waiting_;
  std::vector<sim::plan> pairs_;
  sim::random rng_{1};
  std::uint64_t under_way_ = 0;
  /// By claim: the runs that have broken it, and have not been looked into.
  std::vector<std::deque<witness>> suspects_;
  std::map<std::pair<std::size_t, std::string>, int> witnesses_of_;
  std::vector<std::pair<std::size_t, sim::counterexample>> untold_;
};

}  // namespace

sweep_result sweep(const drill_file& file, rig& programs, const sweep_options& options) {
  return sweeper(file, programs, options).run();
}

}  // namespace outboxlab::live::drill
