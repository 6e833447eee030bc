#include "drill/config/finding_file.hpp"
#include "drill/faults/points.hpp"
#include "drill/report/drill_report.hpp"
#include "drill/sweep/plans.hpp"
#include "tests/drill/drilling.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {

namespace {

using testing::HasSubstr;
using DrillFile = Program;

const std::string least = R"([programs.app]
run = "touch started"
[send]
to = "app"
body = "{token}"
[observe]
committed = "orders"
applied = "invoices"
)";

TEST_F(DrillFile, WithAMistakeIsRefusedBeforeAnythingStarts) {
  const std::map<std::string, std::string> messages{
      {"--set send.body=none", "needs {token}"},
      {"--set send.to=ap", R"(did you mean "app"?)"},
      {"--set send.sql=x", "just one of"},
      {"--set observe.queue=q", "either `applied`"},
      {"--set observe.topic=t", "add a table [kafka]"},
      {"--set kafka.topics=a/b", "a topic's name has"},
      {"--set kafka.topics.orders=0", "from 1 to 64"},
      {"--set kafka.topics=orders --kafka 127.0.0.1:1", "add --disposable"},
      {"--kafka 127.0.0.1:1 --disposable", "no table [kafka]"},
      {"--set programs.app.count=0", "from 1 to 8"},
      {"--set programs.other.count=1", "needs `run`"},
      {"--set faults.kinds=crush", R"(did you mean "crash"?)"},
      {"--set faults.longest=20", "20s"},
      {"--set expect.publish-once=holds", "cannot be judged"},
      {"--set format=2", "upgrade"},
      {"--time soon", "--time"}};
  write("drill.toml", least);
  for (const auto& [change, message] : messages) {
    const ran result = lab("drill drill.toml " + change);
    EXPECT_EQ(result.exit_code, 2) << change;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
  write("drill.toml", least + "pendng = 'SELECT 0'\n");
  EXPECT_THAT(lab("drill drill.toml").err,
              testing::AllOf(HasSubstr("drill.toml:9: "), HasSubstr(R"(did you mean "pending"?)")));
  write("drill.toml",
        "programs.app.run = 'touch started'\nobserve.applied = 'invoices'\n[send]\npublish = 'q'\nbody = "
        "'{token}'\nrollback_body = '{token}'\n");
  EXPECT_THAT(lab("drill drill.toml").err, HasSubstr("what the lab publishes is committed"));
  EXPECT_FALSE(exists("started"));
}

TEST_F(DrillFile, IsRunByNoOtherCommand) {
  write("drill.toml", least);
  for (const char* command : {"check", "replay", "advise", "bench", "live", "show"}) {
    EXPECT_THAT(lab(command + std::string(" drill.toml")).err, HasSubstr("give it to `outboxlab drill`"));
  }
  write("scenario.toml", "[relay]\ncount = 2\n");
  EXPECT_THAT(lab("drill scenario.toml").err, HasSubstr("use `check`"));
  EXPECT_FALSE(exists("started"));
}

TEST_F(DrillFile, OfAFindingHasJustItsPlanWhateverItsSqlSays) {
  using namespace drill;
  using namespace std::chrono_literals;
  write("drill.toml", least);
  const drill_file file = read_drill_file(folder() / "drill.toml", {"programs.app.count=2"});
  sim::plan planned = baseline_plans(file).front().planned;
  planned.faults.push_back({.kind = kind_named("pause"),
                            .at = &point_at("app", drill::side::server, R"(SELECT "a\b" FROM "'{t}'")"),
                            .message = sim::message_id{3},
                            .nth = 2,
                            .length = 1500ms});
  write("out/finding.toml", finding_text(file, planned, "a story\nof two lines", folder() / "out", 0));

  const drill_file saved = read_drill_file(folder() / "out/finding.toml", {});
  EXPECT_EQ(saved.script, planned);
  EXPECT_EQ(saved.folder, file.folder);
  EXPECT_EQ(saved.programs.at(0).count, 2);

  write("out/stale/finding.toml", read("out/finding.toml"));
  EXPECT_EQ(read_drill_file(folder() / "out/stale/finding.toml", {}).folder, file.folder);
}

TEST_F(DrillFile, LeavesDefaultClaimsInForceUnlessItIsAFindingOfTheFirstRevision) {
  const auto required = [this](const std::string& text) {
    write("drill.toml", text);
    std::vector<std::string_view> names;
    for (const auto& each : drill::blank_report(drill::read_drill_file(folder() / "drill.toml", {})).claims) {
      names.insert(names.end(), each.expected ? 1 : 0, each.claim.name);
    }
    return names;
  };
  const std::string file = least + "[external]\n[expect]\neffect-once = 'holds'\nkey-order = 'ignore'\n";
  EXPECT_THAT(required(file), testing::ElementsAre("at-least-once", "no-phantom", "effect-once", "external-once",
                                                   "no-orphan-action", "drains"));
  EXPECT_THAT(required("# effect-once is violated:\n" + file), testing::ElementsAre("effect-once", "drains"));
  EXPECT_EQ(required("# effect-once is violated:\n" + file + scenarios::recording_text("effect-once")), required(file));
}

TEST_F(DrillFile, OfFormat1Opens) {
  const drill::drill_file saved = drill::read_drill_file(source_path("tests/data/finding.toml"), {});
  EXPECT_EQ(saved.folder, source_path("examples/drill/python"));
  ASSERT_EQ(saved.script.faults.size(), 1);
  EXPECT_EQ(saved.script.faults[0].at->name, "relay before basic.publish");
  EXPECT_EQ(saved.script.faults[0].kind->name, "hold-crash");
}

}  // namespace

}  // namespace outboxlab::tests
