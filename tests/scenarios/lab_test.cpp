#include "outboxlab/lab.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <thread>

#include "files/output/writing.hpp"
#include "outboxlab/rapidcheck.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::string complaint_about(const lab& subject) {
  try {
    std::ignore = subject.check({.runs = 50});
  } catch (const misuse& refused) {
    return refused.what();
  }
  return "none";
}

template <class IoObject>
awaitable<void> use_real_io(relay_context /*ports*/) {
  const auto executor = co_await boost::asio::this_coro::executor;
  const IoObject real(executor);
}

TEST(Misuse, ARealTimerOrSocketIsRefused) {
  for (const auto relay : {use_real_io<boost::asio::steady_timer>, use_real_io<boost::asio::ip::tcp::socket>}) {
    EXPECT_THAT(complaint_about(lab().with_relay(relay)),
                HasSubstr("relay-1, at 0 ms: it makes a real Asio timer or socket"));
  }
}

TEST(Misuse, AnEscapingExceptionIsNamed) {
  const auto throwing = [](consumer_context ports) -> awaitable<void> {
    co_await ports.host.sleep(2s);
    throw std::runtime_error("bad payload");
  };
  EXPECT_EQ(complaint_about(lab().with_consumer(throwing)),
            "consumer-1, at 2 s: an exception escaped its actor: bad payload");
}

awaitable<void> poll_without_rest(relay_context ports) {
  const scan_query query;
  for (;;) {
    co_await ports.database.scan(query);
  }
}

awaitable<void> sleep_for_no_time(relay_context ports) {
  for (;;) {
    co_await ports.host.sleep(0s);
  }
}

TEST(Misuse, ALoopThatNeverWaitsIsNamed) {
  for (const auto relay : {poll_without_rest, sleep_for_no_time}) {
    EXPECT_THAT(complaint_about(lab().with_relay(relay)), HasSubstr("a loop that never waits"));
  }
}

TEST(SlowMisuse, AnActorThatBlocksItsThreadEndsTheProgramWithTheReason) {
  const auto blocking = [](relay_context /*ports*/) -> awaitable<void> {
    std::this_thread::sleep_for(1h);
    co_return;
  };
  EXPECT_DEATH(std::ignore = lab().with_relay(blocking).replay(), "never waits, or blocks its thread");
}

TEST(Misuse, StateKeptBetweenRunsIsNoticed) {
  const auto drifting = [](relay_context ports) -> awaitable<void> {
    static int starts = 0;
    const duration wait = 1ms * ++starts;
    const scan_query query;
    co_await ports.host.sleep(wait + 1s);
    co_await ports.database.scan(query);
  };
  EXPECT_THAT(complaint_about(lab().with_relay(drifting)), HasSubstr("two runs of one plan differ"));
}

/// A relay that publishes all unsent rows in every hundredth turn of its loop.
awaitable<void> counting_relay(relay_context lab, bool idles) {
  const scan_query unsent{.limit = 100};
  cycle polling;
  for (int turn = 1; turn <= 1000; ++turn) {
    if (turn % 100 == 0) {
      const result<batch> fetched = co_await lab.database.scan(unsent);
      for (const outbox_row& row : fetched ? fetched->rows : std::vector<outbox_row>()) {
        co_await lab.broker.publish(row.payload);
      }
    }
    awaitable<void> rest = idles ? lab.host.idle(polling, 10ms) : lab.host.sleep(10ms);
    co_await std::move(rest);
  }
}

TEST(Misuse, ALoopThatCountsItsIdleTurnsIsNamed) {
  const auto with = [](bool idles) {
    return lab().with_relay([idles](relay_context ports) { return counting_relay(ports, idles); });
  };
  EXPECT_THAT(
      [&] { std::ignore = with(true).replay(); },
      testing::ThrowsMessage<misuse>(testing::HasSubstr("relay-1 fetches m1 only if idle turns are all taken")));
  EXPECT_THROW(std::ignore = with(true).check({.runs = 10}), misuse);
  EXPECT_EQ(with(false).replay().claims.at("at-least-once").verdict, verdict::holds);
}

TEST(Misuse, AnActorWithNoPlaceIsNamed) {
  const auto passing = [](relay_context ports) { return ports.host.pass(points::relay_after_fetch, message_id{1}); };
  EXPECT_THAT(complaint_about(lab("dual-write-lost").with_relay(passing)), HasSubstr("has no relay"));
  EXPECT_THAT(complaint_about(lab().set("broker.transactions=true").with_relay(passing)), HasSubstr("cannot use"));
  EXPECT_THROW(std::ignore = lab().set("relay.cuont=2").check(), input_error);
}

awaitable<bool> handle_once(consumer_context ports, message received, bool with_inbox) {
  ports.database.begin();
  if (with_inbox) {
    const result<novelty> seen = co_await ports.database.record(received);
    if (!seen || *seen == novelty::seen) {
      co_await ports.database.rollback(received.id);
      co_return seen.has_value();
    }
  }
  result<done> written = co_await ports.database.apply(received);
  if (written) {
    written = co_await ports.database.commit(received.id);
  }
  co_return written.has_value();
}

/// A consumer that is not adapted to the simulator: it waits with `sleep`, and never with `idle`.
awaitable<void> plain_consumer(consumer_context ports, bool with_inbox) {
  for (;;) {
    const result<deliveries> received = co_await ports.broker.receive(5);
    for (const delivery& each : received ? *received : deliveries()) {
      while (!co_await handle_once(ports, each.payload, with_inbox)) {
        co_await ports.host.sleep(1s);
      }
      co_await ports.host.pass(points::consumer_after_commit, each.payload.id);
      co_await ports.broker.acknowledge(each);
    }
    co_await ports.host.sleep(500ms);
  }
}

lab with_plain_consumer(bool with_inbox) {
  return lab().with_consumer([with_inbox](consumer_context ports) { return plain_consumer(ports, with_inbox); });
}

TEST(OwnConsumer, IsJudgedLikeTheBuiltInOne) {
  const findings sound = with_plain_consumer(true).check({.runs = 1000, .jobs = 2});
  EXPECT_TRUE(sound.passed) << sound;
  const findings broken = with_plain_consumer(false).check({.runs = 1000});
  EXPECT_THAT(broken.text, HasSubstr("effect-once: violated (1 message, 1 fault"));
}

TEST(OwnConsumer, FalsifiesARapidCheckPropertyWithItsStory) {
  const lab subject = with_plain_consumer(false).save_under("outboxlab-out/own-consumer");
  testing::internal::CaptureStderr();
  rc::detail::TestParams seeded;
  const auto outcome =
      rc::detail::checkTestable([&subject] { require_claims(subject); }, rc::detail::TestMetadata{}, seeded);
  testing::internal::GetCapturedStderr();
  EXPECT_THAT(outcome.get<rc::detail::FailureResult>().description, HasSubstr("<- for the second time"));
}

/// A relay that marks a row before it publishes it, so a crash at the point in between loses the row.
awaitable<void> relay_with_a_local_point(relay_context ports) {
  const point in_between{"mine.in-between", "between marking and publishing {message}"};
  const scan_query oldest;
  for (cycle polling;;) {
    const result<batch> fetched = co_await ports.database.scan(oldest);
    if (fetched && !fetched->rows.empty()) {
      const settlement sent{.sent = {fetched->rows[0].id}};
      ports.database.begin();
      co_await ports.database.rollback(fetched->name());
      co_await ports.database.settle(sent, fetched->name());
      co_await ports.host.pass(in_between, fetched->name());
      co_await ports.broker.publish(fetched->rows[0].payload);
    }
    co_await ports.host.idle(polling, 200ms);
  }
}

TEST(OwnPoint, NeedsNoListingAndIsKnownToFilesByItsName) {
  files::write_file("outboxlab-out/own-point.toml", "[[inject]]\nat = 'mine.in-between'\ndo = 'crash'\n");
  EXPECT_TRUE(lab().with_relay(relay_with_a_local_point).replay().passed);
  EXPECT_THAT(lab("outboxlab-out/own-point.toml").with_relay(relay_with_a_local_point).replay().text,
              HasSubstr("CRASHES for 1 s, between marking and publishing m1"));
}

TEST(OwnEventKind, MatchesByNameAndNeverABuiltInOne) {
  // Two objects describe one event kind, as happens when two source files include the same header.
  constexpr event_kind recorded{"published", "says so"};
  constexpr event_kind sought{"published", "says so"};
  EXPECT_TRUE(event{&recorded}.is(sought));
  EXPECT_FALSE(event{&recorded}.is(events::published));
  EXPECT_FALSE(event{&events::published}.is(sought));
}

TEST(OwnClaim, IsSearchedShrunkAndReported) {
  const auto within_a_minute = [](const history& events) -> std::optional<breach> {
    const auto late =
        std::ranges::find_if(events, [](const event& each) { return each.is(events::applied) && each.time > 1min; });
    return late == events.end() ? std::nullopt
                                : std::optional(breach{"{message} is late", late->message,
                                                       static_cast<std::size_t>(late - events.begin())});
  };
  lab subject = lab().with_claim("prompt", within_a_minute);
  EXPECT_THAT(subject.check({.runs = 1000}).text, HasSubstr("applies m1    <- m1 is late"));
  EXPECT_TRUE(subject.set("faults.longest=1s").check({.runs = 1000}).passed);
}

}  // namespace
}  // namespace outboxlab::tests
