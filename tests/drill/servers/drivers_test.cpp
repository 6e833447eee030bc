// A correct or broken consumer must get the same verdicts with every driver, however the driver sends statements.

#include <fmt/format.h>

#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

struct driver {
  std::string name;
  /// The folder in tests/drill/programs whose libraries the driver needs, and the command that builds the program.
  std::string language;
  std::string build;
  std::string run;
};

const std::vector<driver> drivers{
    {"psycopg2", "drivers", "true", "/usr/bin/python3 consumer.py psycopg2"},
    {"psycopg3", "drivers", "true", "/usr/bin/python3 consumer.py psycopg"},
    {"asyncpg", "drivers", "true", "/usr/bin/python3 consumer.py asyncpg"},
    {"node_postgres", "node", "npm install --no-audit --no-fund --ignore-scripts", "node consumer.js"},
    {"pgx", "go", "go build -o consumer ./driver", "./consumer"},
    {"jdbc", "java", "javac -cp $(./classpath) Consumer.java",
     "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -cp $(./classpath) Consumer"}};

class RealSlowDriver : public Drilling, public testing::WithParamInterface<std::tuple<driver, std::string>> {
 protected:
  /// The claims that a whole sweep finds violated or inconclusive.
  [[nodiscard]] std::vector<std::string> findings(const std::string& changes) const {
    const auto& [used, mode] = GetParam();
    const ran result =
        drill(fmt::format("drill.toml --json --set 'programs.consumer.run={}' --set programs.consumer.env.MODE={} {}",
                          used.run, mode, changes));
    EXPECT_THAT(result.exit_code, testing::AnyOf(0, 1)) << result.out << result.err;
    const nlohmann::json report = nlohmann::json::parse(result.out);
    EXPECT_THAT(report.at("warnings"), testing::IsEmpty());
    std::vector<std::string> found;
    for (const auto& [name, claim] : report.at("claims").items()) {
      if (claim.contains("expected") && claim.at("verdict") != "holds") {
        found.push_back(name);
      }
    }
    return found;
  }
};

TEST_P(RealSlowDriver, GivesTheSameVerdicts) {
  const auto& used = std::get<driver>(GetParam());
  take("tests/drill/programs/" + used.language);
  take("tests/drill/programs/drivers");
  const ran built = shell(used.build);
  ASSERT_EQ(built.exit_code, 0) << built.err;
  EXPECT_THAT(findings(""), testing::IsEmpty());

  // Only an `error` fault shows the first bug. Only a crash between the two transactions shows the second.
  const std::string swallows_errors = "--set programs.consumer.env.ON_ERROR=acknowledge ";
  const std::string remembers_too_late =
      "--set 'programs.consumer.env.TRANSACTIONS=INSERT INTO attempts VALUES ($1); "
      "INSERT INTO invoices SELECT $1::text EXCEPT SELECT id FROM inbox | "
      "INSERT INTO inbox VALUES ($1) ON CONFLICT DO NOTHING'";
  EXPECT_THAT(findings(swallows_errors + remembers_too_late), testing::ElementsAre("at-least-once", "effect-once"));
}

INSTANTIATE_TEST_SUITE_P(Real, RealSlowDriver,
                         testing::Combine(testing::ValuesIn(drivers), testing::Values("plain", "prepared", "pipeline")),
                         [](const auto& row) { return std::get<0>(row.param).name + "_" + std::get<1>(row.param); });

}  // namespace
}  // namespace outboxlab::tests
