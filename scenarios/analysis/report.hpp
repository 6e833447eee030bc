#pragma once

#include "scenarios/analysis/standing.hpp"
#include "scenarios/file/scenario.hpp"
#include "sim/run/simulator.hpp"
#include "sim/search/counterexample.hpp"
#include "sim/search/search.hpp"

namespace outboxlab::scenarios {

/// How a claim that holds within the bounds of its search breaks one step beyond them.
struct breaking_condition {
  std::string cause;
  /// Completes "holds, but breaks if ...".
  std::string text;
  sim::counterexample found;
  std::string replay_text;
  /// Once it is saved.
  std::string replay_file = {};
};

struct claim_report {
  sim::claim claim;
  sim::verdict verdict = sim::verdict::holds;
  /// Set if the claim decides the exit code.
  std::optional<sim::verdict> expected = {};
  /// What the file's [expect] says of it.
  expectation stated = expectation::unstated;
  /// Whether it must hold unless [expect] says otherwise.
  bool is_default = false;
  /// False if it is about something that the design lacks.
  bool applicable = true;
  std::uint64_t violated_runs = 0;
  /// The shortest first.
  std::vector<sim::counterexample> counterexamples = {};
  /// For each counterexample, once it is saved.
  std::vector<std::string> replay_files = {};
  std::vector<breaking_condition> breaks_if = {};
  /// Whether those count against it.
  bool strict = false;
  /// In an audit, which has no plans: the lines of the history that show the violation.
  std::string proof = {};
  /// There too: all the messages that it is broken for.
  std::vector<sim::message_id> messages = {};
  /// In a live run: what the model says of the same plan, which must be the same.
  std::optional<sim::verdict> simulated = {};

  [[nodiscard]] standing against_expectation() const;
  /// An ignored claim is still judged, but its violations are not shrunk, saved or printed.
  [[nodiscard]] bool is_ignored() const { return stated == expectation::ignore; }
  /// Whether a report should tell its stories.
  [[nodiscard]] bool matters() const { return !is_ignored() && (expected || is_default); }
  /// Whether it holds only because it does not apply.
  [[nodiscard]] bool is_moot() const { return !applicable && verdict == sim::verdict::holds; }
};

/// A point of a real program, and the kinds of fault that a drill has struck there.
struct point_report {
  std::string program;
  std::string place;
  std::vector<std::string_view> faults;
};

/// What a check, a replay or an audit has found.
struct report {
  std::uint64_t runs = 0;
  std::uint64_t events = 0;
  /// What a reader must know before any verdict.
  std::vector<std::string> premises;
  std::vector<claim_report> claims;
  /// What was tried, a sentence each.
  std::vector<std::string> coverage;
  /// The same in brief, where it is long.
  std::vector<std::string> brief_coverage;
  std::vector<point_report> points;
  /// Defaults that the scenario left unsaid and a pass rests on, as "path = value".
  std::vector<std::string> assumptions;
  /// Each completes "only while ...".
  std::vector<std::string> conditions;
  std::vector<std::string> warnings;
  /// Of a single run.
  std::string history_hash;
  /// The result is at best inconclusive; a warning says why.
  bool is_inconclusive = false;
  /// What a story puts before the name of its replay file.
  std::string_view replay_command = "outboxlab replay ";

  [[nodiscard]] standing overall() const;

  /// Adds a warning, and takes back every "holds".
  void mark_inconclusive(std::string reason);
};

/// The scenario's claims, expectations and warnings, with nothing found yet.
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

/// The same for a run of the scenario's own plan, which doubts a fault that never fired.
report report_of_run(const scenario& subject, const sim::plan& planned, const sim::outcome& ran);

inline constexpr const char* nothing_committed = "no request ever committed, so nothing was tested";
bool has_committed_nothing(const scenario& subject, const sim::tally& seen);

/// Runs in which no request took effect pass every claim. That is a doubt, unless the file's own script asks for it.
void note_that_nothing_committed(const scenario& subject, report& found);

std::string never_fired(const scenario& subject, std::size_t fault);

/// Warns of each fault that is scripted for a time when the run's last message has had its last event.
void warn_of_idle_faults(const sim::plan& planned, const sim::outcome& ran, report& found);

}  // namespace outboxlab::scenarios
