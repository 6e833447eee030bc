#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class RealRedisDrill : public DrillingApplications {
 protected:
  void SetUp() override {
    DrillingApplications::SetUp();
    take("tests/drill/programs/redis");
  }
};

TEST_F(RealRedisDrill, AnEntryStaysPendingUnlessAConsumerClaimsIt) {
  add_fault("consumer", "after redis XREADGROUP orders", "crash");
  EXPECT_THAT(findings(""), IsEmpty());
  EXPECT_THAT(findings("NO_CLAIM=1", "", "never-redelivered"), ElementsAre("at-least-once"));
}

using RealSlowRedisDrill = RealRedisDrill;

TEST_F(RealSlowRedisDrill, PassesASoundStream) { expect_no_finding(); }

TEST_F(RealSlowRedisDrill, ARestartLosesWhatIsNotPersisted) {
  EXPECT_THAT(findings("", "--set faults.kinds=restart --set servers.cache.settings.appendonly=no", "broker-forgot"),
              ElementsAre("at-least-once"));
}

TEST_F(RealSlowRedisDrill, APopAndAChannelDeliverAtMostOnce) {
  for (const char* queue : {"QUEUE=list", "QUEUE=channel"}) {
    EXPECT_THAT(findings(queue, "--set faults.max=0"), IsEmpty());
    EXPECT_THAT(findings(queue, "--set faults.kinds=crash"), ElementsAre("at-least-once"));
  }
}

// A crash before the acknowledgement repeats the effect only once the entry is claimed, long after `pending` is empty.
TEST_F(RealSlowRedisDrill, WaitsForWorkThatOnlyRedisHolds) {
  take("tests/drill/programs/redis", {{"drill.toml", " UNIQUE", ""}});
  add_fault("consumer", "before redis XACK orders", "crash");
  EXPECT_THAT(findings(""), ElementsAre("effect-once"));
}

TEST_F(RealSlowRedisDrill, NamesTheCauseOfAMistake) {
  expect_drill("--set 'programs.relay.env.REDIS_URL=redis://:wrong@cache'", 2, "cache has refused relay: WRONGPASS");
  expect_drill("--set 'programs.relay.env.REDIS_URL=rediss://cache'", 2, "demands TLS.*not rediss://");
  expect_drill("--set servers.cache.settings.appendonly=perhaps", 2, "with these settings");
}

}  // namespace
}  // namespace outboxlab::tests
