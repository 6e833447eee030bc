// A run ends only when no message can still arrive, and a sweep ends only when every single fault has been tried.

#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

using testing::HasSubstr;

class RealDrillDraining : public Drilling {
 protected:
  void take_worker(const std::string& style) const {
    take("tests/drill/programs/worker", {{"drill.toml", R"(STYLE = "plain")", "STYLE = '" + style + "'"}});
  }
};
using RealSlowDrillDraining = RealDrillDraining;

TEST_F(RealDrillDraining, ASweepThatIsCutShortIsInconclusiveInEveryOutput) {
  take_worker("plain");
  expect_drill("--jobs 2 --runs 7 --junit report.xml --markdown report.md", 3,
               "at-least-once inconclusive.* single faults still untried; they would take about [0-9]");
  EXPECT_THAT(read("report.xml"), HasSubstr("<error"));
  EXPECT_THAT(read("report.md"), HasSubstr("INCONCLUSIVE"));
}

TEST_F(RealSlowDrillDraining, WaitsForACopyInAQueueWithATtl) {
  take_worker("retrying");
  add_fault("worker", "after COMMIT", "drop");
  for (const std::string place : {"queue", "message"}) {
    expect_drill(
        "--set 'programs.worker.env.EFFECT=INSERT INTO invoices VALUES (%(id)s)' --set programs.worker.env.TTL_ON=" +
            place,
        1, "effect-once VIOLATED");
  }
  expect_drill("--set programs.worker.env.TTL_ON=queue", 0, "Result: as expected");
}

TEST_F(RealSlowDrillDraining, TakesNeitherARecoveredDeliveryNorAStreamForWorkLeft) {
  for (const std::string style : {"recovering", "streaming"}) {
    take_worker(style);
    expect_drill("--set faults.max=0 --set expect.key-order=ignore", 0, "has committed the effect of m3");
  }
}

TEST_F(RealSlowDrillDraining, ARunThatDoesNotDrainIsReportedAndSavedLikeAFinding) {
  take_worker("plain");
  // The worker takes a lock in one transaction, and releases it in the next.
  const std::string locking =
      "--set 'programs.worker.env.EFFECT=INSERT INTO inbox VALUES (%(id)s || random()); COMMIT; BEGIN; "
      "INSERT INTO invoices SELECT %(id)s EXCEPT TABLE invoices; "
      "DELETE FROM inbox WHERE id = (SELECT max(id) FROM inbox WHERE strpos(id, %(id)s) > 0)' "
      "--set 'observe.pending=TABLE inbox' ";
  expect_drill(locking + "--set faults.kinds=error", 3, "drains: inconclusive \\(1 fault.* `pending` still gives");
  EXPECT_EQ(drill("outboxlab-out/drill.drains.toml").exit_code, 3);
}

TEST_F(RealSlowDrillDraining, AChargeThatArrivesAfterItsUndoStands) {
  take_worker("charging");
  write("drill.toml", read("drill.toml") + "[external]\n");
  expect_drill("--set faults.max=0", 0, "external-once holds no-orphan-action holds");
  add_fault("worker", "before HTTP to EXTERNAL_URL", "delay");
  for (const std::string longest : {"3s", "7s"}) {
    expect_drill("--set faults.longest=" + longest, 1, "has nothing to undo.* has acted 2 times");
  }
}

}  // namespace
}  // namespace outboxlab::tests
