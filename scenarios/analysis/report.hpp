#pragma once

#include "scenarios/analysis/standing.hpp"
#include "scenarios/file/scenario.hpp"
#include "sim/run/simulator.hpp"
#include "sim/search/counterexample.hpp"
#include "sim/search/search.hpp"

namespace outboxlab::scenarios {

/// Describes a claim that holds within the bounds of the search, but breaks one step beyond those bounds.
struct breaking_condition {
  std::string cause;
  /// The text that completes "holds, but breaks if ...".
  std::string text;
  sim::counterexample found;
  std::string replay_text;
  /// The path of the replay file; empty until it is saved.
  std::string replay_file = {};
};

struct claim_report {
  sim::claim claim;
  sim::verdict verdict = sim::verdict::holds;
  /// The required verdict. It is set only if the claim affects the exit code.
  std::optional<sim::verdict> expected = {};
  /// What the file's [expect] table says about the claim.
  expectation stated = expectation::unstated;
  /// Whether the claim must hold unless [expect] says otherwise.
  bool is_default = false;
  /// False if the claim is about something that the design does not have.
  bool applicable = true;
  std::uint64_t violated_runs = 0;
  /// The runs that break the claim, shortest first.
  std::vector<sim::counterexample> counterexamples = {};
  /// The path of each counterexample's replay file; empty until they are saved.
  std::vector<std::string> replay_files = {};
  std::vector<breaking_condition> breaks_if = {};
  /// Whether an entry in `breaks_if` makes the claim fail.
  bool strict = false;
  /// For an audit, which has no plans: the log lines that show the violation.
  std::string proof = {};
  /// For an audit: all the messages for which the claim is broken.
  std::vector<sim::message_id> messages = {};
  /// For a live run: the simulator's verdict on the same plan. The real verdict must match it.
  std::optional<sim::verdict> simulated = {};
  /// The causes that were seen and that no [[accept]] names, and the [[accept]] tables that have matched the others.
  std::vector<std::string> new_causes = {};
  std::vector<acceptance> accepted = {};

  /// Records a cause that was seen, as new or as accepted. Returns whether it is accepted.
  bool add_cause(const std::string& cause, const acceptance* matching);
  /// Whether the claim is violated, but only in ways that the file accepts.
  [[nodiscard]] bool is_accepted() const { return !accepted.empty() && new_causes.empty(); }
  [[nodiscard]] standing against_expectation() const;
  /// An ignored claim is still judged, but its violations are not shrunk, saved or printed.
  [[nodiscard]] bool is_ignored() const { return stated == expectation::ignore; }
  /// Whether a report should print the claim's counterexamples.
  [[nodiscard]] bool matters() const { return !is_ignored() && (expected || is_default); }
  /// Whether the claim holds only because it does not apply to the design.
  [[nodiscard]] bool is_moot() const { return !applicable && verdict == sim::verdict::holds; }
};

/// A point in a real program, and the kinds of fault that a drill has injected there.
struct point_report {
  std::string program;
  std::string place;
  std::vector<std::string_view> faults;
};

/// A program or a server of a drill, and how many faults of each kind were injected at its calls.
struct participant_report {
  std::string name;
  bool is_used = false;
  std::map<std::string_view, std::size_t> faults = {};
};

/// What only a drill reports.
struct drill_summary {
  struct recovery {
    sim::duration length;
    std::string program;
    std::string place;
    std::string_view fault;
  };

  bool has_virtual_clock = false;
  /// The time that has passed on the programs' clock, in all runs together.
  sim::duration clock_time{};
  std::optional<recovery> slowest_recovery = {};
  std::vector<participant_report> participants = {};
};

/// What a check, a replay or an audit has found.
struct report {
  std::uint64_t runs = 0;
  std::uint64_t events = 0;
  /// Notes that a reader must see before the verdicts.
  std::vector<std::string> premises;
  std::vector<claim_report> claims;
  /// Sentences that describe what was tried.
  std::vector<std::string> coverage;
  /// A short form of `coverage`; empty if there is no short form.
  std::vector<std::string> brief_coverage;
  std::vector<point_report> points;
  std::optional<drill_summary> drill;
  /// The defaults that a pass depends on and that the scenario did not set, as "path = value".
  std::vector<std::string> assumptions;
  /// The conditions under which the claims hold. Each completes "only while ...".
  std::vector<std::string> conditions;
  std::vector<std::string> warnings;
  /// The hash of the run's history. It is set only in the report of a single run.
  std::string history_hash;
  /// If true, the result cannot be "as expected". A warning says why.
  bool is_inconclusive = false;
  /// The text printed before the name of a replay file, which says how to run it.
  std::string_view replay_command = "outboxlab replay ";

  [[nodiscard]] standing overall() const;

  /// Adds the reason as a warning, and changes "holds" to "inconclusive" for every claim that applies.
  void mark_inconclusive(std::string reason);
};

/// Warns of each [[accept]] that has matched nothing. Call it only after a whole search.
void warn_of_unmatched(const std::vector<acceptance>& all, report& found);

/// A report with the scenario's claims, expectations and warnings, and no findings yet.
report blank_report(const scenario& subject);

struct replayed {
  sim::plan planned;
  sim::outcome ran;
  report summary;
};

/// Runs exactly one plan.
replayed replay(const scenario& subject);

/// Fills in the verdicts and counterexamples of a single run.
void judge_one_run(report& summary, const sim::plan& planned, const sim::outcome& ran);

/// The report for one run of the scenario's own plan. It is inconclusive if a scripted fault never fired.
report report_of_run(const scenario& subject, const sim::plan& planned, const sim::outcome& ran);

inline constexpr const char* nothing_committed = "no request ever committed, so nothing was tested";
bool has_committed_nothing(const scenario& subject, const sim::tally& seen);

/// Marks the report inconclusive, because a run with no commit passes every claim. If the file has a script, this only
/// adds a warning. A saved run gets no warning.
void note_that_nothing_committed(const scenario& subject, report& found);

std::string never_fired(const scenario& subject, std::size_t fault);

/// Warns of each scripted fault that comes too late: after the last event of the last message.
void warn_of_idle_faults(const sim::plan& planned, const sim::outcome& ran, report& found);

}  // namespace outboxlab::scenarios
