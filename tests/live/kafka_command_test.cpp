#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "servers/kafka/cluster.hpp"
#include "tests/live/real_side.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {
namespace {

class RealSlowKafka : public Program {
 protected:
  void SetUp() override {
    if (!contract::kafka_installed()) {
      GTEST_SKIP() << "Java or Maven is not installed";
    }
  }

  static std::string on_kafka() {
    return fmt::format(" --postgres {} --kafka {}", contract::shared_with_kafka().postgres,
                       contract::shared_with_kafka().kafka);
  }

  /// Runs `outboxlab live` `runs` times, three at a time. Counts the runs that meet two conditions: `claim` has
  /// `verdict`, and every claim has the same verdict as in the simulator.
  [[nodiscard]] int times_of(int runs, const std::string& arguments, const std::string& claim,
                             const std::string& verdict) const {
    const ran result =
        shell(fmt::format("seq {} | xargs -P 3 -I RUN outboxlab live --json {}{}", runs, arguments, on_kafka()));
    EXPECT_EQ(result.err, "");
    int times = 0;
    std::istringstream lines(result.out);
    for (std::string line; std::getline(lines, line);) {
      const auto claims = nlohmann::json::parse(line).at("claims");
      const bool agrees = claims.at(claim).at("verdict") == verdict &&
                          std::all_of(claims.begin(), claims.end(),
                                      [](const auto& each) { return each.at("verdict") == each.at("simulated"); });
      EXPECT_TRUE(agrees) << line;
      times += agrees ? 1 : 0;
    }
    return times;
  }

  void expect_reproduced(const std::string& lesson, const std::string& claim, const std::string& remedy) const {
    ASSERT_EQ(lab("check " + lesson).exit_code, 0);
    const std::string file = fmt::format("outboxlab-out/{}.{}.toml", lesson, claim);
    EXPECT_EQ(times_of(10, file, claim, "violated"), 10);
    EXPECT_EQ(times_of(1, file + " --set " + remedy, claim, "holds"), 1);
  }
};

TEST_F(RealSlowKafka, ReproducesLeasedRelays) {
  expect_reproduced("leased-relays", "key-order", "relay.head_of_key=true");
}

TEST_F(RealSlowKafka, ReproducesNoInbox) { expect_reproduced("no-inbox", "effect-once", "consumer.dedupe=inbox"); }

TEST_F(RealSlowKafka, ReproducesALostDualWrite) {
  expect_reproduced("dual-write-lost", "at-least-once", "service.write=outbox");
}

TEST_F(RealSlowKafka, ReproducesARepeatInSpiteOfTransactions) {
  write("mark.toml",
        "[broker]\ntransactions = true\n[consumer]\nisolation = 'read-committed'\ndedupe = 'none'\n"
        "[[request]]\n[[inject]]\nat = 'relay.mark.request'\ndo = 'drop'\n[[inject]]\nat = 'relay.mark.request'\ndo = "
        "'crash'\n");
  EXPECT_EQ(times_of(1, "mark.toml", "effect-once", "violated"), 1);
}

TEST_F(RealSlowKafka, TouchesOnlyTheTopicsAndGroupsThatItHasMade) {
  live::kafka::cluster given(contract::shared_with_kafka().kafka);
  given.make_topics({{"mine", 3}});
  const live::kafka::topic_sizes topics = given.topics();
  const std::vector<std::string> groups = given.groups();
  EXPECT_THAT(lab("live crash-after-publish" + on_kafka()).out, testing::HasSubstr("On PostgreSQL and Kafka"));
  EXPECT_EQ(given.topics(), topics);
  EXPECT_EQ(given.groups(), groups);
}

using WithoutJava = Program;

TEST_F(WithoutJava, LiveSaysWhatToInstall) {
  const ran result = shell("program=$(command -v outboxlab); PATH=/nowhere $program live textbook");
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_THAT(result.err, testing::HasSubstr("install Debian's package"));
}

}  // namespace
}  // namespace outboxlab::tests
