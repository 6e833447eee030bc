// Tests of how calls are matched to requests. They need no server.

#include <gtest/gtest.h>

#include <boost/uuid/string_generator.hpp>

#include "drill/tracking/tracker.hpp"

namespace outboxlab::tests {
namespace {

class Tracker : public testing::Test {
 protected:
  using values = std::vector<std::string_view>;

  const std::string token = "11111111-aaaa-4bbb-8ccc-0123456789ab";
  const std::string id = "99999999-aaaa-4bbb-8ccc-0123456789ab";
  drill::token_book tokens{std::array{boost::uuids::string_generator()(token)}};
  drill::tracker relay{tokens, "relay"};
  drill::tracker consumer{tokens, "consumer"};
};

TEST_F(Tracker, KnowsAUuidInEveryProgramButANumberOnlyWhereItWasSeen) {
  EXPECT_EQ(relay.in_record(values{"7", id, token}), 1);
  EXPECT_EQ(relay.in_statement("UPDATE outbox SET sent = true WHERE id = 7", {}), 1);
  EXPECT_EQ(consumer.in_statement("UPDATE totals SET n = n + 1 WHERE id = 7", {}), 0);
  EXPECT_EQ(consumer.in_statement("INSERT INTO inbox VALUES ($1)", values{id}), 1);
}

TEST_F(Tracker, TakesTheNumbersOfAPollForNoIds) {
  EXPECT_EQ(relay.in_statement("SELECT * FROM outbox LIMIT 7", {}), 0);
  relay.in_record(values{"7", token});
  EXPECT_EQ(relay.in_statement("SELECT * FROM outbox LIMIT 7", {}), 0);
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

}  // namespace
}  // namespace outboxlab::tests
