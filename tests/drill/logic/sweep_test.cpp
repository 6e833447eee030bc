// Tests of the sweep on fake programs. They need no server.

#include <thread>

#include "drill/config/claims.hpp"
#include "drill/faults/points.hpp"
#include "drill/report/drill_report.hpp"
#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

using namespace drill;
using scenarios::standing;
using testing::Contains;
using testing::HasSubstr;

constexpr sim::event_kind lost{"lost", "{message} is lost"};

/// A program that makes two calls for each request.
class pretended_program final : public plan_runner {
 public:
  /// `bug` is the point at which a crash loses the message. `immune` is a point at which no fault takes effect.
  std::string bug;
  std::string immune;
  /// The point at which a fault makes the run itself fail.
  std::string fatal;
  /// Whether a run with a fault lasts until it is stopped.
  bool hangs = false;
  /// A run with a crash is inconclusive if at least this many other runs are under way.
  int starves_beside = std::numeric_limits<int>::max();
  /// The servers in which a run changes something.
  std::set<sim::node_id> changes;

  run_result rehearse(const sim::plan& planned) override { return try_plan(planned, run_purpose::rehearsal); }
  void stop() override {
    is_stopped_ = true;
    is_stopped_.notify_all();
  }
  [[nodiscard]] std::size_t workers() const override { return 2; }
  [[nodiscard]] const sim::outline& system() const override { return outline_; }

  [[nodiscard]] run_result try_plan(const sim::plan& planned, run_purpose /*purpose*/) const override {
    if (hangs && !planned.faults.empty()) {
      is_stopped_.wait(false);
    }
    if (is_stopped_) {
      throw stopped();
    }
    run_result result{{.events = {{&sim::events::end}},
                       .claims = std::vector<sim::judgement>(outline_.claims.size()),
                       .ended = true}};
    result.changed_servers = changes;
    for (const sim::request& work : planned.requests) {
      for (const char* name : {"INSERT", "COMMIT"}) {
        result.ran.sites.push_back({&point_at("app", side::client, name), work.id});
        result.facts.push_back({.is_request = true, .message = work.id});
      }
    }
    for (const sim::fault& each : planned.faults) {
      if (on_wire(each.at).call == fatal) {
        throw std::runtime_error("the server has gone");
      }
      result.misses.emplace_back(on_wire(each.at).call == immune ? never_fired : "");
      if (on_wire(each.at).call == bug && each.kind->name == "crash") {
        result.ran.claims.front() = sim::judgement::broken({&lost, each.message});
      }
      if (each.kind->name == "crash" && count_other_runs() >= starves_beside) {
        result.ran.remarks.push_back({sim::remark::level::inconclusive, "app has starved"});
      }
    }
    return result;
  }

 private:
  /// Takes a moment, so that parallel runs overlap.
  int count_other_runs() const {
    const int at_start = under_way_++;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return std::max(at_start, --under_way_);
  }

  mutable std::atomic<int> under_way_ = 0;
  std::atomic<bool> is_stopped_ = false;
  sim::outline outline_{.nodes = {"app-1"}, .claims = drill_claims()};
};

class Sweep : public Program {
 protected:
  scenarios::report swept(std::optional<std::uint64_t> runs = {}, const std::vector<std::string>& overrides = {}) {
    write("drill.toml",
          "programs.app.run = 'true'\nsend = { publish = 'q', body = '{token}' }\nobserve.applied = 't'\n"
          "faults.kinds = ['cut', 'crash']\n" +
              tables);
    const drill_file file = read_drill_file(folder() / "drill.toml", overrides);
    options.runs = runs;
    options.required.clear();
    std::ranges::transform(blank_report(file).claims, std::back_inserter(options.required),
                           &scenarios::claim_report::expected);
    return report_on(file, sweep(file, program, options));
  }

  sweep_options options{.go_on = [](const auto& /*progress*/) { return true; },
                        .on_finding = [](const auto&... /*finding*/) {}};
  /// More lines for the drill file.
  std::string tables;
  pretended_program program;
};

TEST_F(Sweep, PassesOnceEveryFaultHasTakenEffectAtEveryPoint) {
  const scenarios::report found = swept();
  EXPECT_EQ(found.overall(), standing::as_expected);
  EXPECT_THAT(found.coverage, Contains(HasSubstr("all of their 8 single faults")));
  ASSERT_EQ(found.points.size(), 2);
  EXPECT_THAT(found.points[1].faults, testing::ElementsAre("crash", "cut"));
}

TEST_F(Sweep, ShrinksAFindingToOneRequestAndRepeatsIt) {
  program.bug = "COMMIT";
  const scenarios::report found = swept();
  EXPECT_EQ(found.overall(), standing::differs);
  const sim::counterexample& finding = found.claims.front().counterexamples.at(0);
  EXPECT_EQ(finding.planned.requests.size(), 1);
  EXPECT_EQ(finding.planned.faults.at(0).message, sim::message_id{1});
  EXPECT_EQ(finding.repeats.value().reproduced, 5);
}

TEST_F(Sweep, NeitherShrinksNorFailsOnAnIgnoredClaim) {
  program.bug = "COMMIT";
  const scenarios::report found = swept({}, {"expect.at-least-once=ignore"});
  EXPECT_EQ(found.overall(), standing::as_expected);
  EXPECT_THAT(found.claims.front().counterexamples, testing::IsEmpty());
}

TEST_F(Sweep, ReportsTheErrorThatHasStoppedIt) {
  program.fatal = "COMMIT";
  EXPECT_THAT([this] { swept(); }, testing::ThrowsMessage<std::runtime_error>("the server has gone"));
}

TEST_F(Sweep, IsInconclusiveIfAFaultNeverTakesEffect) {
  program.immune = "INSERT";
  const scenarios::report found = swept();
  EXPECT_EQ(found.overall(), standing::inconclusive);
  EXPECT_THAT(found.warnings, Contains("with crash of app before INSERT for m1: the fault never fired"));
}

TEST_F(Sweep, RepeatsARunAloneIfItsOwnRunsHaveSlowedItDown) {
  program.starves_beside = 1;
  EXPECT_EQ(swept({}, {"faults.kinds=crash"}).overall(), standing::as_expected);
}

TEST_F(Sweep, IsInconclusiveIfARunIsSlowedDownEvenAlone) {
  program.starves_beside = 0;
  const scenarios::report found = swept();
  EXPECT_EQ(found.overall(), standing::inconclusive);
  EXPECT_THAT(found.warnings, Contains("with crash of app before INSERT for m1: app has starved"));
}

TEST_F(Sweep, IsInconclusiveIfADatabaseHasChangedWhereNoFaultReachedIt) {
  EXPECT_EQ(swept({}, {"programs.app.port=8080"}).overall(), standing::as_expected);
  // The nodes are the program, `setup`, and then the servers.
  program.changes = {sim::node_id{2}};
  EXPECT_THAT(swept({}, {"programs.app.port=8080"}).warnings,
              Contains(HasSubstr("database is used by the workload, but has met no fault")));
}

TEST_F(Sweep, IsInconclusiveIfItIsCutShortAndGoesOnToPairsIfItHasRunsLeft) {
  const scenarios::report cut_short = swept(8);
  EXPECT_EQ(cut_short.overall(), standing::inconclusive);
  EXPECT_THAT(cut_short.warnings, Contains(HasSubstr("5 single faults still untried")));
  EXPECT_THAT(swept(20).coverage, Contains(HasSubstr("single faults and 7 pairs")));
}

TEST_F(Sweep, PassesOnAnAcceptedCauseAndFailsOnAnother) {
  program.bug = "COMMIT";
  const std::string cause = swept().claims.front().new_causes.at(0);
  tables = scenarios::acceptance_text("at-least-once", cause, "known");
  const scenarios::report accepted = swept();
  EXPECT_EQ(accepted.overall(), standing::as_expected);
  EXPECT_THAT(accepted.claims.front().counterexamples, testing::IsEmpty());
  EXPECT_THAT(accepted.warnings, testing::IsEmpty());

  tables = scenarios::acceptance_text("at-least-once", "lost, app pause", "known");
  const scenarios::report other = swept();
  EXPECT_EQ(other.overall(), standing::differs);
  EXPECT_THAT(other.warnings, Contains(HasSubstr("no longer matches")));
}

TEST_F(Sweep, EndsAtASavedFindingThatStillFails) {
  program.bug = "COMMIT";
  options.saved = {swept().claims.front().counterexamples.at(0).planned};
  const scenarios::report again = swept();
  EXPECT_EQ(again.overall(), standing::differs);
  EXPECT_EQ(again.runs, 2);
  // The file no longer asks for the saved finding's kind of fault.
  EXPECT_EQ(swept({}, {"faults.kinds=cut"}).overall(), standing::as_expected);

  program.bug = "";
  const scenarios::report fixed = swept();
  EXPECT_EQ(fixed.overall(), standing::as_expected);
  EXPECT_THAT(fixed.coverage, Contains(HasSubstr("all of their 8 single faults")));
}

TEST_F(Sweep, GivesEachFaultToExactlyOnePart) {
  std::multiset<std::string> tried;
  for (options.part = {1, 3}; options.part.number <= 3; ++options.part.number) {
    for (const scenarios::point_report& point : swept().points) {
      std::ranges::for_each(point.faults,
                            [&](std::string_view kind) { tried.insert(std::string(kind) + " " + point.place); });
    }
  }
  EXPECT_THAT(tried, testing::ElementsAre("crash before COMMIT", "crash before INSERT", "cut before COMMIT",
                                          "cut before INSERT"));
}

TEST_F(Sweep, InjectsNothingIntoASparedProgram) {
  program.bug = "COMMIT";
  EXPECT_THAT(swept({}, {"faults.spare=app"}).warnings, Contains(HasSubstr("no fault was injected")));
}

TEST_F(Sweep, IsInconclusiveIfItsDeadlineStopsARun) {
  program.hangs = true;
  options.deadline = std::chrono::steady_clock::now();
  const scenarios::report found = swept();
  EXPECT_EQ(found.overall(), standing::inconclusive);
  EXPECT_THAT(found.warnings, Contains(HasSubstr("--time")));
}

}  // namespace
}  // namespace outboxlab::tests
