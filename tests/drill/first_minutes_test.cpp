#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {

namespace {

using testing::HasSubstr;

class RealDrill : public Drilling {
 protected:
  void expect_message(const std::string& change, int exit_code, const std::vector<std::string>& parts) const {
    const ran result = drill("drill.toml --jobs 1 --set faults.max=0 --set faults.longest=300ms " + change);
    EXPECT_EQ(result.exit_code, exit_code) << result.out << result.err;
    for (const std::string& each : parts) {
      EXPECT_THAT(result.out + result.err, HasSubstr(each));
    }
  }
};

TEST_F(RealDrill, FindsTheExamplesBugAndSavesAFindingThatPassesOnceItIsFixed) {
  take_example();
  const ran found = drill(
      "drill.toml --jobs 5 --runs 14 --set faults.kinds=hold-crash --set faults.longest=700ms --junit report.xml");
  ASSERT_EQ(found.exit_code, 1) << found.out << found.err;
  EXPECT_THAT(found.err, HasSubstr("found: at-least-once: violated (1 message, 1 fault"));
  EXPECT_THAT(found.out, HasSubstr("sends `UPDATE outbox SET sent_at = now() WHERE id = ?` for m1"));
  EXPECT_THAT(found.out, testing::ContainsRegex("happened again in [45] of 5"));
  EXPECT_THAT(read("report.xml"), testing::ContainsRegex(R"(file="relay.py" line="[0-9]+"><failure)"));
  EXPECT_TRUE(exists("outboxlab-out/drill.at-least-once.logs/relay-1.log"));

  take_example({confirms});
  const ran fixed = drill("outboxlab-out/drill.at-least-once.toml --jobs 1");
  EXPECT_EQ(fixed.exit_code, 0) << fixed.out << fixed.err;
  EXPECT_THAT(fixed.out, HasSubstr("CRASHES"));
}

TEST_F(RealDrill, SaysWhatToChangeWhenAProgramDoesNotStart) {
  take_example({{"relay.py", "import pika", "import no_such_module"}});
  expect_message("", 2, {"drill.toml:", "relay does not start", "No module named 'no_such_module'"});
}

using RealSlowDrill = RealDrill;

TEST_F(RealSlowDrill, ShowsWhatTheBaselineRunSaw) {
  take_example();
  expect_message("", 0, {"has committed the effect of m3", "consumer   before basic.ack"});
}

TEST_F(RealSlowDrill, SaysWhatToChangeInTheFirstFiveMinutes) {
  take_example();
  expect_message("--set observe.applied=invoice", 2, {R"(unknown table "invoice"; did you mean "invoices"?)"});
  expect_message("--set observe.applied=inbox", 3, {"never seen in inbox", "invoices: 1 write"});
  expect_message("--set 'observe.pending=SELECT sent FROM outbox'", 2, {"the query fails", "sent"});
  expect_message("--set programs.relay.env.PGSSLMODE=require", 2, {"demands TLS"});
  expect_message("--set 'setup=psql -c nonsense'", 2, {"setup has failed", "syntax error"});
  take_example({{"service.py", "201 if place(body)", "500 if body"}});
  expect_message("", 2, {"is answered with 500", "POST /orders"});
}

TEST_F(RealSlowDrill, NeverPassesAFaultThatDidNotFireOrARunThatDidNotDrain) {
  take_example();
  expect_message("--set 'observe.pending=SELECT 1'", 3, {"did not drain", "`pending` still gives 1"});
  write("drill.toml", read("drill.toml") + "[[inject]]\nnode = 'relay'\nat = 'before VACUUM'\ndo = 'crash'\n");
  expect_message("", 3, {"the fault never fired"});
}

TEST_F(RealSlowDrill, WaitsForARowThatLooksParkedWhileItIsUnderWay) {
  take_example({{"drill.toml", "pending = \"SELECT count(*)", "parked = \"SELECT payload"},
                {"relay.py", "broker.sleep(0.1)", "broker.sleep(1.5)"}});
  expect_message("--set faults.longest=4s", 0, {"has committed the effect of m3"});
}

TEST_F(RealSlowDrill, GoesOnToPairsOfFaults) {
  take_example({confirms});
  const ran result = drill("drill.toml --runs 40 --set faults.kinds=netsplit --set faults.longest=1s");
  EXPECT_EQ(result.exit_code, 0) << result.out;
  EXPECT_THAT(result.out, testing::ContainsRegex("single faults and [0-9]+ pairs"));
}

}  // namespace

}  // namespace outboxlab::tests
