// Checks the cost of one transaction with no faults, against published counts and the figures in docs/comparison.md.

#include <algorithm>

#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

using namespace std::chrono_literals;

sim::outcome one_transaction(const std::string& name, const std::string& overrides = "") {
  return replay(lesson(name, "workload.messages=1 " + overrides)).ran;
}

/// Counts the messages that really crossed the network, without relying on the protocol's own count.
std::size_t messages_in(const sim::outcome& ran) {
  return static_cast<std::size_t>(std::ranges::count_if(
      ran.sites, [](const sim::site& each) { return each.at->where != sim::point::place::step; }));
}

/// The time from the first event named `first` to the next event named `then` at the same node.
sim::duration time_between(const sim::outcome& ran, std::string_view first, std::string_view then) {
  const auto start = std::ranges::find(ran.events, first, [](const sim::event& each) { return each.kind->name; });
  const auto stop = std::find_if(start, ran.events.end(), [&](const sim::event& each) {
    return each.kind->name == then && each.node == start->node;
  });
  return stop != ran.events.end() ? stop->time - start->time : sim::never;
}

class PublishedCounts : public testing::TestWithParam<std::size_t> {
 protected:
  std::size_t n = GetParam();
  std::string size = "commit.participants=" + std::to_string(n);
};

TEST_P(PublishedCounts, PresumedAbortCommits) {
  const sim::outcome ran = one_transaction("2pc", size);
  EXPECT_EQ(count_of(ran.events, "applied"), n);
  EXPECT_EQ(messages_in(ran), 4 * n);
  EXPECT_EQ(count_of(ran.events, "forced"), 2 * n + 1);
}

TEST_P(PublishedCounts, PresumedAbortAbortsOnOneNo) {
  const sim::outcome ran = one_transaction("2pc", size + " workload.rollback_rate=1");
  EXPECT_EQ(count_of(ran.events, "discarded"), n);
  EXPECT_EQ(messages_in(ran), 3 * n - 1);
  EXPECT_EQ(count_of(ran.events, "forced"), n - 1);
}

TEST_P(PublishedCounts, ThreePhaseCommits) {
  const sim::outcome ran = one_transaction("3pc", size);
  EXPECT_EQ(count_of(ran.events, "applied"), n);
  EXPECT_EQ(messages_in(ran), 6 * n);
  EXPECT_EQ(count_of(ran.events, "forced"), 3 * n + 2);
  EXPECT_EQ(messages_in(one_transaction("3pc", size + " commit.acknowledge=false")), 5 * n);
}

TEST_P(PublishedCounts, XaAddsARoundTripForTheWorkOfEachBranch) {
  const sim::outcome ran = one_transaction("xa", size);
  EXPECT_EQ(messages_in(ran), 6 * n);
  EXPECT_EQ(count_of(ran.events, "forced"), 2 * n + 1);
}

TEST_P(PublishedCounts, TccLogsEachBranchAndCommitsTwiceAtIt) {
  const sim::outcome ran = one_transaction("tcc", size);
  EXPECT_EQ(messages_in(ran), 4 * n);
  EXPECT_EQ(count_of(ran.events, "forced"), 3 * n + 1);
}

INSTANTIATE_TEST_SUITE_P(, PublishedCounts, testing::Range<std::size_t>(2, 7));

TEST(Comparison, TimeForWhichARowIsHeld) {
  EXPECT_EQ(time_between(one_transaction("2pc"), "locked", "applied"), 1800us);
  EXPECT_EQ(time_between(one_transaction("3pc"), "locked", "applied"), 3100us);
  EXPECT_EQ(time_between(one_transaction("xa"), "locked", "applied"), 2700us);
  EXPECT_EQ(time_between(one_transaction("tcc"), "reserved", "confirmed"), 5500us);
}

TEST(Comparison, NotificationAndRedis) {
  const sim::outcome notified = one_transaction("notify");
  EXPECT_EQ(messages_in(notified), 2);
  EXPECT_EQ(count_of(notified.events, "forced"), 2);
  const sim::outcome executed = one_transaction("redis-one-slot");
  EXPECT_EQ(messages_in(executed), 8);
  EXPECT_EQ(count_of(executed.events, "forced"), 1);
}

TEST(Comparison, Outbox) {
  const sim::outcome ran = one_transaction("textbook");
  EXPECT_EQ(messages_in(ran), 20);
  for (const std::string_view write : {"committed", "published", "marked", "applied"}) {
    EXPECT_EQ(count_of(ran.events, write), 1) << write;
  }
  const auto commit =
      std::ranges::find(ran.events, "committed", [](const sim::event& each) { return each.kind->name; });
  ASSERT_NE(commit, ran.events.end());
  EXPECT_EQ(commit->time, 1310us);
}

}  // namespace
}  // namespace outboxlab::tests
