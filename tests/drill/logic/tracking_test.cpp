// Tests of how calls are matched to requests. They need no server.

#include <gmock/gmock.h>

#include <boost/uuid/string_generator.hpp>

#include "drill/tracking/token_tracker.hpp"
#include "drill/tracking/work_tracker.hpp"

namespace outboxlab::tests {
namespace {

using enum drill::call_kind;

class Tracker : public testing::Test {
 protected:
  using values = std::vector<std::string_view>;

  const std::string token = "11111111-aaaa-4bbb-8ccc-0123456789ab";
  const std::string id = "99999999-aaaa-4bbb-8ccc-0123456789ab";
  drill::token_book tokens{std::array{boost::uuids::string_generator()(token)}};
  drill::token_tracker relay{tokens, "relay"};
  drill::token_tracker consumer{tokens, "consumer"};
};

TEST_F(Tracker, KnowsAUuidInEveryProgramButANumberOnlyWhereItWasSeen) {
  EXPECT_EQ(relay.in_record(values{"7", id, token}), 1);
  EXPECT_EQ(relay.in_statement(write, "UPDATE outbox SET sent = true WHERE id = 7", {}, false), 1);
  EXPECT_EQ(consumer.in_statement(write, "UPDATE totals SET n = n + 1 WHERE id = 7", {}, false), 0);
  EXPECT_EQ(consumer.in_statement(write, "INSERT INTO inbox VALUES ($1)", values{id}, false), 1);
}

TEST_F(Tracker, TakesTheNumbersOfAPollForNoIds) {
  EXPECT_EQ(relay.in_statement(write, "SELECT * FROM outbox LIMIT 7", {}, false), 0);
  relay.in_record(values{"7", token});
  EXPECT_EQ(relay.in_statement(write, "SELECT * FROM outbox LIMIT 7", {}, false), 0);
}

TEST(OrderMatcher, GivesEachNewRecordOfASourceToTheNextRequestThatHasShownNoToken) {
  drill::order_matcher matcher;
  matcher.note_placed(0b111);
  EXPECT_EQ(matcher.match("orders", "17", 0b010), 0b001);
  EXPECT_EQ(matcher.match("orders", "18", 0b010), 0b100);
  EXPECT_EQ(matcher.match("orders", "17", 0b010), 0b001);
  EXPECT_EQ(matcher.match("invoices", "5", 0), 0b001);
}

TEST(OrderMatcher, TakesASourceThatHasRecordsBeforeAnyRequestForNoise) {
  drill::order_matcher matcher;
  EXPECT_EQ(matcher.match("heartbeats", "1", 0), 0);
  matcher.note_placed(0b1);
  EXPECT_EQ(matcher.match("heartbeats", "2", 0), 0);
}

class WorkTracker : public testing::Test {
 protected:
  using values = std::vector<std::string_view>;
  using phase = drill::work_book::phase;

  static drill::message_set statement(drill::tracker& by, drill::call_kind kind, const std::string& text) {
    return by.in_statement(kind, text, {}, false);
  }

  drill::work_book book{phase::working};
  drill::work_tracker test{book, "sender", true};
  drill::work_tracker api{book, "api", false};
  drill::work_tracker relay{book, "relay", false};
};

TEST_F(WorkTracker, TakesNoCallThatAProgramMakesWhenIdleForWork) {
  book.now = phase::idling;
  for (const std::string time : {"10:01", "10:02"}) {
    statement(relay, read, "SELECT * FROM outbox WHERE due < '" + time + "'");
    statement(relay, write, "UPDATE heartbeat SET at = '" + time + "'");
    statement(relay, write, "UPDATE position SET id = 0");
    relay.in_polled_row(read, "SELECT count(*) FROM jobs", values{"0"});
    relay.in_message("events", values{R"({"type": "beat", "at": ")" + time + "\"}"});
  }
  book.now = phase::working;
  EXPECT_EQ(statement(relay, read, "SELECT * FROM outbox WHERE due < '11:00'"), 0);
  EXPECT_EQ(statement(relay, write, "UPDATE heartbeat SET at = '11:00'"), 0);
  EXPECT_EQ(statement(relay, write, "UPDATE position SET id = 0"), 0);
  EXPECT_EQ(relay.in_polled_row(read, "SELECT count(*) FROM jobs", values{"0"}), 0);

  EXPECT_NE(relay.in_polled_row(read, "SELECT * FROM outbox WHERE due < '11:00'", values{"7"}), 0);
  EXPECT_NE(relay.in_polled_row(read, "SELECT count(*) FROM jobs", values{"1"}), 0);
  EXPECT_NE(statement(relay, write, "UPDATE position SET id = 7"), 0);
  EXPECT_EQ(relay.in_message("events", values{R"({"type": "beat", "at": "11:00"})"}), 0);
  EXPECT_NE(relay.in_message("events", values{R"({"type": "paid", "at": "11:00"})"}), 0);
  EXPECT_NE(statement(api, write, "UPDATE heartbeat SET at = '11:00'"), 0);
}

TEST_F(WorkTracker, CountsARepeatedReadOnceInEachLifeButEveryWrite) {
  const auto get = [this] { return test.in_request(read, "GET /orders/?", values{"/orders/7", ""}); };
  EXPECT_NE(get(), 0);
  EXPECT_EQ(get(), 0);
  test.note_start();
  EXPECT_NE(get(), 0);
  EXPECT_NE(statement(api, write, "UPDATE totals SET n = n + 1"), 0);
  EXPECT_NE(statement(api, write, "UPDATE totals SET n = n + 1"), 0);
}

TEST_F(WorkTracker, FollowsEachOrderThroughHopsThatHoldOnlyItsId) {
  for (const std::string_view id : {"41", "42"}) {
    api.note_received(test.in_request(write, "POST /orders", values{"/orders", "{}"}));
    statement(api, write, "INSERT INTO orders DEFAULT VALUES RETURNING id");
    api.in_record(values{id});
  }
  EXPECT_EQ(relay.in_message("orders", values{R"({"order_id": 42})"}), 0b10);
  EXPECT_EQ(relay.in_message("orders", values{R"({"order_id": 41})"}), 0b01);
  EXPECT_EQ(statement(relay, write, "UPDATE orders SET paid = true WHERE id = 42"), 0b10);
  EXPECT_EQ(statement(relay, write, "UPDATE accounts SET balance = balance + 5"), 0b10);
  EXPECT_EQ(test.in_request(write, "POST /orders/?/pay", values{"/orders/41/pay", ""}), 0b01);
}

TEST(ShownValues, AreOnlyNumbersAndTheStartsOfUuidsAndNoneBesideASecret) {
  using values = std::vector<std::string_view>;
  const values payment{
      R"({"id": "99999999-aaaa-4bbb-8ccc-0123456789ab", "name": "x y", "amount":12.5, "iban": 12345678901234})"};
  EXPECT_THAT(drill::values_to_show("POST /pay", payment), testing::ElementsAre("99999999", "12.5"));
  EXPECT_THAT(drill::values_to_show("POST /login", values{R"({"Password": "1234"})"}), testing::IsEmpty());
  EXPECT_THAT(drill::values_to_show("SELECT FROM sessions WHERE id = ?", values{"1234"}), testing::IsEmpty());
}

}  // namespace
}  // namespace outboxlab::tests
