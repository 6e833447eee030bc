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

/// The lesson with the fix, with the first occurrence of a text replaced.
scenarios::scenario payment_changing(const std::string& from, const std::string& to) {
  std::string text = lesson("saga-timeout-refused-fixed").from.text;
  return from_text(text.replace(text.find(from), from.size(), to));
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
  expect_verdicts(payment_changing(R"(set = "retrying")", R"(set = "declined", emit = "Declined")"), "consistent",
                  "no-orphan-action");
}

TEST(Payments, GoingOnAsIfPaidWithNoChargeIsCaughtWhateverTheAnswerWas) {
  const std::string paid = R"(set = "charged", emit = "Paid")";
  for (const char* right : {R"(set = "declined", emit = "Declined")", R"(set = "in doubt")", R"(set = "retrying")"}) {
    SCOPED_TRACE(right);
    expect_verdicts(payment_changing(right, paid), "consistent", "external-once");
  }
  const std::string never_asks = R"({ after = "1s", when = "in doubt", )" + paid + " },\n";
  expect_verdicts(payment_changing("{ after", never_asks + "{ after"), "consistent", "external-once");
}

TEST(Payments, GoingOnAsIfRefundedWithNoRefundIsCaught) {
  expect_verdicts(from_text(R"(
      services.orders.start = { set = "placed", emit = "Charge" }
      services.billing.external = { guard = "idempotency-key", key = "business" }
      services.billing.on = [
        { message = "Charge", when = "none", outside = "act", set = "charged" },
        { after = "1s", when = "charged", outside = "undo", answer = "done", set = "refunded" },
        { after = "1s", when = "charged", outside = "undo", answer = "unknown", set = "refunded" }])"),
                  "effect-once", "external-once");
}

TEST(Payments, AStateMayBeSharedByARefusalThatIsReportedOrByAnotherWayToPay) {
  expect_verdicts(from_text(R"(
      services.orders.start = { set = "placed", emit = "Charge" }
      services.orders.on = [{ message = "Paid", set = "confirmed" }, { message = "Declined", set = "cancelled" }]
      services.billing.external = { guard = "idempotency-key", key = "business" }
      services.billing.on = [
        { message = "Charge", when = "none", outside = "act", answer = "done", set = "closed", emit = "Paid" },
        { message = "Charge", when = "none", outside = "act", answer = "refused", set = "closed", emit = "Declined" }])"),
                  "external-once no-orphan-action");
  expect_verdicts(
      payment_changing(R"({ after = "1m")", R"({ after = "1h", when = "declined", set = "charged" }, { after = "1m")"),
      "external-once no-orphan-action", "consistent");
}

/// An order with a deadline, and a billing service with these rules after those for its charge.
std::string order_with_deadline(const std::string& billing_rules) {
  return R"(
      workload.keys = "each"
      services.orders.pods = 2
      services.orders.start = { set = "pending", emit = "Charge" }
      services.orders.on = [
        { message = "Paid", when = "pending", set = "confirmed" },
        { message = "Declined", when = "pending", set = "failed" },
        { after = "5m", when = "pending", set = "failed", emit = "Cancel" },
        { message = "Paid", when = "failed", emit = "Cancel" }]
      services.billing.pods = 2
      services.billing.external = { guard = "idempotency-key", key = "business" }
      services.billing.on = [
        { message = "Charge", when = "none", outside = "act", answer = "done", set = "charged", emit = "Paid" },
        { message = "Charge", when = "none", outside = "act", answer = "refused", set = "failed", emit = "Declined" },
      )" +
         billing_rules + "]\n";
}

TEST(Payments, ReportingASuccessThatIsOnlyAssumedIsCaught) {
  const std::string unknown = R"({ message = "Charge", when = "none", outside = "act", answer = "unknown", )";
  const std::string refunds = R"({ message = "Cancel", when = "charged", outside = "undo", set = "refunded" },)";
  for (const char* rest : {R"(set = "assumed", emit = "Paid" })",
                           R"(set = "in doubt" }, { after = "1s", when = "charged", set = "booked" },
                              { after = "1m", when = "in doubt", set = "booked" })"}) {
    SCOPED_TRACE(rest);
    const scenarios::report found = check(from_text(order_with_deadline(refunds + unknown + rest)), {.runs = 3000});
    const auto& shown = claim_in(found, "external-once").counterexamples;
    EXPECT_TRUE(std::ranges::any_of(shown, [](const auto& each) { return count_of(each.ran.events, "charged") == 0; }));
  }
}

TEST(Payments, ATimeoutThatIsTakenForARefusalStaysOneIfBothSendTheMessageOfASuccess) {
  expect_verdicts(from_text(R"(
      services.orders.start = { set = "placed", emit = "Charge" }
      services.orders.on = [{ message = "Handled", set = "closed" }]
      services.billing.external = { guard = "idempotency-key", key = "business" }
      services.billing.on = [
        { message = "Charge", when = "none", outside = "act", answer = "done", set = "charged", emit = "Handled" },
        { message = "Charge", when = "none", outside = "act", answer = "refused", set = "failed", emit = "Handled" },
        { message = "Charge", when = "none", outside = "act", answer = "unknown", set = "failed", emit = "Handled" }])"),
                  "external-once", "no-orphan-action");
}

TEST(SlowPayments, AFaultInARefundThatOnlyADeadlineCausesIsFoundForEachSeed) {
  const scenarios::scenario subject = from_text(order_with_deadline(R"(
      { message = "Cancel", when = "charged", outside = "undo", answer = "done", set = "refunded" },
      { message = "Cancel", when = "charged", outside = "undo", answer = "unknown", set = "refunded" })"));
  for (const std::uint64_t seed : {1U, 2U, 3U, 4U}) {
    const scenarios::search_summary searched = run_search(subject, {.seed = seed});
    EXPECT_EQ(claim_in(report_on(subject, {}, searched), "external-once").verdict, sim::verdict::violated) << seed;
  }
}

TEST(Payments, WarnsOfARefundThatUndoesNothingHoweverTheOutcomesAreWritten) {
  const auto warnings = [](const std::string& refund, const std::string& failures) {
    return from_text(order_with_deadline(R"({ message = "Cancel", when = "charged", )" + refund + " }") +
                     R"(outcome = [{ orders = "confirmed", billing = "charged" }, )" + failures + "]")
        .warnings;
  };
  const auto warns = testing::ElementsAre(testing::HasSubstr("a rule lacks outside = \"undo\""));
  const std::string in_one = R"({ orders = "failed", billing = ["failed", "refunded"] })";
  const std::string in_two =
      R"({ orders = "failed", billing = "failed" }, { orders = "failed", billing = "refunded" })";
  for (const std::string& failures : {in_one, in_two}) {
    EXPECT_THAT(warnings(R"(set = "refunded")", failures), warns);
    EXPECT_THAT(warnings(R"(set = "refunded", outside = "undo")", failures), testing::IsEmpty());
  }
  const std::string refused_in_any_state = R"(set = "refunded", outside = "undo" },
      { message = "Charge", outside = "act", answer = "done", set = "charged" },
      { message = "Charge", outside = "act", answer = "refused", set = "failed")";
  EXPECT_THAT(warnings(refused_in_any_state, in_one), testing::IsEmpty());
  EXPECT_THAT(warnings(R"(set = "failed")", R"({ orders = "failed", billing = "failed" })"), warns);
}

TEST(Payments, TheStorySaysThatTheApiHasForgottenAKey) {
  const std::string script = "[[request]]\n[[inject]]\nat = 'consumer.before-commit'\ndo = 'crash'\nfor = '1m'\n";
  const auto forgets = [](const sim::event& each) { return each.kind->wording.starts_with("has forgotten the key"); };
  EXPECT_EQ(std::ranges::count_if(payment_with(script).ran.events, forgets), 0);
  EXPECT_EQ(
      std::ranges::count_if(payment_with(script, "services.billing.external.key_retention=1s").ran.events, forgets), 1);
}

TEST(Payments, TheStorySaysThatTheApiHasForgottenTheKeyOfARefund) {
  const std::string text =
      lesson("saga-refund-overtakes-fixed").from.text +
      "[[request]]\n[[inject]]\nat = 'relay.after-fetch'\ndo = 'crash'\nfor = '1m'\n"
      "[[inject]]\nat = 'consumer.before-commit'\nmessage = 'Refund#1'\ndo = 'crash'\nfor = '1m'\n";
  const auto forgets = [](const sim::event& each) {
    return each.kind->name == "refunded" && each.kind->wording.starts_with("has forgotten the key");
  };
  EXPECT_EQ(std::ranges::count_if(replay(from_text(text)).ran.events, forgets), 0);
  EXPECT_EQ(
      std::ranges::count_if(replay(from_text(text, "services.billing.external.key_retention=1s")).ran.events, forgets),
      1);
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
