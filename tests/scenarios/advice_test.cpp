#include "scenarios/analysis/advice.hpp"

#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

std::vector<std::string> remedies_in(const scenarios::advice& found) {
  std::vector<std::string> listed;
  for (const scenarios::remedy& each : found.remedies) {
    std::string& joined = listed.emplace_back();
    for (const scenarios::change& one : each.changes) {
      joined += (joined.empty() ? "" : " ") + one.as_override();
    }
  }
  return listed;
}

TEST(SlowAdvice, OffersSingleChangesForLeasedRelaysThatPassOnOtherSeeds) {
  const auto remedies = remedies_in(advise(lesson("leased-relays"), {.keep = {"relay.count"}}));
  EXPECT_THAT(remedies, testing::UnorderedElementsAre("relay.head_of_key=true", "relay.coordination=row-lock",
                                                      "relay.coordination=leader", "relay.coordination=partition"));
  for (const std::string& each : remedies) {
    const scenarios::scenario fixed = lesson("textbook", "relay.count=2 relay.coordination=lease " + each);
    EXPECT_EQ(check(fixed, {.seed = 77}).overall(), scenarios::standing::as_expected) << each;
  }
}

TEST(Advice, SharesATopicOrAddsARuleForAMessageThatComesEarly) {
  const scenarios::advice found =
      advise(lesson("saga-overtaken", "faults.kinds=pause"), {.keep = {"services.orders"}, .runs = 1000});
  EXPECT_THAT(remedies_in(found),
              testing::IsSupersetOf(
                  {testing::Matcher<std::string>(R"(topics.orders-to-billing=["OrderPlaced", "OrderCancelled"])"),
                   testing::Matcher<std::string>(
                       testing::HasSubstr(R"({ message = "OrderCancelled", when = "none", set = "refunded" })"))}));
  EXPECT_THAT(remedies_in(found), testing::Each(testing::Not(testing::StartsWith("services.orders"))));
}

TEST(SlowAdvice, FixesEveryBrokenSagaLesson) {
  for (const char* each : {"saga-overtaken", "saga-late-reply", "saga-early-reply", "saga-compensated-twice",
                           "saga-timeout-refused", "saga-refund-overtakes", "chain-dual-write"}) {
    const scenarios::advice found = advise(lesson(each));
    EXPECT_TRUE(!found.broken.empty() && found.fixes_all()) << each;
  }
}

TEST(Advice, CombinesChangesWhenNoOneIsEnough) {
  const scenarios::scenario twice_broken = lesson("textbook", "consumer.dedupe=none relay.mark=after-send");
  EXPECT_THAT(remedies_in(advise(twice_broken, {.runs = 2000})),
              testing::ElementsAre("relay.mark=after-confirm consumer.dedupe=inbox"));
}

TEST(Advice, SaysWhenNothingHelpsOrNothingIsBroken) {
  const scenarios::advice kept = advise(lesson("no-inbox"), {.keep = {"consumer", "relay"}, .runs = 500});
  EXPECT_THAT(kept.broken, testing::Contains("effect-once"));
  EXPECT_THAT(kept.remedies, testing::IsEmpty());
  EXPECT_THAT(advise(lesson("textbook"), {.runs = 500}).broken, testing::IsEmpty());
}

const std::string orders =
    "relay.count=3 relay.coordination=skip-locked broker.like=kafka consumer.retry=requeue consumer.max_attempts=4 "
    "consumer.dead_letters=alert ";

TEST(SlowAdvice, KeepsTheDeadLettersAndSaysWhatStaysBroken) {
  const scenarios::advice found =
      advise(lesson("textbook", orders), {.keep = {"broker", "database", "service"}, .runs = 1500});
  EXPECT_THAT(remedies_in(found), testing::Contains("relay.coordination=partition consumer.retry=in-place"));
  EXPECT_THAT(found.remedies.front().gives_up, testing::IsEmpty());
  EXPECT_THAT(found.remedies.front().still_broken, testing::Contains("at-least-once"));
  EXPECT_TRUE(found.remedies.front().only_for_set_aside);
  EXPECT_THAT(found.remedies.back().gives_up, testing::Contains(testing::StartsWith("dead letters")));
  EXPECT_THAT(found.remedies.back().still_broken, testing::IsEmpty());
}

TEST(Advice, OffersTheBestPartialRemedyWhereNothingFixesAll) {
  const scenarios::advice found =
      advise(lesson("textbook", "consumer.dedupe=none consumer.max_attempts=3 workload.poison=1"),
             {.keep = {"broker", "relay"}, .runs = 500});
  EXPECT_FALSE(found.fixes_all());
  EXPECT_THAT(remedies_in(found),
              testing::ElementsAre("consumer.dedupe=inbox", "consumer.dedupe=inbox consumer.exhausted=block-key"));
}

TEST(Advice, SaysWhenARemedyMeansAnotherBroker) {
  const scenarios::advice found = advise(lesson("textbook", "broker.like=rabbitmq consumer.max_attempts=0"),
                                         {.keep = {"consumer", "relay"}, .runs = 1500});
  ASSERT_THAT(remedies_in(found), testing::Contains("broker.key_groups=true"));
  for (const scenarios::remedy& each : found.remedies) {
    EXPECT_THAT(each.gives_up, testing::Contains(testing::EndsWith("this means another broker")));
  }
}

TEST(Advice, NeverTouchesWorkloadFaultsOrCosts) {
  for (const model::setting& each : lesson("textbook").family->settings) {
    const bool given = each.table() == "workload" || each.table() == "faults" || each.table() == "costs";
    EXPECT_TRUE(!given || each.remedies.empty()) << each.path;
  }
}

TEST(EveryCause, TellsTheWaysToADuplicateApartAndGivesEvidence) {
  const scenarios::scenario subject = lesson("no-inbox");
  const scenarios::report found = check(subject, {.runs = runs_for_effort(3000), .every_cause = true});
  std::map<std::string, std::vector<std::string>> evidence;
  for (const sim::counterexample& each : claim_in(found, "effect-once").counterexamples) {
    EXPECT_TRUE(evidence.emplace(each.cause, each.ran.evidence[claim_index(subject, "effect-once")]).second);
  }
  EXPECT_THAT(evidence["repeated, relay crash"], testing::Contains("broker copies: 2"));
  EXPECT_THAT(evidence["repeated, consumer crash"], testing::Contains("broker copies: 1"));
}

}  // namespace
}  // namespace outboxlab::tests
