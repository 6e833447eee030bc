// The outside API's answers, and the other things that a payments design needs.

#include <gmock/gmock.h>

#include "model/sagas/ids.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

using testing::Contains;
using testing::Not;

/// A run of the lesson with the fix, with these requests and faults.
scenarios::replayed payment_with(const std::string& script, const std::string& overrides = "") {
  return replay(from_text(lesson("saga-timeout-refused-fixed").from.text + script, overrides));
}

std::string last_state_of_billing(const scenarios::replayed& run) {
  const model::sagas::system whole = *lesson("saga-timeout-refused-fixed").system;
  std::string state;
  for (const sim::event& each : run.ran.events) {
    if (const auto own = model::sagas::state_set{each.value}.of(1); each.kind->name == "saga-state" && own) {
      state = whole.services[1].states[sim::number(*own)];
    }
  }
  return state;
}

TEST(Payments, TheApiRepeatsItsRefusalForTheSameKey) {
  const std::string script = "[[request]]\nchoices = [2, 1]\n[[inject]]\nat = 'consumer.before-commit'\ndo = 'crash'\n";
  const scenarios::replayed with_key = payment_with(script);
  EXPECT_EQ(last_state_of_billing(with_key), "declined");
  EXPECT_EQ(count_of(with_key.ran.events, "charged"), 0);
  EXPECT_EQ(count_of(with_key.ran.events, "unanswered"), 0);
  EXPECT_EQ(last_state_of_billing(payment_with(script, "services.billing.external.guard=none")), "charged");
}

TEST(Payments, AskingFindsAChargeWhoseAnswerWasLost) {
  const scenarios::replayed run = payment_with("[[request]]\n[[inject]]\nat = 'external.call.reply'\ndo = 'drop'\n");
  EXPECT_EQ(last_state_of_billing(run), "charged");
  EXPECT_EQ(count_of(run.ran.events, "unanswered"), 1);
  EXPECT_EQ(count_of(run.ran.events, "timed-out"), 1);
  EXPECT_EQ(count_of(run.ran.events, "replayed"), 0);
  EXPECT_EQ(run.summary.overall(), scenarios::standing::as_expected);
}

TEST(Payments, DecliningAfterTheApiKnowsOfNoChargeIsStillWrong) {
  std::string text = lesson("saga-timeout-refused-fixed").from.text;
  const std::string retries = R"(set = "retrying")";
  text.replace(text.find(retries), retries.size(), R"(set = "declined", emit = "Declined")");
  expect_verdicts(from_text(text), "consistent", "no-orphan-action");
}

TEST(Payments, AskingShowsThatARefundWithNoAnswerWasMade) {
  const scenarios::replayed run = replay(from_text(R"(
      inject = [{ at = "external.undo.reply", do = "drop" }]
      request = [{}]
      services.orders.start = { set = "placed", emit = "Charge" }
      services.billing.on = [
        { message = "Charge", when = "none", outside = "act", set = "charged" },
        { after = "1s", when = "charged", outside = "undo", answer = "done", set = "refunded" },
        { after = "1s", when = "charged", outside = "undo", answer = "unknown", set = "in doubt" },
        { after = "1m", when = "in doubt", outside = "ask", answer = "done", set = "escalated" },
        { after = "1m", when = "in doubt", outside = "ask", answer = "refused", set = "refunded" }])"));
  EXPECT_EQ(count_of(run.ran.events, "timed-out"), 2);
  EXPECT_EQ(run.summary.overall(), scenarios::standing::as_expected);
}

TEST(Payments, WithAKeyForEachRequestNoRequestCanOvertakeAnother) {
  expect_verdicts(lesson("leased-relays", "workload.keys=each"), "key-order at-least-once");
  expect_verdicts(lesson("leased-relays", "workload.keys=1000"), "at-least-once", "key-order");
}

TEST(Payments, ARelayRunsOutsideThePodsOnlyIfItsServiceSaysSo) {
  EXPECT_THAT(lesson("shop", "relay.runs_in=own-node").names.nodes, Not(Contains("orders-relay-1")));
  const scenarios::scenario apart =
      lesson("shop", "services.orders.relay.runs_in=own-node services.orders.relay.count=2");
  EXPECT_THAT(apart.names.nodes,
              testing::AllOf(Contains("orders-relay-2"), Contains("orders-3"), Not(Contains("billing-relay-1"))));
}

TEST(Payments, ASagaWithNoDeadlineNeverEndsIfAServiceIsGone) {
  const auto claims_broken_by_gone = [](const std::string& name) {
    std::vector<std::string> broken;
    const scenarios::report found = check(lesson(name), {.runs = 2000, .beyond = true});
    for (const scenarios::claim_report& each : found.claims) {
      broken.insert(
          broken.end(),
          static_cast<std::size_t>(std::ranges::count(each.breaks_if, "gone", &scenarios::breaking_condition::cause)),
          std::string(each.claim.name));
    }
    return broken;
  };
  EXPECT_THAT(claims_broken_by_gone("saga-early-reply-fixed"), testing::ElementsAre("consistent"));
  EXPECT_THAT(claims_broken_by_gone("saga-late-reply-fixed"), testing::IsEmpty());
}

}  // namespace
}  // namespace outboxlab::tests
