#include "scenarios/analysis/budget.hpp"

#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

std::uint64_t default_runs_of(const std::string& name) { return budget_for(lesson(name), {}).most_runs; }

TEST(Budget, GrowsWithTheHopsOfASystemUnlessRunsAreGiven) {
  EXPECT_EQ(default_runs_of("textbook"), 25'000);
  EXPECT_EQ(default_runs_of("saga-overtaken"), 75'000);
  EXPECT_EQ(default_runs_of("shop"), 125'000);
  EXPECT_EQ(budget_for(lesson("shop"), 300).most_runs, 300);
}

TEST(Budget, OfARemedyIsNeverLessThanThatOfACheck) {
  EXPECT_EQ(budget_for_remedy(lesson("textbook"), {}).most_runs, 2 * default_runs_of("textbook"));
  EXPECT_EQ(budget_for_remedy(lesson("shop"), {}).most_runs, default_runs_of("shop"));
  EXPECT_EQ(budget_for_remedy(lesson("shop"), 300).most_runs, 600);
}

TEST(Budget, OfTheStepsBeyondTheBoundsIsNotCutAfterAnExhaustiveSearch) {
  EXPECT_EQ(run_search(lesson("shop"), {.exhaustive = 0}).hops, 1);
  EXPECT_EQ(run_search(lesson("shop"), {.time = std::chrono::milliseconds(1)}).hops, 3);
}

TEST(SlowBudget, ABugThatNeedsTwoFaultsOnOneHopIsFoundInASystemForEachSeed) {
  const std::string parks_rows =
      "consumer.prefetch=1 services.billing.relay.batch=100 services.billing.relay.max_attempts=10";
  for (const std::uint64_t seed : {1U, 2U, 3U}) {
    EXPECT_TRUE(default_search_breaks(lesson("chain-dual-write-fixed", parks_rows), "key-order", seed)) << seed;
    EXPECT_TRUE(
        default_search_breaks(lesson("saga-timeout-refused-fixed", "broker.durability=async"), "key-order", seed))
        << seed;
  }
}

}  // namespace
}  // namespace outboxlab::tests
