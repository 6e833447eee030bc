// Faults must reach a program however it is started, and whatever processes it has.

#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

class RealSlowDrillProcesses : public Drilling {
 protected:
  void take_worker() const { take("tests/drill/programs/worker"); }

  const std::string with_bug = "--set programs.worker.env.BUG=1 ";
  const std::string forking = "--set programs.worker.env.STYLE=forking ";
};

TEST_F(RealSlowDrillProcesses, ACrashReachesAProgramThatHasLeftItsGroupOrItsParent) {
  take_worker();
  add_fault("worker", "before COMMIT", "crash");
  for (const std::string run : {"timeout 600 /usr/bin/python3 worker.py", "setsid --fork /usr/bin/python3 worker.py",
                                "nohup /usr/bin/python3 worker.py & echo started"}) {
    expect_drill(with_bug + "--set 'programs.worker.run=" + run + "'", 1, "CRASHES.* m1 is lost");
    expect_drill("--jobs 1 --set 'programs.worker.run=" + run + "'", 0, "CRASHES.* restarts");
  }
}

TEST_F(RealSlowDrillProcesses, ACrashThatCannotReachTheProgramIsNoPass) {
  take_worker();
  add_fault("worker", "before COMMIT", "crash");
  // The test starts the worker itself, as a daemon would. `run` only passes its environment variables to the test.
  write("daemon.sh",
        "until [ -e done ]; do if mv job taken; then (. ./taken; exec /usr/bin/python3 worker.py) & fi; sleep 0.05; "
        "done");
  const ran result = shell(
      "sh daemon.sh >/dev/null 2>&1 & outboxlab drill drill.toml --jobs 1 --set 'programs.worker.run=[ -e $PORT ] || "
      "{ export -p >$PORT; cp $PORT new; mv new job; }; sleep 600'" +
      on_shared_servers() + "; code=$?; touch done; wait; exit $code");
  EXPECT_EQ(result.exit_code, 3) << result.out << result.err;
  EXPECT_THAT(result.out, testing::HasSubstr("not one that `run` has"));
}

TEST_F(RealSlowDrillProcesses, TheDeathOfAChildAloneIsAFaultOfItsOwn) {
  take_worker();
  expect_drill(forking + with_bug + "--set faults.kinds=crash,crash-child", 1, "at-least-once VIOLATED");
  EXPECT_THAT(read("outboxlab-out/drill.at-least-once.toml"), testing::HasSubstr(R"(do = "crash-child")"));
  expect_no_finding(forking + "--set faults.kinds=crash-child --set expect.key-order=ignore");
}

TEST_F(RealSlowDrillProcesses, SigtermGoesToTheMainProcessAloneAndNotToTheShellAboveIt) {
  take_worker();
  expect_no_finding(forking + with_bug +
                    "--set faults.kinds=sigterm --set 'programs.worker.run=/usr/bin/python3 worker.py; true'");
}

TEST_F(RealSlowDrillProcesses, OfAFloodOfOutputTheStartAndTheEndAreKept) {
  take_worker();
  add_fault("worker", "before COMMIT", "crash");
  expect_drill(with_bug + "--set programs.worker.env.STYLE=flooding", 1, "logs:");
  const std::string log = read("outboxlab-out/drill.at-least-once.logs/worker-1.log");
  EXPECT_LT(log.size(), 250'000);
  EXPECT_TRUE(log.starts_with("the start") && log.ends_with("the end\n"));
}

TEST_F(RealSlowDrillProcesses, ASetupThatNeverEndsIsStopped) {
  take_worker();
  expect_drill("--set 'setup=echo waiting; sleep 600' --set setup_timeout=1s", 2,
               "setup has not ended after 1s.* waiting");
}

}  // namespace
}  // namespace outboxlab::tests
