// The model of database failover. tests/live/postgres_facts_test.cpp shows the same behaviour on real PostgreSQL.

#include <gmock/gmock.h>

#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

/// A script: the relay reads m1, and a failover then loses m1. m2 commits on the standby before the relay is back.
constexpr const char* one_lost_and_one_after = R"(
[[request]]
[[request]]
at = "1500ms"
[[inject]]
do = "failover"
time = "300ms"
for = "1s"
)";

std::vector<std::string_view> broken_claims(const std::string& design) {
  std::vector<std::string_view> broken;
  for (const scenarios::claim_report& each : replay(from_text(one_lost_and_one_after, design)).summary.claims) {
    if (each.expected && each.verdict != sim::verdict::holds) {
      broken.push_back(each.claim.name);
    }
  }
  return broken;
}

TEST(Failover, LosesCommitsThatARelayHasPublishedUnlessTheStandbyIsSynchronous) {
  EXPECT_THAT(broken_claims(""), testing::ElementsAre("no-phantom"));
  EXPECT_THAT(broken_claims("database.replica_lag=0s"), testing::IsEmpty());
}

TEST(Failover, TakesTheSlotFromALogReaderThatHasSeenTheLostCommits) {
  EXPECT_THAT(broken_claims("relay.source=log"), testing::ElementsAre("at-least-once", "no-phantom"));
  EXPECT_THAT(broken_claims("relay.source=log database.replica_lag=0s"), testing::ElementsAre("at-least-once"));
  EXPECT_THAT(broken_claims("relay.source=log database.failover_slots=true"), testing::IsEmpty());
}

TEST(Failover, IssuesLostIdsAgainSoThatALateMarkHitsAnotherRow) {
  const std::string pause = "[[inject]]\nat = 'relay.after-publish'\ndo = 'pause'\nfor = '2s'\n";
  const scenarios::report found = replay(from_text(one_lost_and_one_after + pause)).summary;
  EXPECT_EQ(claim_in(found, "at-least-once").verdict, sim::verdict::violated);
}

TEST(Failover, IsSearchedOnlyWhenNamed) {
  EXPECT_EQ(claim_in(check_with_effort(lesson("textbook"), 1, {}), "no-phantom").verdict, sim::verdict::holds);
  const scenarios::scenario named = lesson("textbook", "faults.kinds=failover");
  EXPECT_EQ(claim_in(check_with_effort(named, 1, {"no-phantom"}), "no-phantom").verdict, sim::verdict::violated);
}

}  // namespace
}  // namespace outboxlab::tests
