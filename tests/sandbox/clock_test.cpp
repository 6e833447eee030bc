// Tests of the virtual clock on real programs.

#include <fmt/format.h>

#include "drill/sandbox/virtual_clock.hpp"
#include "servers/postgres/server.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::HasSubstr;
using testing::Key;

class VirtualClock : public Program {
 protected:
  void SetUp() override {
    if (const std::optional<std::string> obstacle = drill::obstacle_to_virtual_clock()) {
      GTEST_SKIP() << *obstacle;
    }
    time = drill::make_virtual_clock(1s);
  }

  std::unique_ptr<servers::child> start(const std::string& line, drill::worker_clock& on) {
    servers::command started = servers::in_shell(line, folder(), servers::inherited_environment());
    started.confined_by =
        on.confinements_for({"app", true, [this](std::uint16_t port) { return port == database_port; }});
    output = std::make_shared<servers::capped_output>();
    return std::make_unique<servers::child>(started, output);
  }

  /// Runs a command to its end, and returns its output.
  std::string run(const std::string& line, drill::worker_clock& on) {
    const auto running = start(line, on);
    on.note_activity();
    while (!running->exit_code()) {
      on.tick();
    }
    running->wait_for_output();
    return output->text();
  }

  std::string run_python(const std::string& code) {
    write("app.py", "import ctypes, os, select, socket, struct, time\nlibc = ctypes.CDLL(None)\n" + code);
    return run("/usr/bin/python3 app.py", *time);
  }

  std::unique_ptr<drill::worker_clock> time;
  std::shared_ptr<servers::capped_output> output;
  int database_port = 0;
};

TEST_F(VirtualClock, SkipsASleepAndShowsItOnEveryWayToReadTheTime) {
  EXPECT_EQ(run_python(R"(
def read():
    raw = (ctypes.c_long * 2)()
    libc.syscall(228, 0, raw)
    old = (ctypes.c_long * 2)()
    libc.gettimeofday(old, None)
    return time.time(), time.monotonic(), raw[0], old[0], libc.time(None), libc.syscall(201, None), time.process_time()
before = read()
time.sleep(600)
print(*(round((after - first) / 60) for first, after in zip(before, read())))
)"),
            "10 10 10 10 10 10 0\n");
}

TEST_F(VirtualClock, StampsFilesWithTheVirtualTime) {
  EXPECT_EQ(run_python(R"py(
time.sleep(300)
open("beat", "w").close()
time.sleep(120)
by_statx = int(os.popen("stat -c %Y beat").read())
print(*(round((time.time() - stamp) / 60) for stamp in [os.stat("beat").st_mtime, os.stat("beat").st_ctime, by_statx]))
os.utime("beat", (time.time(), time.time()))
print(round((time.time() - os.stat("beat").st_mtime) / 60))
)py"),
            "2 2 2\n0\n");
}

TEST_F(VirtualClock, JumpsFarEvenIfAProgramPollsEveryMillisecond) {
  EXPECT_THAT(
      run_python("end, turns = time.monotonic() + 300, 0\nwhile time.monotonic() < end: time.sleep(0.001); turns += 1\n"
                 "print(turns < 30_000)"),
      "True\n");
}

TEST_F(VirtualClock, JumpsForAProgramThatConnectsToItself) {
  run_python(
      "own = socket.create_server(('127.0.0.1', 0))\nclient = "
      "socket.create_connection(own.getsockname())\ntime.sleep(10)");
  EXPECT_GT(time->now() - std::chrono::steady_clock::now(), 0s);
  EXPECT_THAT(time->hindrances(), testing::Not(Contains(Key(HasSubstr("uses a server")))));
}

TEST_F(VirtualClock, MovesTimerfds) {
  EXPECT_EQ(run_python(R"(
for flags in [0, 1, 0]:
    began = time.monotonic()
    timer = libc.timerfd_create(1, 0)
    libc.timerfd_settime(timer, flags, (ctypes.c_long * 4)(0, 0, 300 + flags * int(began), 0), None)
    os.read(timer, 8)
    print(round((time.monotonic() - began) / 60))
)"),
            "5\n5\n5\n");
}

TEST_F(VirtualClock, CountsTheTimeForWhichAProgramIsStopped) {
  const auto running = start("exec sleep 300", *time);
  const drill::moment began = time->now();
  for (const auto& [delay, signal] : {std::pair(100s, SIGSTOP), std::pair(200s, SIGCONT)}) {
    time->set_alarm(delay, [&running, signal = signal] { ::kill(running->processes().at(0).id, signal); });
  }
  while (!running->exit_code()) {
    time->tick();
  }
  EXPECT_EQ(std::chrono::round<std::chrono::minutes>(time->now() - began), 5min);
}

TEST_F(VirtualClock, ReportsAProgramsTimeoutsApartFromItsSleeps) {
  run_python("time.sleep(7)\nselect.select([], [1], [], 45)");
  EXPECT_THAT(time->timers()["app"].timeouts, testing::ElementsAre(45s));
}

struct unskippable {
  const char* code;
  const char* hindrance;
};

class RealTime : public VirtualClock, public testing::WithParamInterface<unskippable> {};

TEST_P(RealTime, IsGivenToAProgramThatNeedsIt) {
  const auto offset = [this] { return time->now() - std::chrono::steady_clock::now(); };
  write("app.py", fmt::format("import ctypes, socket, struct, time\ntime.sleep(20)\n{}", GetParam().code));
  const auto running = start("/usr/bin/python3 app.py", *time);
  const auto has_cost_time = [](const auto& each) { return each.second > 500ms; };
  while (std::ranges::none_of(time->hindrances(), has_cost_time) && !running->exit_code()) {
    time->tick();
  }
  EXPECT_LT(offset(), 21s) << output->text();
  EXPECT_THAT(time->hindrances(), Contains(Key(HasSubstr(GetParam().hindrance))));
}

INSTANTIATE_TEST_SUITE_P(
    Each, RealTime,
    testing::Values(unskippable{"while True: pass", "app never idles"},
                    unskippable{
                        "a, b = socket.socketpair()\n"
                        "a.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack('ll', 60, 0))\na.recv(1)",
                        "app waits with SO_RCVTIMEO"},
                    unskippable{"c = ctypes.CDLL(None)\nt = ctypes.c_long()\nc.timer_create(1, None, ctypes.byref(t))\n"
                                "c.timer_settime(t, 0, (ctypes.c_long * 4)(0, 0, 60, 0), None)\ntime.sleep(99)",
                                "app has a POSIX timer"},
                    unskippable{"socket.socket(type=socket.SOCK_DGRAM).connect(('127.0.0.1', 9))\ntime.sleep(99)",
                                "app uses a server that the drill has not started"}));

/// Each program prints a line for each of its waits, with the time at which the wait has ended. Wait N lasts N units.
class Conformance : public VirtualClock {
 protected:
  void expect_same_on_both_clocks(const std::string& command, const std::vector<std::string>& waits) {
    std::string expected;
    for (std::size_t index = 0; index < waits.size(); ++index) {
      expected += fmt::format("{0} {1} {1}\n", waits[index], index + 1);
    }
    EXPECT_EQ(run_with_database(command + " 60", *time), expected);
    // On the real clock, a busy machine may delay the events. So compare only their order.
    drill::worker_clock real;
    std::vector<std::string> order = split(run_with_database(command + " 1", real), '\n');
    std::ranges::for_each(order, [](std::string& line) { line.resize(line.find(' ')); });
    EXPECT_EQ(order, waits);
  }

  std::string run_with_database(const std::string& command, drill::worker_clock& on) {
    if (command.find("python") == std::string::npos) {
      return run(command, on);
    }
    const servers::postgres_server database([](const std::string& /*doing*/) {}, on.confinements_for({"database"}));
    database_port = std::stoi(database.url().substr(database.url().rfind(':') + 1));
    return run(fmt::format("DATABASE_URL={} {}", database.url(), command), on);
  }

  const std::string programs = source_path("tests/sandbox/conformance");
};

TEST_F(Conformance, OfPythonAndPostgres) {
  expect_same_on_both_clocks("/usr/bin/python3 " + programs + "/events.py",
                             {"sleep", "socket_timeout", "selection", "condition", "busy", "statement_timeout",
                              "database_time", "child", "event_loop", "alarm"});
}

using SlowConformance = Conformance;

TEST_F(SlowConformance, OfNode) {
  ASSERT_EQ(shell("cp " + programs + "/events.js events.mjs").exit_code, 0);
  expect_same_on_both_clocks("node events.mjs", {"timer", "socket_timeout", "condition", "busy", "child", "interval"});
}

TEST_F(SlowConformance, OfStaticGo) {
  ASSERT_EQ(shell("cp " + programs + "/go/* . && CGO_ENABLED=0 go build -o events").exit_code, 0);
  expect_same_on_both_clocks("./events", {"sleep", "socket_timeout", "condition", "busy", "child", "ticker"});
}

TEST_F(SlowConformance, OfJava) {
  ASSERT_EQ(shell("javac -d . " + programs + "/Events.java").exit_code, 0);
  expect_same_on_both_clocks("java Events",
                             {"sleep", "socket_timeout", "monitor", "condition", "busy", "child", "selector"});
}

}  // namespace
}  // namespace outboxlab::tests
