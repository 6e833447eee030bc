#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class RealReplication : public DrillingApplications {
 protected:
  void SetUp() override {
    DrillingApplications::SetUp();
    take("tests/drill/programs/replication");
  }
};

TEST_F(RealReplication, AChangeComesAgainUnlessItsPositionWasConfirmed) {
  add_fault("reader", "before INSERT INTO invoices VALUES (1) ON CONFLICT DO NOTHING", "hold-crash");
  EXPECT_THAT(findings(""), IsEmpty());
  EXPECT_THAT(findings("EARLY=1"), ElementsAre("at-least-once"));
}

using RealSlowReplication = RealReplication;

TEST_F(RealSlowReplication, PassesASoundReaderWithFaultsAtChangesAndPositions) {
  expect_drill("", 0, "after a replicated change.*before a confirmed position");
}

}  // namespace
}  // namespace outboxlab::tests
