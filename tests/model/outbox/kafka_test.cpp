#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

const std::string delivered_once = "at-least-once no-phantom effect-once";

TEST(Kafka, AutoCommitIsSafeOnlyInThePollOfTheThreadThatDoesTheWork) {
  expect_verdicts(lesson("kafka-auto-commit", "consumer.threads=1"), delivered_once);
  expect_verdicts(lesson("kafka-auto-commit", "consumer.ack=after-commit"), delivered_once);
  expect_verdicts(lesson("kafka-auto-commit", "consumer.threads=1 consumer.auto_commit_in=background"), "effect-once",
                  "at-least-once");
}

TEST(Kafka, ALongHandlerIsSafeWithOneRecordForEachPollOrWithAnInbox) {
  expect_verdicts(lesson("kafka-slow-handler", "consumer.prefetch=1"), delivered_once);
  expect_verdicts(lesson("kafka-slow-handler", "consumer.max_poll=0s"), delivered_once);
  expect_verdicts(lesson("kafka-slow-handler", "consumer.dedupe=inbox"), delivered_once);
}

TEST(Kafka, AnAbortedBatchIsSeenOnlyByAConsumerThatReadsUncommitted) {
  const std::string lost_commit = "[[request]]\n[[inject]]\nat = 'relay.commit-transaction.request'\ndo = 'drop'\n";
  const auto effects = [&](const std::string& isolation) {
    const std::string design =
        "broker.transactions=true broker.transaction_timeout=1s consumer.dedupe=none consumer.isolation=";
    return count_of(replay(from_text(lost_commit, design + isolation)).ran.events, "applied");
  };
  EXPECT_EQ(effects("read-committed"), 1);
  EXPECT_EQ(effects("read-uncommitted"), 2);
}

TEST(Kafka, TransactionsFenceAFormerLeader) {
  const std::string pause = "[[request]]\n[[inject]]\nat = 'relay.after-fetch'\ndo = 'pause'\nfor = '30s'\n";
  const std::string leaders = "relay.count=2 relay.coordination=leader";
  EXPECT_EQ(count_of(replay(from_text(pause, leaders)).ran.events, "published"), 2);

  const sim::history fenced = replay(from_text(pause, leaders + " broker.transactions=true")).ran.events;
  EXPECT_EQ(count_of(fenced, "published"), 1);
  EXPECT_EQ(count_of(fenced, "fenced"), 1);
}

TEST(Kafka, TransactionsWithAnInboxKeepEveryDefaultClaim) {
  expect_verdicts(lesson("kafka-transactions", "consumer.dedupe=inbox"), delivered_once + " key-order");
}

TEST(Kafka, AcksFromAllReplicasSurviveAFailover) {
  expect_verdicts(lesson("kafka-acks-leader", "broker.acks=all"), delivered_once);
}

TEST(Kafka, ThePresetsOfTheDrilledLibrariesPredictTheirReordering) {
  expect_verdicts(lesson("textbook", "like=watermill"), delivered_once, "key-order");
  expect_verdicts(lesson("textbook", "like=spring-modulith"), delivered_once, "key-order");
}

}  // namespace
}  // namespace outboxlab::tests
