// Runs in which the model must not report a violation, as a real system would have none.

#include <gmock/gmock.h>

#include "sim/run/idle_check.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

std::string inject(std::string_view point, std::string_view fault, std::string_view length) {
  return fmt::format("[[inject]]\nat = '{}'\ndo = '{}'\nfor = '{}'\n", point, fault, length);
}

TEST(FalseAlarm, NothingIsStuckWhileDelaysThatAddUpStillRun) {
  const std::string delay = inject("consumer.apply.request", "delay", "6m20s");
  const scenarios::report found = replay(from_text("[[request]]\n" + delay + delay, "consumer.lease_trust=3s")).summary;
  EXPECT_EQ(found.overall(), scenarios::standing::as_expected);
}

TEST(FalseAlarm, AStrayCopyOfACallDoesNotHoldBackTheRequeueAfterACrash) {
  const std::string requests = "[[request]]\n[[request]]\n[[request]]\nat = '250ms'\n";
  const std::string faults = inject("consumer.ack.request", "duplicate", "250ms") +
                             inject("consumer.before-commit", "crash", "100ms") + "message = 2\n";
  const scenarios::report found = replay(from_text(requests + faults, "broker.kind=queue consumer.count=1")).summary;
  EXPECT_EQ(found.overall(), scenarios::standing::as_expected);
}

TEST(FalseAlarm, ARowStampedAfterClockJumpsThatAddUpIsNotStuck) {
  // `lease_trust` keeps the consumers awake. If all actors slept, the run would skip to the row's time without a check.
  const std::string jump = "[[inject]]\ndo = 'clock-skew'\nnode = 'database'\ntime = '1s'\nfor = '10m'\n";
  const scenarios::replayed run = replay(
      from_text("[[request]]\nat = '10m500ms'\n" + jump + jump + jump, "relay.min_age=1s consumer.lease_trust=1s"));
  EXPECT_EQ(count_of(run.ran.events, "applied"), 1);
}

TEST(FalseAlarm, OneChannelKeepsItsOrderUnderDelays) {
  // Turn off the limit on deliveries, which could drop a message while its delayed commit is still on its way.
  const std::string design =
      "broker.like=rabbitmq consumer.count=1 relay.in_flight=100 faults.kinds=delay consumer.max_attempts=0";
  EXPECT_EQ(claim_in(check_with_effort(lesson("textbook", design), 1, {}), "key-order").verdict, sim::verdict::holds);
  const scenarios::scenario over_http = lesson("textbook", design + " broker.keeps_send_order=false");
  EXPECT_EQ(claim_in(check_with_effort(over_http, 1, {"key-order"}), "key-order").verdict, sim::verdict::violated);
}

TEST(FalseAlarm, ABrokersLimitOnDeliveriesSparesAMessageThatIsStoredAndAcknowledged) {
  const std::string rabbitmq = "broker.like=rabbitmq consumer.count=1 ";
  EXPECT_EQ(
      claim_in(check_with_effort(lesson("textbook", rabbitmq + "consumer.ack=after-store"), 1, {}), "at-least-once")
          .verdict,
      sim::verdict::holds);
  EXPECT_EQ(claim_in(check_with_effort(lesson("textbook", rabbitmq), 1, {"at-least-once"}), "at-least-once").verdict,
            sim::verdict::violated);
}

TEST(FalseAlarm, AnOlderVersionThatIsSkippedOnPurposeIsSupersededAndNotLost) {
  const scenarios::report found =
      check(lesson("textbook", "broker.routing=round-robin consumer.dedupe=version"), {.runs = 800});
  EXPECT_TRUE(claim_in(found, "at-least-once").counterexamples.at(0).cause.starts_with("superseded"));
}

TEST(FalseAlarm, AConsumerThatDrainsAutoCommitsOnlyWhatItHasHandled) {
  const scenarios::scenario pods = from_text(R"(
      consumer.ack = "auto"
      deploy.drain = true
      faults = { kinds = ["deploy", "delay"], longest = "1s" }
      [services.orders]
      pods = 2
      start = { set = "placed", emit = "OrderPlaced" }
      on = [{ message = "Paid", set = "done" }]
      [services.billing]
      pods = 2
      on = [{ message = "OrderPlaced", set = "charged", emit = "Paid" }])");
  EXPECT_EQ(claim_in(check(pods, {.runs = 2000}), "at-least-once").verdict, sim::verdict::holds);
}

TEST(FalseAlarm, ARedriveDoesNotReviveAnAbortedRecord) {
  const scenarios::replayed run = replay(from_text("[[request]]\n" + inject("relay.publish.reply", "crash", "1s") +
                                                       "[[inject]]\ndo = 'redrive'\nnode = 'broker'\ntime = '1m'",
                                                   "broker.transactions=true"));
  // Three records are published: the aborted one, the committed one, and the redriven copy of the committed one.
  EXPECT_EQ(count_of(run.ran.events, "published"), 3);
}

TEST(FalseAlarm, ALogReaderThatWaitsForTheStandbyIsNotStuck) {
  const scenarios::replayed run = replay(from_text(R"(
      relay.source = "log"
      database = { failover_slots = true, replica_lag = "10m" }
      consumer = { retry = "requeue", backoff = ["100ms"] }
      request = [{ kind = "poison" }, { at = "9m", key = "b" }])"));
  EXPECT_EQ(count_of(run.ran.events, "applied"), 1);
}

TEST(FalseAlarm, ARetryThatFindsItsSessionDeadIsNotStuck) {
  // The database restarts during the outside call, and the handler learns of it only in its next attempt.
  const scenarios::scenario subject = from_text(
      "[[request]]\n[[inject]]\nat = 'external.call.reply'\ndo = 'drop'\n"
      "[[inject]]\ndo = 'crash'\nnode = 'consumer-database'\ntime = '1s'\nfor = '100ms'\n",
      "external.enabled=true consumer.backoff=1s");
  EXPECT_EQ(count_of(replay(subject).ran.events, "applied"), 1);
  EXPECT_EQ(what_skipping_changes(*subject.model, subject.one_plan()), std::nullopt);
}

TEST(FalseAlarm, TheLongestTimersLeaveTimeToRecover) {
  EXPECT_GT(lesson("textbook", "service.write=half-message half.check_every=90d half.max_checks=1000")
                .model->progress_timeout,
            std::chrono::days(365));
}

TEST(FalseAlarm, AutoCommitIsHeldToTheTopicThatIsRead) {
  const std::string system = R"(
      [services.orders]
      start = { set = "placed", emit = "OrderPlaced" }
      [services.billing]
      consumer = { ack = "auto", max_poll = "5m" }
      on = [{ message = "OrderPlaced", set = "charged" }])";
  const scenarios::scenario reads_a_log = from_text(system, "services.billing.broker.kind=queue");
  EXPECT_THAT(reads_a_log.model->timers, testing::Contains(std::chrono::minutes(5)));
  EXPECT_THAT(reads_a_log.warnings, testing::Not(testing::Contains(testing::HasSubstr("max_poll"))));
  EXPECT_THAT([&] { from_text(system, "services.orders.broker.kind=queue"); },
              testing::ThrowsMessage<std::exception>(testing::HasSubstr("a queue has no offsets")));
}

}  // namespace
}  // namespace outboxlab::tests
