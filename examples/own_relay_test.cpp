// A plausible relay with a subtle bug, the test that finds it, and the fix.

#include <gtest/gtest.h>

#include <outboxlab/lab.hpp>
#include <outboxlab/rapidcheck.hpp>

namespace {

using namespace outboxlab;
using namespace std::chrono_literals;

const point before_mark{"my-relay.before-mark", "before marking the batch of {message}"};

enum class on_failure { next_row, next_poll };

/// Marks a row as sent only if the broker has confirmed it. A row that fails is sent again at the next poll.
awaitable<void> my_relay(relay_context lab, on_failure policy) {
  const scan_query unsent{.limit = 10};
  for (cycle polling;;) {
    const result<batch> fetched = co_await lab.database.scan(unsent);
    if (fetched && !fetched->rows.empty()) {
      settlement outcome;
      for (const outbox_row& row : fetched->rows) {
        const auto confirmed = co_await lab.broker.publish(row.payload);
        if (confirmed) {
          outcome.sent.push_back(row.id);
        } else if (policy == on_failure::next_poll) {
          break;  // The fix: a later row of the same key must not go ahead of this one.
        }
      }
      co_await lab.host.pass(before_mark, fetched->name());
      co_await lab.database.settle(outcome, fetched->name());
    }
    co_await lab.host.idle(polling, 200ms);
  }
}

lab with_my_relay(const std::string& scenario, on_failure policy) {
  return lab(scenario).with_point(before_mark).with_relay([policy](relay_context ports) {
    return my_relay(ports, policy);
  });
}

TEST(MyRelay, ReordersAKeyIfItGoesOnAfterAFailure) {
  const findings found = with_my_relay("textbook", on_failure::next_row).check();
  std::cout << found;
  EXPECT_EQ(found.claims.at("at-least-once").verdict, verdict::holds);
  ASSERT_EQ(found.claims.at("key-order").verdict, verdict::violated);

  const std::string& counterexample = found.claims.at("key-order").replay_file;
  EXPECT_FALSE(with_my_relay(counterexample, on_failure::next_row).replay().passed);
  EXPECT_TRUE(with_my_relay(counterexample, on_failure::next_poll).replay().passed);
}

TEST(MyRelay, PassesOnceItStopsAtTheFirstFailure) {
  const findings found = with_my_relay("textbook", on_failure::next_poll).check();
  EXPECT_TRUE(found.passed) << found;
}

TEST(MyRelay, PassesAsARapidCheckProperty) {
  const lab subject = with_my_relay("textbook", on_failure::next_poll).set("relay.count=2");
  EXPECT_TRUE(rc::check([&subject] { require_claims(subject); }));
}

}  // namespace
