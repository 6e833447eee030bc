#include <fmt/format.h>

#include "live/servers/throwaway.hpp"
#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class RealSlowKafkaDrill : public DrillingOnKafka {
 protected:
  void expect_early_commit_found_and_fix_passed(const std::string& folder) const {
    take(folder);
    expect_found("at-least-once", "--set programs.consumer.env.BUG=1");
    EXPECT_THAT(read("told"), HasSubstr("sends `OffsetCommit` for m1"));
    expect_no_finding();
  }
};

TEST_F(RealSlowKafkaDrill, FindsAnEarlyCommitThroughLibrdkafka) {
  expect_early_commit_found_and_fix_passed("tests/drill/programs/librdkafka");
}

TEST_F(RealSlowKafkaDrill, FindsAnEarlyCommitThroughTheJavaClient) {
  expect_early_commit_found_and_fix_passed("tests/drill/programs/kafka-java");
}

TEST_F(RealSlowKafkaDrill, FindsTokensInEveryCodecOnADisposableCluster) {
  const live::kafka_server given([](const std::string& /*doing*/) {});
  take("tests/drill/programs/librdkafka");
  for (const char* codec : {"gzip", "snappy", "lz4", "zstd"}) {
    const ran result =
        drill(fmt::format("drill.toml --set faults.max=0 --set programs.relay.env.CODEC={} --kafka {} --disposable",
                          codec, given.address()));
    EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
    EXPECT_THAT(result.out,
                testing::AllOf(HasSubstr("before Produce"), HasSubstr("after Fetch"), HasSubstr("after OffsetCommit")))
        << codec;
  }
}

}  // namespace
}  // namespace outboxlab::tests
