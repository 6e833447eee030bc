#include "drill/tracking/order_matcher.hpp"

#include <gtest/gtest.h>

namespace outboxlab::tests {
namespace {

TEST(OrderMatcher, GivesEachNewRecordOfASourceToTheNextRequestThatHasShownNoToken) {
  live::wire::order_matcher matcher;
  matcher.note_placed(0b111);
  EXPECT_EQ(matcher.match("orders", "17", 0b010), 0b001);
  EXPECT_EQ(matcher.match("orders", "18", 0b010), 0b100);
  EXPECT_EQ(matcher.match("orders", "17", 0b010), 0b001);
  EXPECT_EQ(matcher.match("invoices", "5", 0), 0b001);
}

TEST(OrderMatcher, TakesASourceThatHasRecordsBeforeAnyRequestForNoise) {
  live::wire::order_matcher matcher;
  EXPECT_EQ(matcher.match("heartbeats", "1", 0), 0);
  matcher.note_placed(0b1);
  EXPECT_EQ(matcher.match("heartbeats", "2", 0), 0);
}

}  // namespace
}  // namespace outboxlab::tests
