#include <nlohmann/json.hpp>

#include "sim/search/mpi/mpi_job.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string short_scaling = "bench relay-scaling --set workload.duration=2s --runs 2000 ";

TEST_F(Program, BenchMarksTheCheapestCombinationThatIsFastEnoughAndRight) {
  const ran sized =
      lab(short_scaling +
          "--vary relay.count=1,2,4 --vary relay.coordination=skip-locked,partition --require 'p99<300ms' --json");
  EXPECT_EQ(sized.exit_code, 0);
  std::vector<std::string> cheapest;
  for (const std::string& line : split(sized.out, '\n')) {
    const auto row = nlohmann::json::parse(line);
    for (const char* field :
         {"throughput_per_s", "backlog_peak", "oldest_unsent_s", "drain_s", "duplicates", "headroom"}) {
      EXPECT_TRUE(row[field].is_number()) << field;
    }
    EXPECT_EQ(row["keeps_claims"], row["set"]["relay.count"] == 1 || row["set"]["relay.coordination"] == "partition");
    if (row["cheapest"]) {
      cheapest.push_back(row["set"].dump());
    }
  }
  EXPECT_THAT(cheapest, testing::ElementsAre(R"({"relay.coordination":"partition","relay.count":2})"));
}

TEST_F(Program, BenchFailsARequirementThatOnlyAWrongDesignMeets) {
  const ran sized = lab(short_scaling + "--set relay.coordination=skip-locked --require 'throughput>=1000'");
  EXPECT_EQ(sized.exit_code, 1);
  EXPECT_THAT(sized.out, HasSubstr("BREAKS key-order"));
  EXPECT_THAT(sized.out, HasSubstr("modelled, not measured"));
}

TEST_F(Program, BenchApprovesNothingThatCannotTakeTheLoadAndNamesEachShortStage) {
  write("a.toml", "[workload]\nrate = 3000\nduration = '2s'\nkeys = 1000\n[relay]\nbatch = 100\npoll = '10ms'\n");
  const std::string sizing = "bench a.toml --runs 100 --require 'p99<1m'";
  const ran sized = lab(sizing);
  EXPECT_EQ(sized.exit_code, 1);
  for (const char* part : {"OVERLOADED", "the service cannot take the load", "the consumer cannot take the load"}) {
    EXPECT_THAT(sized.out, HasSubstr(part));
  }
  const auto row = nlohmann::json::parse(lab(sizing + " --json --set consumer.count=3 --set workload.writers=1").out);
  EXPECT_LT(row["latency_ms"]["p99"], 1000);
  EXPECT_GT(row["arrival_latency_ms"]["p99"], 5000);
}

TEST_F(Program, BenchBlamesTheKeysOnlyIfMoreOfThemWouldHelp) {
  const auto report_on = [this](const std::string& design, const std::string& rate) {
    return lab("bench " + design + " --runs 10 --set workload.duration=2s --set workload.rate=" + rate).out;
  };
  const auto blames_keys =
      AllOf(HasSubstr("the relay cannot take the load, as it is limited by the keys"), Not(HasSubstr("relay.batch")));
  EXPECT_THAT(report_on("leased-relays-ordered", "500"), blames_keys);
  EXPECT_THAT(report_on("hot-key", "500"), blames_keys);
  EXPECT_THAT(report_on("leased-relays-ordered", "5"), HasSubstr("the relay is limited by the keys"));
  EXPECT_THAT(report_on("leased-relays-ordered --set workload.keys=each", "500"), Not(HasSubstr("by the keys")));
  EXPECT_THAT(report_on("textbook --set relay.batch=1", "1500"),
              HasSubstr("the relay cannot take the load; it needs a larger relay.batch"));
}

TEST_F(Program, BenchGivesNoStageLessCapacityThanItDelivered) {
  const auto row = nlohmann::json::parse(lab(short_scaling + "--json --set relay.count=2 --set relay.batch=10").out);
  EXPECT_GE(row["capacity_per_s"]["relay"], row["throughput_per_s"]);
}

TEST_F(Program, BenchWritesCsvAndASelfContainedPage) {
  ASSERT_EQ(lab("bench textbook --runs 100 --set 'title=</script>\"&' --vary 'relay.backoff=[\"1s\",\"2s\"],3s' --csv "
                "a.csv --html a.html")
                .exit_code,
            0);
  const auto rows = split(read("a.csv"), '\n');
  ASSERT_EQ(rows.size(), 3);
  EXPECT_THAT(rows[0], HasSubstr("relay.backoff,format,throughput_per_s,latency_ms_p50"));
  EXPECT_THAT(rows[1], HasSubstr(R"("[""1s"",""2s""]")"));
  EXPECT_THAT(read("a.html"), HasSubstr("&lt;/script&gt;&quot;&amp;"));
  EXPECT_THAT(read("a.html"), Not(testing::ContainsRegex("<script|https?:|src=")));
}

TEST_F(Program, BenchRefusesBadInputBeforeItRuns) {
  for (const char* bad :
       {"--vary relay.count", "--vary relay.cuont=1", "--vary relay.count=1,0",
        "--vary relay.count=1 --vary relay.count=2", "--require p99", "--require 'p99<5'", "--require 'speed>1'",
        "--require 'throughput>1,000'", "--set workload.rate=1000000 --set workload.duration=1d"}) {
    EXPECT_EQ(lab(std::string("bench textbook ") + bad).exit_code, 2) << bad;
  }
}

TEST_F(Program, AdviseRanksRemediesByThroughput) {
  std::vector<double> rates;
  const auto lines = split(lab("advise leased-relays --keep relay.count --runs 2000 --json").out, '\n');
  std::ranges::transform(lines, std::back_inserter(rates),
                         [](const auto& line) { return nlohmann::json::parse(line)["throughput_per_s"]; });
  EXPECT_TRUE(std::ranges::is_sorted(rates, std::greater()));
  EXPECT_GT(rates.back(), 1000) << "three keys would hold head-of-key to a few dozen";
  EXPECT_THAT(lines.front(), HasSubstr("\"gives_up\":[]"));
}

TEST_F(Program, AClusterReportsWhatOneProcessDoes) {
  if (!sim::mpi_job::is_available()) {
    GTEST_SKIP() << "built without MPI";
  }
  const std::string mpirun =
      "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 timeout 120 mpirun --oversubscribe --mca btl self,tcp "
      "--mca btl_tcp_if_include lo --mca oob_tcp_if_include lo -n 3 outboxlab ";
  for (const std::string command : {"check leased-relays no-inbox --all --json --runs 1001",
                                    "check no-inbox --exhaustive 1 --set workload.messages=1"}) {
    const ran alone = lab(command);
    const ran together = shell(mpirun + command);
    EXPECT_EQ(together.exit_code, alone.exit_code) << together.err;
    EXPECT_EQ(together.out, alone.out);
  }
  const ran refused = shell(mpirun + "check missing.toml");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.err, HasSubstr("missing.toml: cannot be read"));
}

}  // namespace
}  // namespace outboxlab::tests
