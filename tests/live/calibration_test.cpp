#include "live/calibrate/calibration.hpp"

#include <gtest/gtest.h>

namespace outboxlab::live {
namespace {

TEST(Calibration, RecoversTheCostsBehindTimingsAndIgnoresABadRound) {
  timings exact{.round_trip = 60us, .publish = 360us, .crowded_publish = 720us};
  for (std::size_t index = 0; index < batch_sizes.size(); ++index) {
    exact.fetch[index] = 60us + 150us + 4us * batch_sizes[index];
    exact.mark[index] = exact.fetch[index] + 700us;
  }
  const timings disturbed{1s, 1s, 1s, {1s, 1s, 1s, 1s}, {1s, 1s, 1s, 1s}};
  const design fitted = with_fitted_costs({}, {exact, disturbed, exact});
  EXPECT_EQ(fitted.costs.network, 30us);
  EXPECT_EQ(fitted.costs.statement, 150us);
  EXPECT_EQ(fitted.costs.row, 4us);
  EXPECT_EQ(fitted.costs.commit, 700us);
  EXPECT_EQ(fitted.costs.publish, 300us);
  EXPECT_EQ(fitted.broker.connections, 1);
}

}  // namespace
}  // namespace outboxlab::live
