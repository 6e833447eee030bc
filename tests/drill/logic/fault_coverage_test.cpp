#include "drill/sweep/fault_coverage.hpp"

#include <gmock/gmock.h>

#include "drill/faults/points.hpp"
#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

using namespace drill;

listed_plan crash_at_pass(std::uint32_t nth, bool is_steady) {
  const sim::fault crash{
      .kind = kind_named("crash"), .at = &point_at("app", drill::side::client, "COMMIT"), .nth = nth};
  return {{{}, {crash}}, is_steady};
}

TEST(FaultCoverage, AFaultThatMissesAtASteadySiteIsAGapWhateverElseHasTakenEffect) {
  fault_coverage covered;
  covered.add(crash_at_pass(1, true), {""}, false);
  covered.add(crash_at_pass(2, true), {"it has missed"}, false);
  EXPECT_THAT(covered.gaps(), testing::ElementsAre(testing::Pair(crash_at_pass(2, true).planned, "it has missed")));
}

TEST(FaultCoverage, AtASiteThatOnlySomeRunsPassAnotherPassOfThePointWillDo) {
  fault_coverage covered;
  covered.add(crash_at_pass(2, false), {"it has missed"}, false);
  EXPECT_EQ(covered.gaps().size(), 1);
  EXPECT_GT(covered.tries_for(crash_at_pass(2, false)), 1);
  covered.add(crash_at_pass(1, true), {""}, false);
  EXPECT_THAT(covered.gaps(), testing::IsEmpty());
  EXPECT_EQ(covered.tries_for(crash_at_pass(2, false)), 1);
}

}  // namespace
}  // namespace outboxlab::tests
