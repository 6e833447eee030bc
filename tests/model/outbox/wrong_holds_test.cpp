// Designs that break a claim in ways that are easy for a model to overlook.

#include <gmock/gmock.h>

#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

sim::verdict verdict_of_replay(const std::string& text, std::string_view claim) {
  return claim_in(replay(from_text(text)).summary, claim).verdict;
}

TEST(WrongHolds, ARequestThatHasSetNoStateMustStillReachAnOutcome) {
  const std::string system = R"(
      [services.orders]
      service.write = "commit-then-publish"
      start = { emit = "OrderPlaced" }
      [services.billing]
      on = [{ message = "OrderPlaced", set = "charged" }]
      [[outcome]]
      billing = "charged"
      [[request]]
      )";
  EXPECT_EQ(verdict_of_replay(system, "consistent"), sim::verdict::holds);
  EXPECT_EQ(verdict_of_replay(system + "kind = 'rollback'", "consistent"), sim::verdict::holds);
  EXPECT_EQ(verdict_of_replay(system + "[[inject]]\ndo = 'crash'\nat = 'service.after-commit'", "consistent"),
            sim::verdict::violated);
}

TEST(WrongHolds, ARequestThatNeverEndsIsReportedThoughTheSystemListsNoOutcome) {
  // The handler waits so long for "ready" that it is evicted each time, so its message comes again and again.
  const std::string system = R"(
      [services.a]
      unmatched = "retry"
      consumer = { dedupe = "none", max_poll = "20s" }
      start = { set = "waiting", emit = "Asked" }
      on = [{ after = "2m", when = "waiting", set = "ready" },
            { message = "Asked", when = "ready", set = "done" },
            { after = "2m", when = "done", set = "waiting" }]
      [[request]]
      )";
  const scenarios::claim_report found = claim_in(replay(from_text(system)).summary, "consistent");
  EXPECT_EQ(found.verdict, sim::verdict::violated);
  EXPECT_EQ(found.expected, sim::verdict::holds);
}

TEST(WrongHolds, AHalfMessageThatOnlyTheLeaderHasIsLostInAFailover) {
  const std::string design =
      "service.write=half-message half.check=fence faults.kinds=failover database.replica_lag=0s ";
  expect_verdicts(lesson("textbook", design + "broker.acks=leader"), "", "at-least-once");
  EXPECT_THAT(lesson("textbook", design + "broker.dedupe_window=1h").warnings,
              testing::Contains(testing::HasSubstr("broker.dedupe_window has no effect")));
}

TEST(WrongHolds, ABrokerThatLosesTheCopyForARetrySaysSo) {
  const scenarios::replayed run = replay(from_text(R"(
      broker.durability = "async"
      consumer = { retry = "requeue", backoff = ["1s"] }
      request = [{ id = 1 }]
      inject = [{ do = "error", at = "consumer.apply.request" },
                { do = "netsplit", node = "consumer-1", time = "800ms", for = "1s" },
                { do = "crash", node = "broker", time = "1400ms" }])"));
  EXPECT_EQ(count_of(run.ran.events, "record-lost"), 1);
  EXPECT_EQ(claim_in(run.summary, "at-least-once").verdict, sim::verdict::violated);
}

TEST(WrongHolds, AClientsRetryTakesNoIdOfALaterRequest) {
  const scenarios::replayed run = replay(from_text(R"(
      request = [{ id = 1 }, { id = 1001, at = "1s", key = "b" }]
      inject = [{ do = "client-retry", at = "service.after-commit" }])"));
  EXPECT_EQ(count_of(run.ran.events, "applied"), 3);
}

}  // namespace
}  // namespace outboxlab::tests
