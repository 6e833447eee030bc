// Checks that the virtual clock neither makes nor hides the findings of the examples.

#include <fmt/format.h>

#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

struct example_bug {
  std::string example;
  /// The environment variables that switch the bug on.
  std::string variables;
  std::string kinds;
  std::string claim;
};

class RealSlowBothClocks : public DrillingApplications {
 protected:
  /// The cause for each violated claim of a JSON report, and the verdict for each other claim that must hold.
  [[nodiscard]] std::map<std::string, std::string> results_in(const std::string& file) const {
    const nlohmann::json report = nlohmann::json::parse(read(file));
    std::map<std::string, std::string> results;
    for (const auto& [name, claim] : report.at("claims").items()) {
      if (claim.value("expected", "") == "holds") {
        results[name] = claim.value("cause", claim.at("verdict").get<std::string>());
      }
    }
    return results;
  }

  /// Finds each bug on the virtual clock. Then replays all findings on the real clock at once, as they mostly wait.
  void expect_same_on_real_clock(const std::vector<example_bug>& bugs) const {
    std::string real_replays;
    for (std::size_t index = 0; index < bugs.size(); ++index) {
      const auto& [example, variables, kinds, claim] = bugs[index];
      const std::string enter = fmt::format("cd {}; export PATH {}", index, variables);
      const std::string replay = fmt::format("outboxlab drill outboxlab-out/drill.{}.toml --json --jobs 1", claim);
      const std::string sweep = sweep_until_found({claim}, "--clock virtual --set faults.kinds=" + kinds);
      const ran replayed =
          shell(fmt::format("cp -r '{}' {}; {}; {}; cat told; {} --clock virtual --out virtual >virtual.json",
                            source_path("examples/drill/" + example).string(), index, enter, sweep, replay));
      ASSERT_EQ(replayed.exit_code, 1) << example << '\n' << replayed.out << replayed.err;
      real_replays += fmt::format("({}; {} --clock real --out real >real.json) &\n", enter, replay);
    }
    const ran replayed = shell(real_replays + "wait");
    for (std::size_t index = 0; index < bugs.size(); ++index) {
      const auto on_virtual_clock = results_in(fmt::format("{}/virtual.json", index));
      std::cout << bugs[index].example << ": " << on_virtual_clock.at(bugs[index].claim) << '\n';
      EXPECT_EQ(results_in(fmt::format("{}/real.json", index)), on_virtual_clock) << replayed.err;
    }
  }
};

TEST_F(RealSlowBothClocks, TheShopsBugsAreThereOnTheRealClock) {
  expect_same_on_real_clock({{"shop", "BUG=fresh-event-id", "crash", "merchant-paid"},
                             {"shop", "BUG=no-seek", "error", "merchant-paid"},
                             {"shop", "BUG=two-transactions", "error", "money-kept"},
                             {"shop", "BUG=no-idempotency-key", "drop", "points-earned"}});
}

TEST_F(RealSlowBothClocks, TheLibrariesFindingsAreThereOnTheRealClock) {
  expect_same_on_real_clock({{"bullmq", "", "error", "at-least-once"},
                             {"sqs-consumer", "VERSION=13.0.0", "error", "at-least-once"},
                             {"watermill-mysql", "VERSION=1.4.0", "delay", "at-least-once"},
                             {"watermill-redisstream", "VERSION=1.1.0", "hold-crash", "at-least-once"},
                             {"watermill-sql", "WRITE_FIRST=1", "delay", "key-order"},
                             {"pg-transactional-outbox", "", "delay", "effect-once"},
                             {"spring-modulith", "", "crash", "at-least-once"}});
}

TEST_F(RealSlowBothClocks, AWholeSweepOfThePythonExampleHasTheSameResults) {
  take_example();
  for (const std::string clock : {"virtual", "real"}) {
    EXPECT_EQ(lab(fmt::format("drill drill.toml --all --json --clock {0} --out {0} >{0}.json", clock)).exit_code, 1);
  }
  EXPECT_EQ(results_in("real.json"), results_in("virtual.json"));
}

}  // namespace
}  // namespace outboxlab::tests
