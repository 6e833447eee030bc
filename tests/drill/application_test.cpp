// Drills of whole applications, in private networks and on the virtual clock.

#include <fmt/format.h>

#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class RealApplication : public DrillingApplications {
 protected:
  void take_bank(const std::vector<edit>& edits = {}) const { take("tests/drill/programs/bank", edits); }

  [[nodiscard]] nlohmann::json result_of(const std::string& arguments) const {
    const ran result = drill("drill.toml --json " + arguments);
    EXPECT_LT(result.exit_code, 2) << result.out << result.err;
    return nlohmann::json::parse(result.out);
  }

  [[nodiscard]] ran drill_without(const std::string& calls, const std::string& arguments) const {
    return shell(fmt::format(
        "/usr/bin/python3 '{}' {} outboxlab drill drill.toml --jobs 1 --set faults.max=0 --set faults.longest=300ms {}",
        source_path("tests/drill/programs/forbid.py").string(), calls, arguments));
  }
};

TEST_F(RealApplication, FindsARetryWithNoKeyAndSavesAFindingThatPassesOnceItIsFixed) {
  take_bank();
  const ran found = shell("BUG=1 outboxlab drill drill.toml --jobs 2 --set faults.kinds=drop");
  ASSERT_EQ(found.exit_code, 1) << found.out << found.err;
  EXPECT_THAT(found.out,
              AllOf(HasSubstr("bank gives 20, but must give no row"), HasSubstr("bank.deposits has an extra"),
                    HasSubstr("LOSES THE REPLY"), HasSubstr("leaves out bank.deposits.id")));
  const ran fixed = drill("outboxlab-out/drill.paid-once.toml");
  EXPECT_EQ(fixed.exit_code, 0) << fixed.out << fixed.err;
}

using RealSlowApplication = RealApplication;

// This is the CI job of docs/review.md.
TEST_F(RealSlowApplication, StaysGreenOnAnAcceptedFindingAndTurnsRedOnANewOne) {
  take_bank();
  const std::string job =
      "GITHUB_ACTIONS=true BUG=1 outboxlab drill drill.toml --time 30m --set faults.max=1 --set faults.kinds=drop "
      "--markdown review.md --junit drill.xml";
  const ran first = shell(job);
  ASSERT_EQ(first.exit_code, 1) << first.out << first.err;
  EXPECT_THAT(first.err, HasSubstr("::error file=drill.toml,line=1,title=paid-once is violated::"));
  EXPECT_THAT(read("review.md").substr(0, read("review.md").find("<details>")),
              HasSubstr("Fix: send an Idempotency-Key"));
  EXPECT_THAT(shell(job).out, HasSubstr("a saved finding still fails"));

  const std::size_t start = first.out.find("[[accept]]");
  write("drill.toml", read("drill.toml") + first.out.substr(start, first.out.rfind("why = \"...\"\n") - start));
  for (const char* part : {"1/2", "2/2"}) {
    const ran accepted = shell(job + " --part " + part);
    EXPECT_EQ(accepted.exit_code, 0) << accepted.out << accepted.err;
  }

  write("drill.toml",
        read("drill.toml") + "[[invariant]]\nname = 'one-deposit'\nnone = 'SELECT FROM deposits OFFSET 1'\n");
  const ran red = shell(job);
  EXPECT_EQ(red.exit_code, 1) << red.out << red.err;
  EXPECT_THAT(red.out, AllOf(testing::ContainsRegex("one-deposit +VIOLATED"),
                             testing::ContainsRegex("paid-once +violated .*accepted")));
}

TEST_F(RealSlowApplication, PassesASoundOneAndListsWhatEachPartMet) {
  take_bank();
  const nlohmann::json result = result_of("");
  EXPECT_EQ(result["claims"]["same-outcome"]["verdict"], "holds") << result;
  EXPECT_EQ(result["clock"], "virtual");
  ASSERT_EQ(result["participants"].size(), 4);
  for (const nlohmann::json& each : result["participants"]) {
    EXPECT_TRUE(each["faults"].contains("restart") && each["faults"].contains("delay")) << each;
  }
  expect_drill("--set faults.kinds=error", 3, "tally is used by the workload, but has met no fault");
}

TEST_F(RealSlowApplication, TriesAFaultJustPastATimeout) {
  take_bank();
  const int with_timeouts = result_of("--set faults.kinds=delay")["runs"];
  EXPECT_GT(with_timeouts, result_of("--set faults.kinds=delay --set faults.longest=10s")["runs"]);
}

TEST_F(RealSlowApplication, OutwaitsALongBackoffAndJudgesTheRecoveryTime) {
  take_bank();
  add_fault("gateway", "after POST http://accounts/deposits", "drop");
  const nlohmann::json result =
      result_of("--set programs.gateway.env.BUG=1 --set programs.gateway.env.RETRY_AFTER=900 --set observe.within=2m");
  EXPECT_EQ(result["claims"]["paid-once"]["verdict"], "violated");
  EXPECT_EQ(result["claims"]["recovers-in-time"]["verdict"], "violated");
  EXPECT_NEAR(result["slowest_recovery"]["s"].get<double>(), 900, 5);
}

TEST_F(RealSlowApplication, JudgesACommandAndFindsWhatIsFalseWithNoFault) {
  take_bank({{"drill.toml", "[faults]",
              "[[invariant]]\nname = 'rich'\nrun = 'test $(psql -Atc \"SELECT sum(amount) FROM deposits\") = 99 || "
              "{ echo too poor; exit 3; }'\n[faults]"}});
  expect_drill("--set faults.max=0", 1, "rich: violated .0 faults.*exits with code 3: too poor");
}

TEST_F(RealSlowApplication, TakesAWorkloadThatAFaultHasKilledForFailed) {
  take_bank({{"drill.toml", "/usr/bin/python3 bank.py test", "psql -c 'INSERT INTO deposits (amount) VALUES (10)'"}});
  EXPECT_EQ(result_of("--set faults.kinds=crash,delay")["claims"]["same-outcome"]["verdict"], "holds");
}

TEST_F(RealSlowApplication, IsInconclusiveIfTheWorkloadChangesNothing) {
  take_bank();
  expect_drill("--set send.run=/bin/true", 3, "the workload has changed nothing");
}

TEST_F(RealSlowApplication, NamesTheLineOfAMistakeBeforeTheSweep) {
  const std::vector<std::pair<edit, std::string>> mistakes{
      {{"drill.toml", "sum(amount) FROM", "sum(amont) FROM"}, "drill.toml:33: the query fails: .*amont"},
      {{"drill.toml", "bank.deposits", "bank.deposit"}, "drill.toml:29: unknown table .deposit.; did you mean"},
      {{"drill.toml", "port = 7000", "port = 7001"}, "drill.toml:13: tally has not opened port 7001"},
      {{"bank.py", "localhost/bank", "localhost/banks"},
       "drill.toml:4: db has refused accounts: database .banks. does not exist"},
      {{"drill.toml", "\"open\"", "\"shut\""}, "drill.toml:4: db has refused accounts: password authentication failed"},
      {{"schema.sql", "CREATE", "\n\nCRATE"}, "schema.sql:3: syntax error"},
      {{"bank.py", "localhost:8000", "localhost:8001"},
       "drill.toml:26: sender exits with code 1.* It can reach only db:5432"}};
  for (const auto& [mistake, message] : mistakes) {
    // `setup` would wait 90 s of real time for the port.
    take_bank({mistake, {"drill.toml", "setup = ", mistake.after == "port = 7001" ? "# " : "setup = "}});
    expect_drill("--jobs 1", 2, message);
  }
}

TEST_F(RealSlowApplication, NeedsNoRoot) {
  take_bank();
  const std::string as_user = ::geteuid() == 0 ? "setpriv --reuid daemon --regid daemon --clear-groups" : "";
  const ran result = shell("cp $(command -v outboxlab) lab && chmod -R a+rwX . && " + as_user +
                           " ./lab drill drill.toml --clock virtual --set faults.kinds=crash,restart");
  EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
  EXPECT_EQ(result.err, "");
}

TEST_F(RealSlowApplication, UsesVariablesAndTheRealClockWhereTheSystemForbidsMore) {
  take_bank({{"drill.toml", "databases", "port = 25432\ndatabases"}});
  setenv("USE_VARIABLES", "1", 1);  // NOLINT(concurrency-mt-unsafe)
  const ran with_variables = drill_without("ptrace,unshare", "");
  unsetenv("USE_VARIABLES");  // NOLINT(concurrency-mt-unsafe)
  EXPECT_EQ(with_variables.exit_code, 0) << with_variables.out << with_variables.err;
  EXPECT_THAT(with_variables.err, HasSubstr("using the real clock, as this system forbids tracing"));

  const ran refused = drill_without("ptrace", "--clock virtual");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.err, HasSubstr("--cap-add SYS_PTRACE"));

  const ran fixed = drill_without(
      "unshare", "--set setup= --set servers.tally.env.USE_VARIABLES=1 --set 'programs.gateway.run=/bin/false'");
  EXPECT_EQ(fixed.exit_code, 2);
  EXPECT_THAT(fixed.err,
              AllOf(HasSubstr("Fixed addresses do not work here"), HasSubstr("apparmor_restrict_unprivileged_userns")));
}

TEST_F(RealSlowApplication, GivesRealTimeToAProgramThatSpins) {
  take_bank({{"drill.toml", "[send]", "[programs.spinner]\nrun = 'while true; do :; done'\n[send]"}});
  const ran result = drill("drill.toml --json --set faults.max=0 --set observe.state=[] --set faults.longest=20s");
  EXPECT_THAT(result.err, HasSubstr("using the real clock, as spinner never idles"));
  EXPECT_EQ(nlohmann::json::parse(result.out)["clock"], "real");
}

TEST_F(RealSlowApplication, LeavesNoProcessBehindIfItIsKilledWhileAProgramIsPaused) {
  take_bank();
  add_fault("gateway", "before POST http://accounts/deposits", "pause");
  write("drill.toml", read("drill.toml") + "for = '6h'\n");
  const ran result = shell(R"sh(
      mkdir tmp && chmod a+rx .
      TMPDIR=$PWD/tmp outboxlab drill drill.toml --set faults.longest=10s --set 'observe.state=[]' &
      ours() { grep -lszx "TMPDIR=$PWD/tmp/.*\|HOME=$PWD/tmp/.*" /proc/[0-9]*/environ | cut -d/ -f3; }
      stopped() { for each in $(ours); do grep -ls '(python3) t' /proc/$each/stat; done; }
      until first=$(stopped); [ -n "$first" ] && sleep 0.5 && [ "$first" = "$(stopped)" ]; do kill -0 $! || exit 2; done
      kill -9 $!
      for try in $(seq 100); do [ -z "$(ours)$(ls tmp)" ] && exit 0; sleep 0.1; done; ours; ls tmp; exit 1)sh");
  EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
}

class RealSlowShop : public DrillingApplications {
 protected:
  /// Sweeps the shop with one of its bugs, until the invariant and `same-outcome` have each given a finding.
  void expect_found_by(const std::string& bug, const std::string& invariant, const std::string& kinds,
                       const std::string& rule, const std::string& source) const {
    take("examples/drill/shop");
    const std::vector<std::string> claims{invariant, "same-outcome"};
    const ran result =
        shell("export BUG=" + bug + "; " + sweep_until_found(claims, "--json --set faults.kinds=" + kinds));
    ASSERT_EQ(result.exit_code, 1) << result.out << read("told");
    for (const std::string& claim : claims) {
      const nlohmann::json found = nlohmann::json::parse(result.out).at("claims").at(claim);
      EXPECT_GE(found.at("repeats").at(0), 4) << read("told");
      EXPECT_EQ(found.at("diagnosis").value("rule", ""), rule);
      EXPECT_EQ(found.at("diagnosis").value("file", ""), source);
    }
    std::cout << read("told");
  }
};

TEST_F(RealSlowShop, PaysTwiceIfTheEventIdIsMadeAtPublishTime) {
  expect_found_by("fresh-event-id", "merchant-paid", "crash", "id-differs", "orders/relay.py");
}
TEST_F(RealSlowShop, LosesAPaymentIfARetryDoesNotSeekBack) {
  expect_found_by("no-seek", "merchant-paid", "error", "acked-after-failure", "ledger/ledger.py");
}
TEST_F(RealSlowShop, LosesMoneyIfATransferTakesTwoTransactions) {
  expect_found_by("two-transactions", "money-kept", "error", "two-transactions", "ledger/ledger.py");
}
TEST_F(RealSlowShop, AwardsPointsTwiceIfARetriedPostHasNoKey) {
  expect_found_by("no-idempotency-key", "points-earned", "drop", "retry-without-key", "ledger/ledger.py");
}

TEST_F(RealSlowShop, PassesAWholeSweepWithNoBug) {
  take("examples/drill/shop");
  expect_no_finding();
}

}  // namespace
}  // namespace outboxlab::tests
