// Tests with scripted faults, one for each path of recovery.

#include <fmt/format.h>

#include <set>

#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

using namespace std::chrono_literals;

std::string crash_at(std::string_view point, std::string_view length) {
  return fmt::format("[[inject]]\nat = '{}'\ndo = 'crash'\nfor = '{}'\n", point, length);
}

std::string crash_of(std::string_view node, std::string_view time, std::string_view length) {
  return fmt::format("[[inject]]\nnode = '{}'\ntime = '{}'\ndo = 'crash'\nfor = '{}'\n", node, time, length);
}

sim::history history_of(const std::string& family, const std::string& faults, const std::string& overrides = "") {
  const scenarios::replayed once =
      replay(from_text(fmt::format("family = '{}'\n{}", family, faults), "workload.messages=1 " + overrides));
  EXPECT_FALSE(once.summary.is_inconclusive);
  return once.ran.events;
}

std::vector<sim::instant> times_of_fact(const sim::history& events, std::string_view fact) {
  std::vector<sim::instant> times;
  for (const sim::event& each : events) {
    if (each.kind->fact().name == fact) {
      times.push_back(each.time);
    }
  }
  return times;
}

auto three_times(const testing::Matcher<sim::instant>& each) { return testing::ElementsAre(each, each, each); }

TEST(TwoPhase, PresumesAbortOnceACoordinatorWithNoRecordIsBack) {
  const sim::history events = history_of("2pc", crash_at("coordinator.after-votes", "1m"));
  EXPECT_THAT(times_of_fact(events, "discarded"), three_times(testing::Gt(1min)));
}

TEST(TwoPhase, SendsALoggedCommitAgainAfterARestart) {
  const sim::history events = history_of("2pc", crash_at("coordinator.after-decision", "1m"));
  EXPECT_THAT(times_of_fact(events, "applied"), three_times(testing::Gt(1min)));
}

TEST(ThreePhase, AbortsWithoutTheCoordinatorWhenAllAreUncertain) {
  const sim::history events = history_of("3pc", crash_at("coordinator.after-votes", "1m"));
  EXPECT_THAT(times_of_fact(events, "discarded"), three_times(testing::Lt(5s)));
}

TEST(ThreePhase, PreCommitsTheRestAndCommitsWhenOneHasPreCommitted) {
  const sim::history events = history_of("3pc", crash_at("precommit.between-sends", "1m"));
  const std::vector<sim::instant> precommits = times_of_fact(events, "precommitted");
  ASSERT_EQ(precommits.size(), 3);
  EXPECT_THAT(times_of_fact(events, "applied"),
              three_times(testing::AllOf(testing::Gt(precommits.back()), testing::Lt(5s))));
}

TEST(ThreePhase, WaitsForEverybodyAfterATotalFailure) {
  const sim::history events =
      history_of("3pc", crash_at("precommit.between-sends", "10s") + crash_of("participant-1", "1s", "1s") +
                            crash_of("participant-2", "1s", "1s") + crash_of("participant-3", "1s", "1m"));
  EXPECT_THAT(times_of_fact(events, "applied"), three_times(testing::Gt(1min)));
}

TEST(ThreePhase, CountsAPreCommitThatIsStillBeingWritten) {
  const sim::history events = history_of("3pc", crash_at("precommit.between-sends", "5ms"), "costs.commit=1500ms");
  EXPECT_EQ(count_of(events, "applied"), 3);
}

TEST(ThreePhase, IsSplitByARunOfLateMessagesAlone) {
  std::string late;
  for (const auto& [point, nth] :
       {std::pair("precommit", 1), {"commit", 1}, {"commit", 2}, {"inquiry", 1}, {"state", 1}}) {
    late += fmt::format("[[inject]]\nat = '{}.request'\nnode = 'participant-1'\nnth = {}\ndo = 'delay'\nfor = '1m'\n",
                        point, nth);
  }
  const sim::history events = history_of("3pc", late, "commit.participants=2");
  EXPECT_EQ(count_of(events, "applied"), 1);
  EXPECT_EQ(count_of(events, "discarded"), 1);
}

TEST(Xa, APreparedBranchKeepsItsLockThroughACrash) {
  const std::string faults =
      "[[inject]]\nat = 'xa.commit.request'\ndo = 'drop'\n" + crash_of("participant-1", "10ms", "10ms");
  const sim::history events = history_of("xa", faults, "workload.messages=2 workload.keys=1");
  const std::vector<sim::instant> waits = times_of_fact(events, "waits");
  EXPECT_THAT(waits, testing::ElementsAre(testing::Gt(times_of_fact(events, "restarted").at(0))));
}

TEST(Xa, TheScanRollsBackWhatHasNoLoggedCommit) {
  const sim::history events = history_of("xa", crash_at("coordinator.after-votes", "1m"));
  EXPECT_EQ(count_of(events, "found"), 3);
  EXPECT_THAT(times_of_fact(events, "discarded"), three_times(testing::Gt(1min)));
}

TEST(Xa, ReportsAHeuristicOutcomeOnlyIfItDiffersFromTheDecision) {
  const auto reports = [](std::string_view point, const std::string& heuristic) {
    return count_of(history_of("xa", crash_at(point, "5m"), "xa.heuristic=" + heuristic), "reported-heuristic");
  };
  EXPECT_EQ(reports("coordinator.after-decision", "rollback"), 3);
  EXPECT_EQ(reports("coordinator.after-decision", "commit"), 0);
  EXPECT_EQ(reports("coordinator.after-votes", "commit"), 3);
  EXPECT_EQ(reports("coordinator.after-votes", "rollback"), 0);
}

TEST(Tcc, WithoutTheBarrierEachAnomalyIsFound) {
  const scenarios::report found = check(lesson("tcc-no-barrier"), {.every_cause = true});
  std::set<std::string> causes;
  for (const sim::counterexample& each : claim_in(found, "atomic").counterexamples) {
    causes.insert(split(each.cause, ',').front());
  }
  EXPECT_THAT(causes, testing::IsSupersetOf({"empty-cancel", "repeated-cancel"}));
  EXPECT_EQ(claim_in(found, "effect-once").verdict, sim::verdict::violated);

  const auto tried_after_cancel = [](const sim::counterexample& each) {
    const auto tries = times_of_fact(each.ran.events, "prepared");
    const auto cancels = times_of_fact(each.ran.events, "rolled-back");
    return !tries.empty() && !cancels.empty() && tries.back() > cancels.front();
  };
  EXPECT_TRUE(std::ranges::any_of(claim_in(found, "terminates").counterexamples, tried_after_cancel));
}

TEST(Tcc, SellsNoMoreThanItsStock) {
  const sim::history events = history_of("tcc", "", "workload.messages=5 workload.keys=1 tcc.stock=2");
  EXPECT_EQ(count_of(events, "committed"), 2);
  EXPECT_EQ(count_of(events, "rolled-back"), 3);
}

TEST(Notify, ReconciliationBringsWhatTheScheduleGaveUpOn) {
  const std::string outage = crash_of("receiver", "0s", "5m");
  EXPECT_EQ(count_of(history_of("notify", outage), "applied"), 0);
  EXPECT_THAT(times_of_fact(history_of("notify", outage, "notify.reconcile=true"), "applied"),
              testing::ElementsAre(testing::Gt(5min)));
}

TEST(RedisClient, IsRefusedAcrossSlotsWithNothingApplied) {
  const sim::history events = replay(lesson("redis-cross-slot", "workload.messages=3")).ran.events;
  EXPECT_EQ(count_of(events, "cross-slot"), 1);
  EXPECT_EQ(count_of(events, "moved"), 2);
  EXPECT_EQ(count_of(events, "exec-abort"), 2);
  EXPECT_EQ(count_of(events, "rolled-back"), 3);
  EXPECT_EQ(count_of(events, "applied"), 0);
}

TEST(RedisClient, WaitsOutAMigrationAndFollowsTheSlot) {
  const sim::history events =
      history_of("redis-cluster", "[[inject]]\nat = 'client.before-exec'\ndo = 'migrate'\nfor = '1m'\n");
  EXPECT_EQ(count_of(events, "moved"), 1);
  EXPECT_THAT(times_of_fact(events, "applied"), testing::ElementsAre(testing::Gt(1min), testing::Gt(1min)));
}

}  // namespace
}  // namespace outboxlab::tests
