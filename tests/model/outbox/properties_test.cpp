#include "files/input/reading.hpp"
#include "sim/run/idle_check.hpp"
#include "tests/support/designs.hpp"

namespace outboxlab::tests {
namespace {

using choices = std::vector<std::vector<std::string>>;

const choices sizes{{"", "workload.writers=1", "workload.writers=4"},
                    {"", "workload.keys=1"},
                    {"", "workload.per_transaction=2"},
                    {"", "relay.batch=1", "relay.batch=2"},
                    {"", "consumer.count=1", "consumer.count=3"},
                    {"", "consumer.groups=2"}};

rc::Gen<trial> sized(choices designs) {
  designs.insert(designs.end(), sizes.begin(), sizes.end());
  return trials("textbook", any_of_each(designs));
}

TEST(Property, AnyRelayThatMarksAfterConfirmingDeliversOnce) {
  const auto result = claims_hold(
      sized({{"", "relay.count=2", "relay.count=3"},
             {"", "relay.coordination=row-lock", "relay.coordination=skip-locked", "relay.coordination=lease",
              "relay.coordination=lease relay.renew=true relay.mark_checks_lease=true", "relay.coordination=leader",
              "relay.coordination=partition"},
             {"", "relay.in_flight=3"},
             {"", "relay.on_failure=skip"},
             {"", "service.fast_path=true"},
             {"", "broker.kind=queue", "broker.idempotent_producer=true"},
             {"", "consumer.threads=3 consumer.dispatch=concurrent"},
             {"", "consumer.retry=requeue"},
             {"", "consumer.ack=after-store"}}),
      "at-least-once no-phantom effect-once", effort(400, 2000));
  EXPECT_TRUE(result.held) << result.message;
}

TEST(Property, OrderedDesignsKeepKeyOrder) {
  const auto result = claims_hold(
      sized({{"", "relay.count=3", "relay.count=2 relay.coordination=row-lock",
              "relay.count=3 relay.coordination=partition", "relay.count=2 relay.coordination=leader",
              "relay.count=3 relay.coordination=lease relay.head_of_key=true",
              "relay.count=2 relay.coordination=skip-locked relay.head_of_key=true relay.on_failure=skip",
              "relay.source=log service.lock_key=after-outbox", "relay.source=cursor relay.gaps=wait-for-writers",
              "relay.in_flight=4 broker.idempotent_producer=true"},
             {"", "broker.partitions=1", "broker.kind=queue broker.key_groups=true"},
             {"", "consumer.threads=3"}}),
      "at-least-once no-phantom effect-once key-order", effort(400, 2000));
  EXPECT_TRUE(result.held) << result.message;
}

class BrokenDesign : public testing::TestWithParam<std::pair<std::string, std::string>> {};

TEST_P(BrokenDesign, IsFalsifiedWithAStoryAndAReplayFile) {
  const auto& [overrides, claim] = GetParam();
  const auto result = claims_hold(trials("textbook", rc::gen::just(overrides + " workload.messages=8")), claim, 20'000);
  ASSERT_FALSE(result.held);
  EXPECT_THAT(result.message, testing::HasSubstr("<-"));
  EXPECT_THAT(result.message, testing::ContainsRegex(": [1-4] messages?, [0-2] faults?"));
  EXPECT_THAT(result.message, testing::HasSubstr("[[request]]"));

  const std::string path = split(split(result.message, '\n').back()).back();
  EXPECT_EQ(claim_in(replay(load(scenarios::find_source(path))).summary, claim).verdict, sim::verdict::violated);
}

INSTANTIATE_TEST_SUITE_P(, BrokenDesign,
                         testing::ValuesIn(std::vector<std::pair<std::string, std::string>>{
                             {"service.write=commit-then-publish", "at-least-once"},
                             {"service.write=publish-then-commit", "no-phantom"},
                             {"service.forget_rate=0.2", "at-least-once"},
                             {"service.lock_key=after-outbox", "key-order"},
                             {"relay.mark=before-publish", "at-least-once"},
                             {"relay.mark=after-send", "accounted-for"},
                             {"relay.count=2 relay.coordination=lease", "key-order"},
                             {"relay.count=2 relay.coordination=skip-locked", "key-order"},
                             {"relay.count=2", "publish-once"},
                             {"broker.routing=round-robin", "key-order"},
                             {"broker.partitions=2", "global-order"},
                             {"consumer.dedupe=none", "effect-once"},
                             {"consumer.dedupe=check-then-insert", "effect-once"},
                             {"consumer.ack=on-receipt", "at-least-once"},
                             {"external.guard=none", "external-once"}}),
                         [](const auto& row) { return test_name(row.param.first); });

TEST(Property, AnyDesignIsRefusedOrRunsToAVerdict) {
  const auto result = for_all(trials_of_any_design("textbook"), effort(300, 3000), [](const trial& tried) {
    const sim::outcome ran = run(*tried.subject->model, tried.planned);
    RC_ASSERT(std::ranges::count(ran.claims, sim::verdict::inconclusive, &sim::judgement::outcome) == 0);
  });
  EXPECT_TRUE(result.held) << result.message;
}

TEST(Property, SkippingQuietTimeChangesNoVerdictAndNoHistory) {
  const std::string short_enough_to_run_unskipped =
      "faults.longest=2m cleanup.outbox_retention=20s cleanup.inbox_retention=30s";
  const auto result =
      for_all(trials_of_any_design("textbook", short_enough_to_run_unskipped), effort(200, 1500),
              [](const trial& tried) { assert_skipping_changes_nothing(*tried.subject, tried.planned); });
  EXPECT_TRUE(result.held) << result.message;
}

TEST(Property, TheBuiltInActorsPassTheCheckOfIdlingThatUsersActorsGet) {
  const auto result = for_all(trials_of_any_design("textbook"), effort(150, 3000), [](const trial& tried) {
    if (const auto difference = what_skipping_changes(*tried.subject->model, tried.planned)) {
      RC_FAIL(*difference);
    }
  });
  EXPECT_TRUE(result.held) << result.message;
}

TEST(QuietTime, TwoHandlersThatWaitForLocksDoNotKeepEachOtherAwake) {
  const std::string late_commit = "[[inject]]\nat = 'consumer.commit.request'\ndo = 'delay'\nfor = '7d'\nmessage = ";
  const auto ran =
      replay(from_text("[[request]]\n[[request]]\nkey = 'b'\n" + late_commit + "1\n" + late_commit + "2\n")).ran;
  EXPECT_LT(ran.tasks_run, 10'000);
}

void expect_one_history_skipped_or_not(const scenarios::scenario& subject) {
  const auto result = for_seeded(1, [&] { assert_skipping_changes_nothing(subject, subject.one_plan()); });
  EXPECT_TRUE(result.held) << result.message;
}

TEST(QuietTime, ALeaseThatIsTrustedForLessThanAHeartbeatLetsARunComeToRest) {
  const std::string script = "[[request]]\n[[request]]\nat = '1h'\n";
  const scenarios::scenario brief = from_text(script, "consumer.lease_trust=1s");
  EXPECT_LT(replay(brief).ran.tasks_run, 2 * replay(from_text(script, "consumer.lease_trust=5s")).ran.tasks_run);
  expect_one_history_skipped_or_not(brief);
}

TEST(QuietTime, TwoEndlessRetriesThatDriftIntoOneLockKeepTheirPace) {
  // Evicted consumers keep retrying the poison message. Each attempt takes longer once `lease_trust` has expired.
  const std::string design =
      "consumer.count=3 consumer.lease_trust=20s consumer.max_poll=700ms consumer.backoff=50ms broker.acks=leader";
  expect_one_history_skipped_or_not(from_text("[[request]]\nkind = 'poison'\n[[request]]\n", design));
  expect_one_history_skipped_or_not(from_text("[[request]]\n[[request]]\nkind = 'poison'\n", design));
}

TEST(QuietTime, ARetryThatConfirmsItsDeliveryDoesNotShortenTheSession) {
  // After the broker's crash, each attempt renews the session, as the heartbeats do.
  expect_one_history_skipped_or_not(from_text(R"(
    consumer = { lease_trust = '1s', session = '1250ms' }
    inject = [{ time = '100ms', node = 'broker', do = 'crash', for = '1600ms' },
              { time = '100ms', node = 'consumer-database', do = 'crash', for = '1m' }]
    [[request]]
    at = '3s'
  )"));
}

TEST(QuietTime, TwoEndlessRetriesThatMeetAreNoMisuseOfIdling) {
  const scenarios::scenario subject = from_text(
      "[[request]]\nkind = 'poison'\n", "consumer.session=1250ms consumer.lease_trust=20s consumer.max_poll=20s");
  EXPECT_EQ(what_skipping_changes(*subject.model, subject.one_plan()), std::nullopt);
}

TEST(QuietTime, ALogReaderKeepsItsPaceAfterAPublishThatChangesNothing) {
  const std::string request = "relay = { source = 'log', mark = 'after-send' }\n[[request]]\n";
  for (const char* fate : {"kind = 'unpublishable'", "[[inject]]\nat = 'relay.publish.request'\ndo = 'drop'"}) {
    const scenarios::scenario subject = from_text(request + fate);
    EXPECT_EQ(what_skipping_changes(*subject.model, subject.one_plan()), std::nullopt) << fate;
  }
}

TEST(QuietTime, AnIdlePollSeesATransactionThatOpensWithNoChange) {
  // The second consumer waits for the paused one's lock, and the relay's snapshot has its transaction.
  expect_one_history_skipped_or_not(from_text(R"(
    inject = [{ at = 'consumer.record.reply', do = 'pause', for = '57s' }]
    [services.orders]
    start = { set = 'open', emit = ['Placed'] }
    [services.billing]
    relay.source = 'cursor'
    on = [{ message = 'Placed', when = 'none', set = 'paid', emit = ['Paid'] }]
    [[request]]
  )"));
}

TEST(QuietTime, AnIdlePollThatMeetsAnEndlessRetryWakesNoLoop) {
  expect_one_history_skipped_or_not(from_text(R"(
    [services.orders]
    unmatched = 'retry'
    relay.source = 'cursor'
    start = { set = 'open', emit = ['Placed'] }
    on = [{ message = 'Placed', when = 'none', set = 'done' }]
    [[outcome]]
    orders = 'done'
    [[request]]
    [[request]]
    at = '30m'
  )"));
}

TEST(QuietTime, AnAutoCommitAfterAnOutageComesAtTheSameMoment) {
  const scenarios::scenario subject = lesson("textbook", "consumer.ack=auto");
  const sim::node_id broker = subject.model->node_named("broker").value();
  for (int seconds = 10; seconds < 60; ++seconds) {
    sim::plan planned = subject.one_plan();
    planned.faults.push_back(
        {.time = std::chrono::milliseconds(400), .node = broker, .length = std::chrono::seconds(seconds)});
    EXPECT_EQ(what_skipping_changes(*subject.model, planned), std::nullopt) << seconds;
  }
}

TEST(QuietTime, AWeeksOutageOfAnyNodeCostsWhatAMinutesDoes) {
  for (const char* design :
       {"", "relay.count=2 relay.coordination=lease relay.renew=true", "relay.count=2 relay.coordination=leader",
        "relay.count=2 relay.coordination=row-lock", "relay.source=log", "broker.kind=queue", "consumer.ack=auto"}) {
    const scenarios::scenario subject = lesson("textbook", std::string("relay.poll=100ms ") + design);
    for (std::size_t node = 0; node < subject.names.nodes.size(); ++node) {
      const auto cost_of = [&](sim::duration outage) {
        sim::plan planned = subject.one_plan();
        planned.faults.push_back(
            {.time = std::chrono::milliseconds(120), .node = sim::to_id<sim::node_id>(node), .length = outage});
        return run(*subject.model, planned).tasks_run;
      };
      EXPECT_LT(cost_of(std::chrono::weeks(1)), 2 * cost_of(std::chrono::minutes(1)))
          << design << " " << subject.names.nodes[node];
    }
  }
}

}  // namespace
}  // namespace outboxlab::tests
