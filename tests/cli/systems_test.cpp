#include <nlohmann/json.hpp>

#include "tests/support/program.hpp"

namespace outboxlab::tests {
namespace {

using testing::HasSubstr;

class ASystem : public Program {
 protected:
  [[nodiscard]] std::string counterexample() const {
    const ran checked = lab("check saga-overtaken --runs 3000");
    EXPECT_THAT(checked.out, HasSubstr("orders = cancelled, billing = charged"));
    return "outboxlab-out/saga-overtaken.consistent.toml";
  }
};

TEST_F(ASystem, IsReplayedDrawnTracedAndAudited) {
  const std::string file = counterexample();
  EXPECT_EQ(lab("replay " + file + " --html page.html --mermaid chart.mmd --trace run.jsonl").exit_code, 0);
  EXPECT_THAT(read("page.html"), HasSubstr("billing-consumer-1"));
  EXPECT_THAT(read("chart.mmd"), HasSubstr("OrderCancelled"));

  const ran audited = lab("audit run.jsonl --scenario saga-overtaken");
  EXPECT_EQ(audited.exit_code, 0);
  EXPECT_THAT(audited.out, HasSubstr("orders = cancelled, billing = charged"));
  EXPECT_THAT(lab("audit run.jsonl").out, HasSubstr("add --scenario"));
}

TEST_F(ASystem, IsFixedByAdviceForOneService) {
  EXPECT_THAT(lab("advise chain-dual-write --runs 2000").out,
              HasSubstr("1. --set services.billing.service.write=outbox\n"));
}

TEST_F(ASystem, IsTakenBeyondItsBounds) {
  EXPECT_THAT(lab("check chain-dual-write-fixed --runs 2000").out, HasSubstr("a handler always fails: request"));
}

TEST_F(ASystem, IsSizedEndToEndAndByService) {
  const auto sized = [this](const std::string& more) {
    return nlohmann::json::parse(
        lab("bench chain-dual-write-fixed --runs 10 --json --set workload.duration=5s " + more).out);
  };
  // Each of the two relays adds half a poll, on average.
  const double usual = sized("")["latency_ms"]["p50"];
  EXPECT_GT(sized("--set services.billing.relay.poll=2s")["latency_ms"]["p50"], usual + 500);
  EXPECT_EQ(sized("--set services.shipping.costs.handler=20ms")["bottleneck"], "shipping consumer");
  EXPECT_EQ(sized("--set services.billing.costs.handler=20ms")["bottleneck"], "billing consumer");
}

TEST_F(ASystem, IsRefusedByLiveWithTheReason) {
  const ran refused = lab("live shop");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.err, testing::AnyOf(HasSubstr("services"), HasSubstr("built without")));
}

}  // namespace
}  // namespace outboxlab::tests
