#include <gmock/gmock.h>

#include "tests/support/effort.hpp"
#include "tests/support/property.hpp"

namespace outboxlab::tests {
namespace {

using scenarios::breaking_condition;
using testing::HasSubstr;
using testing::IsEmpty;

scenarios::report beyond(const scenarios::scenario& subject, bool strict = false) {
  return check(subject, {.runs = runs_for_effort(4000), .beyond = true, .strict = strict});
}

/// Returns the claim's "breaks if" texts by cause, and checks that each finding replays.
std::map<std::string, std::string> breaks_if(const scenarios::report& found, std::string_view claim) {
  std::map<std::string, std::string> texts;
  for (const breaking_condition& each : claim_in(found, claim).breaks_if) {
    texts[each.cause] = each.text;
    const scenarios::report again = replay(from_text(each.replay_text)).summary;
    EXPECT_EQ(claim_in(again, claim).verdict, sim::verdict::violated) << each.replay_text;
    EXPECT_EQ(again.history_hash, hash_of(each.found.ran.events));
  }
  return texts;
}

TEST(Beyond, TheTextbookHoldsButBreaksByBadMessagesAndByTheKindsLeftOut) {
  const scenarios::report found = beyond(lesson("textbook"));
  EXPECT_EQ(found.overall(), scenarios::standing::as_expected);
  auto lost = breaks_if(found, "at-least-once");
  EXPECT_EQ(lost["poison"], "a handler always fails: m2 waits behind m1 for ever");
  EXPECT_THAT(lost["unpublishable"],
              testing::MatchesRegex("a message cannot be published: m. waits behind m. for ever"));
  EXPECT_THAT(breaks_if(found, "no-phantom")["failover"], HasSubstr("the database fails over"));
  EXPECT_THAT(breaks_if(found, "key-order")["resize"], HasSubstr("gains a partition"));
  EXPECT_THAT(breaks_if(found, "effect-once"), IsEmpty());
  EXPECT_THAT(found.conditions, IsEmpty());
}

TEST(Beyond, ABadMessageThatHarmsOnlyItselfIsNotReported) {
  const auto lost = breaks_if(beyond(lesson("textbook", "consumer.max_attempts=3 relay.max_attempts=3 faults.max=0")),
                              "at-least-once");
  EXPECT_FALSE(lost.contains("poison"));
  EXPECT_FALSE(lost.contains("unpublishable"));
  EXPECT_TRUE(lost.contains("crash"));
}

TEST(Beyond, ALongHandlerOutlastsTheRedeliveryTimer) {
  const std::string design =
      "broker.kind=queue broker.redeliver_after=15m broker.requeue_on_close=false consumer.session=15m "
      "consumer.prefetch=1 consumer.dedupe=none faults.kinds=[]";
  EXPECT_THAT(breaks_if(beyond(lesson("textbook", design)), "effect-once")["slow-handler"],
              HasSubstr("a handler takes over 15 min:"));
}

TEST(Beyond, ALongOutageUsesUpARetryBudgetAndTheLineGivesTheThreshold) {
  EXPECT_THAT(breaks_if(beyond(lesson("textbook", "like=cap")), "at-least-once")["long-fault"],
              testing::ContainsRegex("for over 5[3-7] min.*parked"));
  EXPECT_THAT(breaks_if(beyond(lesson("textbook", "like=gruelbox faults.longest=1m faults.max=1")),
                        "at-least-once")["long-fault"],
              testing::ContainsRegex("for over (8|9|10|11) min.*parked"));
}

TEST(Beyond, AThresholdIsTheLeastThatBreaksTheClaimThoughLongerFaultsMayNot) {
  const std::string design =
      "service.fast_path=true relay.runs_in=service cleanup.deletes=all cleanup.outbox_retention=30m";
  EXPECT_THAT(breaks_if(beyond(lesson("textbook", design)), "at-least-once")["long-fault"],
              testing::ContainsRegex("for over 3[01] min"));
}

TEST(Beyond, OnRandomDesignsNoSingleFaultWellBelowAThresholdBreaksTheClaim) {
  const rc::Gen<std::string> designs =
      any_of_each({{"", "service.fast_path=true relay.runs_in=service", "relay.count=2 relay.coordination=leader",
                    "relay.source=log"},
                   {"cleanup.deletes=all cleanup.outbox_retention=30m",
                    "cleanup.deletes=all cleanup.outbox_retention=5h", "cleanup.inbox_retention=40m",
                    "relay.max_attempts=20 relay.backoff=2m", "consumer.max_attempts=9 consumer.backoff=7m"},
                   {"", "broker.kind=queue", "consumer.count=1"}});
  int thresholds = 0;
  const property_result result = for_seeded(effort(4, 40), [&] {
    const std::string design = *designs + " faults.max=1 faults.kinds=crash,pause,netsplit";
    for (const scenarios::claim_report& claim : beyond(lesson("textbook", design)).claims) {
      const auto found = std::ranges::find(claim.breaks_if, "long-fault", &breaking_condition::cause);
      if (found != claim.breaks_if.end()) {
        ++thresholds;
        const sim::duration threshold = std::ranges::max(found->found.planned.faults, {}, &sim::fault::length).length;
        const std::string below =
            " faults.longest=" + sim::exact_text(std::chrono::floor<std::chrono::seconds>(threshold * 9 / 10));
        const scenarios::report within = check(lesson("textbook", design + below), {.runs = 2000});
        RC_ASSERT(name_of(claim_in(within, claim.claim.name).verdict) == "holds");
      }
    }
  });
  EXPECT_TRUE(result.held) << result.message;
  EXPECT_GT(thresholds, 0);
}

TEST(Beyond, ABacklogStarvesRelaysThatTakeRowsFromEachOther) {
  EXPECT_THAT(breaks_if(beyond(lesson("langwatch-7037", "workload.messages=12")), "at-least-once")["backlog"],
              HasSubstr("is stuck"));
}

TEST(Beyond, AFindingWithinTheBoundsChangesTheVerdict) {
  // The first run of a search has no fault, so only the extra steps of `beyond` can find the duplicate.
  const scenarios::report found = check(lesson("textbook", "consumer.dedupe=none"), {.runs = 1, .beyond = true});
  EXPECT_EQ(claim_in(found, "effect-once").verdict, sim::verdict::violated);
  EXPECT_THAT(claim_in(found, "effect-once").breaks_if, IsEmpty());
}

TEST(Beyond, CountsAgainstAScenarioOnlyIfStrict) {
  EXPECT_EQ(beyond(lesson("textbook"), true).overall(), scenarios::standing::differs);
  const scenarios::report sound = beyond(lesson("2pc"), true);
  EXPECT_EQ(sound.overall(), scenarios::standing::as_expected);
  EXPECT_THAT(sound.coverage, testing::Contains(HasSubstr("beyond those bounds")));
}

TEST(Beyond, WithoutItTheBoundsAreListedAsConditions) {
  EXPECT_THAT(check(lesson("textbook"), {.runs = 100}).conditions, testing::Contains(HasSubstr("failover")));
}

TEST(Beyond, ABacklogTooLargeToTryIsListedAsACondition) {
  EXPECT_THAT(check(lesson("textbook", "relay.batch=300"), {.runs = 100, .beyond = true}).conditions,
              testing::Contains("no backlog fills two batches of 300"));
}

}  // namespace
}  // namespace outboxlab::tests
