#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {

namespace {

class RealSlowLanguage : public Drilling {
 protected:
  void expect_bug_found_and_fix_passed(const std::string& program, const std::string& rule) const {
    expect_found("at-least-once", rule, "--set programs." + program + ".env.BUG=1");
    expect_no_finding();
  }
};

TEST_F(RealSlowLanguage, Node) {
  take("tests/drill/programs/node");
  const ran installed = shell("npm install --no-audit --no-fund --ignore-scripts");
  ASSERT_EQ(installed.exit_code, 0) << installed.err;
  expect_bug_found_and_fix_passed("consumer", "acked-before-commit");
}

TEST_F(RealSlowLanguage, Go) {
  take("tests/drill/programs/go");
  expect_bug_found_and_fix_passed("consumer", "two-transactions");
}

TEST_F(RealSlowLanguage, Java) {
  take("tests/drill/programs/java");
  expect_bug_found_and_fix_passed("relay", "marked-before-confirm");
}

using RealSlowLibrary = RealSlowLanguage;

TEST_F(RealSlowLibrary, PgTransactionalOutboxRepeatsAnEffectAndAbandonsARow) {
  take("examples/drill/pg-transactional-outbox");
  const ran result = drill("drill.toml --all --jobs 32 --set faults.kinds=delay,netsplit");
  std::cout << result.out;
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, testing::ContainsRegex("effect-once +VIOLATED"));
  EXPECT_THAT(result.out, testing::ContainsRegex("relay-1 +CANNOT REACH the server.*among those given up on"));
  EXPECT_THAT(result.out, testing::HasSubstr("repeated, write-after-rollback in consumer"));
  EXPECT_THAT(result.out, testing::HasSubstr("parked, gives-up in relay"));
}

using RealSlowJobQueue = DrillingApplications;

TEST_F(RealSlowJobQueue, GraphileWorkerLocksAJobForFourHoursAfterAFailedCompletionUntilItsFix) {
  take("examples/drill/graphile-worker", {{"drill.toml", "within", "# within"}});
  add_fault("worker", R"(before delete from "graphile_worker"._private_jobs as jobs where id = ?::bigint)", "error");
  const auto recovery_of = [this](const std::string& version) {
    const ran result = drill("drill.toml --json --set 'programs.worker.env.VERSION=\"" + version + "\"'");
    EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
    const double seconds = nlohmann::json::parse(result.out).at("slowest_recovery").at("s");
    std::cout << version << " recovers in " << seconds << " s\n";
    return seconds;
  };
  // The library looks for old locks every 8 to 10 minutes.
  EXPECT_THAT(recovery_of("0.16.0"), testing::AllOf(testing::Ge(4 * 3600), testing::Le(4 * 3600 + 660)));
  EXPECT_LT(recovery_of("0.16.2"), 10);
  EXPECT_THAT(findings("", "--set observe.within=10m", "left-claimed"), testing::ElementsAre("recovers-in-time"));
}

}  // namespace

}  // namespace outboxlab::tests
