#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class RealSlowSqs : public DrillingApplications {
 protected:
  void SetUp() override {
    DrillingApplications::SetUp();
    take("tests/drill/programs/sqs");
  }
};

TEST_F(RealSlowSqs, PassesASoundRelayAndConsumerButForTheirOrder) {
  EXPECT_THAT(findings("QUEUE=orders", "--set expect.key-order=ignore"), IsEmpty());
}

TEST_F(RealSlowSqs, FindsARelayThatIgnoresAFailedEntry) {
  EXPECT_THAT(findings("BUG=ignore-failed", "--set faults.kinds=partial-batch,drop", "ignores-refusal"),
              ElementsAre("at-least-once"));
}

TEST_F(RealSlowSqs, OnlyAStandardQueueReordersAndDeliversAgain) {
  EXPECT_THAT(findings("BUG=no-check QUEUE=orders", "--set faults.kinds=reorder,duplicate"),
              ElementsAre("effect-once", "key-order"));
  expect_drill("--set faults.kinds=reorder,duplicate", 3, "no fault of faults.kinds fits");
}

TEST_F(RealSlowSqs, NamesTheCauseOfAMistake) {
  expect_drill("--set 'programs.relay.env.AWS_ENDPOINT_URL=https://aws:4566'", 2, "demands TLS.*not https://");
  expect_drill("--set 'servers.aws.queues=[\"no such name\"]'", 2, "SQS has refused");
}

}  // namespace
}  // namespace outboxlab::tests
