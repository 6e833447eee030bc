#include "model/broker/queue_selector.hpp"
#include "tests/support/property.hpp"

namespace outboxlab::tests {
namespace {

using namespace std::chrono_literals;

std::vector<sim::instant> times_of(const sim::history& events, std::string_view name) {
  std::vector<sim::instant> times;
  for (const sim::event& each : events) {
    if (each.kind->fact().name == name) {
      times.push_back(each.time);
    }
  }
  return times;
}

sim::history history_with(const std::string& injections, const std::string& overrides = "") {
  return replay(from_text(lesson("rocketmq-success").from.text + injections, overrides)).ran.events;
}

TEST(RocketMq, TheSelectorMatchesJava) {
  using model::java_hash;
  using model::select_queue;
  EXPECT_EQ(java_hash("order-1"), -1207111310);
  EXPECT_EQ(java_hash("order-1001"), 708180863);
  EXPECT_THAT((std::array{select_queue("order-1", 3), select_queue("order-1", 4), select_queue("order-1", 8)}),
              testing::ElementsAre(2, 2, 6));
  EXPECT_THAT((std::array{select_queue("order-1001", 3), select_queue("order-1001", 4), select_queue("order-1001", 8)}),
              testing::ElementsAre(2, 3, 7));
}

TEST(RocketMq, TheCheckBackCommitsAMessageWhoseVerdictIsLost) {
  const sim::history events = replay(lesson("rocketmq-produce-error")).ran.events;
  EXPECT_THAT(times_of(events, "checked-back"), testing::ElementsAre(30s));
  EXPECT_THAT(times_of(events, "applied"), testing::ElementsAre(testing::Gt(30s)));
}

TEST(RocketMq, SixteenRetriesTakeFourHours45Minutes40SecondsAndEndInAnAlert) {
  const sim::history events = replay(lesson("rocketmq-consume-error")).ran.events;
  const auto failures = times_of(events, "handler-failed");
  ASSERT_EQ(failures.size(), 17);
  EXPECT_EQ(std::chrono::round<std::chrono::seconds>(failures.back() - failures.front()), 4h + 45min + 40s);
  EXPECT_EQ(count_of(events, "dead-lettered"), 1);
  EXPECT_EQ(count_of(events, "letter-recorded"), 1);
  EXPECT_EQ(count_of(events, "alerted"), 1);
}

TEST(RocketMq, WithoutItsHalfMessageTheTransactionNeverRuns) {
  const sim::history events = history_with("[[inject]]\nat = 'service.half.reply'\ndo = 'drop'");
  EXPECT_EQ(count_of(events, "committed") + count_of(events, "rolled-back") + count_of(events, "published"), 0);
  EXPECT_EQ(count_of(events, "half-rolled-back"), 1);
}

TEST(RocketMq, TheProducerAndTheCheckBackCanBothCommit) {
  const sim::history events = history_with("[[inject]]\nat = 'service.verdict.request'\ndo = 'delay'\nfor = '1m'");
  EXPECT_EQ(count_of(events, "published"), 2);
  EXPECT_EQ(count_of(events, "applied"), 1);
}

TEST(RocketMq, TheFenceKeepsALateTransactionFromCommitting) {
  const std::string late = "[[inject]]\nat = 'service.after-half'\ndo = 'pause'\nfor = '2m'";
  EXPECT_EQ(count_of(history_with(late, "half.check=lookup"), "committed"), 1);
  EXPECT_EQ(count_of(history_with(late, "half.check=fence"), "committed"), 0);
}

TEST(RocketMq, AnOrderlyConsumerThatHasLostItsLeaseFinishesOnlyTheMessageInHand) {
  const std::string stall = "[[inject]]\nat = 'consumer.after-receive'\nmessage = 1\ndo = 'pause'\nfor = '5m'";
  const auto history_for = [&](const std::string& trust) {
    return replay(
               from_text(lesson("rocketmq-orderly").from.text + stall, "workload.keys=1 consumer.lease_trust=" + trust))
        .ran.events;
  };
  EXPECT_GT(count_of(history_for("30s"), "let-go"), 0);
  EXPECT_EQ(count_of(history_for("30s"), "skipped"), 0);
  EXPECT_GT(count_of(history_for("0s"), "skipped"), 0);
  EXPECT_EQ(claim_in(check(lesson("rocketmq-orderly", "consumer.dedupe=none"), {.runs = 1000}), "effect-once").verdict,
            sim::verdict::violated);
}

TEST(RocketMq, EachReorderingLessonChangesOneSetting) {
  const model::values orderly = lesson("rocketmq-orderly").values;
  for (const char* name : {"rocketmq-concurrent", "rocketmq-async-send", "rocketmq-no-selector", "rocketmq-resize"}) {
    EXPECT_EQ(std::ranges::count_if(lesson(name).values,
                                    [&](const auto& each) { return orderly.at(each.first) != each.second; }),
              1)
        << name;
  }
}

TEST(Property, FencedHalfMessagesAreNeverPhantomRepeatedOrUnaccounted) {
  const auto designs = any_of_each({{"", "workload.writers=1", "workload.writers=3"},
                                    {"", "workload.per_transaction=2"},
                                    {"", "half.check_after=0s half.check_every=1s", "half.max_checks=1"},
                                    {"consumer.dead_letters=alert", "workload.poison=1 consumer.dead_letters=alert"}});
  const auto result =
      claims_hold(trials("rocketmq-half-message", designs), "no-phantom effect-once accounted-for dead-letters-seen");
  EXPECT_TRUE(result.held) << result.message;
  EXPECT_FALSE(claims_hold(trials("rocketmq-598"), "accounted-for", 20'000).held);
}

TEST(Property, OrderlyConsumptionKeepsKeyOrder) {
  const auto designs = any_of_each(
      {{"", "broker.partitions=1", "broker.partitions=8"}, {"", "consumer.count=3"}, {"", "consumer.prefetch=2"}});
  const auto result = claims_hold(trials("rocketmq-orderly", designs), "at-least-once effect-once key-order");
  EXPECT_TRUE(result.held) << result.message;
  EXPECT_FALSE(claims_hold(trials("rocketmq-concurrent"), "key-order", 20'000).held);
}

}  // namespace
}  // namespace outboxlab::tests
