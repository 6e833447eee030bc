#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class RealMysql : public DrillingApplications {
 protected:
  void SetUp() override {
    DrillingApplications::SetUp();
    take("tests/drill/programs/mysql");
  }

  /// Each way to retry is wrong after one of the two errors, and right after the other.
  void expect_each_error_to_have_its_own_effect(const std::string& arguments) const {
    EXPECT_THAT(findings("RETRY=statement", arguments + " --set faults.kinds=error", "retried-after-rollback"),
                testing::Contains("at-least-once"));
    EXPECT_THAT(findings("RETRY=statement", arguments + " --set faults.kinds=lock-timeout"), IsEmpty());
    EXPECT_THAT(findings("RETRY=all", arguments + " --set faults.kinds=error"), IsEmpty());
    EXPECT_THAT(findings("RETRY=all", arguments + " --set faults.kinds=lock-timeout", "retried-without-rollback"),
                ElementsAre("effect-once"));
  }
};

TEST_F(RealMysql, ADeadlockUndoesTheStatementsBeforeIt) {
  add_fault("worker", "before UPDATE totals SET billed = billed + 1", "error");
  EXPECT_THAT(findings("RETRY=statement"), ElementsAre("at-least-once"));
}

using RealSlowMysql = RealMysql;

TEST_F(RealSlowMysql, PassesASoundWorker) { expect_no_finding(); }

TEST_F(RealSlowMysql, GivesEachErrorItsEffectWithTextStatements) { expect_each_error_to_have_its_own_effect(""); }

TEST_F(RealSlowMysql, GivesEachErrorItsEffectWithPreparedStatements) {
  expect_each_error_to_have_its_own_effect(
      "--set 'build=npm install --silent' --set 'programs.worker.run=node worker.js'");
}

TEST_F(RealSlowMysql, JudgesInvariantsAndTheOutcome) {
  take("tests/drill/programs/mysql",
       {{"drill.toml", "committed = \"outbox\"\napplied = \"invoices\"", R"(state = ["totals", "invoices"])"},
        {"drill.toml", "[faults]", R"([[invariant]]
          name = "counted"
          same = ["SELECT count(*) FROM invoices", "SELECT billed FROM totals"]
          [faults])"}});
  EXPECT_THAT(findings("", "--set faults.kinds=lock-timeout,restart"), IsEmpty());
  EXPECT_THAT(findings("RETRY=all", "--set faults.kinds=lock-timeout"), ElementsAre("counted", "same-outcome"));
}

TEST_F(RealSlowMysql, FindsATokenInAColumnOfTypeUuid) {
  take("tests/drill/programs/mysql", {{"schema.sql", "char(36)", "uuid"}});
  EXPECT_THAT(findings("", "--set faults.max=0"), IsEmpty());
}

TEST_F(RealSlowMysql, NamesTheCauseOfAMistake) {
  expect_drill("--set servers.db.password=other", 2, "db has refused worker: Access denied");
  expect_drill("--set observe.applied=invoice", 2, "invoice.*invoices");
  expect_drill("--set servers.db.settings.no-such-option=1", 2, "with these settings.*no-such-option");
  expect_drill("--set 'programs.worker.run=mariadb --ssl-verify-server-cert -h db'", 2,
               "demands TLS.*ssl-mode=DISABLED");
  expect_drill("--set 'programs.worker.run=echo no such column; sleep 9999'", 3,
               "worker has made no call.*no such column");
  write("schema.sql", "SELECT 1;\nCREATE TABEL t;\n");
  expect_drill("", 2, "schema.sql:2: You have an error");
}

}  // namespace
}  // namespace outboxlab::tests
