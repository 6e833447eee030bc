#include <nlohmann/json.hpp>

#include "files/input/reading.hpp"
#include "tests/support/effort.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(Program, TellsTheStoryOfLeasedRelaysAndReplaysIt) {
  const ran checked = lab(effort("check leased-relays --runs 2000", "check leased-relays"));
  EXPECT_EQ(checked.exit_code, 0);
  EXPECT_THAT(checked.out, HasSubstr("key-order: violated (2 messages, 1 fault"));
  EXPECT_THAT(checked.out, HasSubstr("<- after m2, though committed before it"));
  EXPECT_THAT(checked.out, Not(HasSubstr("publish-once: violated")));
  EXPECT_EQ(checked.err, "");
  EXPECT_TRUE(exists("outboxlab-out/leased-relays.publish-once.toml"));

  const ran replayed = lab("replay outboxlab-out/leased-relays.key-order.toml");
  EXPECT_EQ(replayed.exit_code, 0);
  EXPECT_THAT(replayed.out, HasSubstr("<- after m2"));
  EXPECT_THAT(replayed.out, Not(HasSubstr("differs from the recorded")));
  EXPECT_THAT(lab("replay outboxlab-out/leased-relays.key-order.toml --set relay.head_of_key=true").out,
              HasSubstr("differs from the recorded"));
}

TEST_F(Program, ExitCodesTellTheOutcomesApart) {
  EXPECT_EQ(lab("check textbook --runs 200").exit_code, 0);
  EXPECT_EQ(lab("check textbook --runs 200 --set consumer.dedupe=none").exit_code, 1);
  EXPECT_EQ(lab("check no-inbox --runs 200 --set consumer.dedupe=inbox").exit_code, 1);
  for (const char* bad : {"", "chek", "check", "check textbok", "check missing.toml", "check .",
                          "check textbook --runs 0", "check textbook --time 5", "check textbook --seed -1",
                          "replay textbook textbook", "list things", "advise textbook --keep relay.cuont"}) {
    const ran refused = lab(bad);
    EXPECT_EQ(refused.exit_code, 2) << bad;
    EXPECT_NE(refused.err, "") << bad;
  }
  write("never.toml", "[[inject]]\nat = \"relay.after-publish\"\nmessage = 999\ndo = \"crash\"\n");
  EXPECT_EQ(lab("check never.toml --runs 200").exit_code, 3);
  EXPECT_EQ(lab("replay never.toml").exit_code, 3);
}

TEST_F(Program, APassStatesItsBoundsAssumptionsAndBlindSpots) {
  const std::string out = lab("check textbook --runs 300 --verbose "
                              "--set relay.batch=5000 --set broker.dedupe_window=2h --set relay.renew=true")
                              .out;
  for (const char* said :
       {"300 random runs", "up to 3 faults", "database.durability=sync", "an outage or pause of up to 1 d",
        "no batch of 5000 was ever filled", "relay.renew has no effect"}) {
    EXPECT_THAT(out, HasSubstr(said));
  }
  EXPECT_THAT(lab("check textbook --runs 50 --set service.forget_rate=1").out,
              HasSubstr("no run reached relay.after-fetch"));
}

TEST_F(Program, AScriptedCrashGivesTwoCopiesAndOneEffect) {
  EXPECT_THAT(lab("replay crash-after-publish").out, HasSubstr("broker copies: 2; inbox rows: 1"));
  EXPECT_THAT(lab("replay textbook").out, HasSubstr("applies m12"));
}

TEST_F(Program, JsonIsOneObjectForEachScenario) {
  const auto lines =
      split(lab(R"(check textbook no-inbox --json --runs 300 --set 'faults.kinds=["crash", "drop"]')").out, '\n');
  ASSERT_EQ(lines.size(), 2);
  const auto second = nlohmann::json::parse(lines[1]);
  EXPECT_EQ(second["format"], 1);
  EXPECT_EQ(second["scenario"], "no-inbox");
  EXPECT_EQ(second["runs"], 300);
  EXPECT_GT(second["events"], 300);
  EXPECT_TRUE(second["warnings"].is_array());
  const auto& claim = second["claims"]["effect-once"];
  EXPECT_EQ(claim["verdict"], "violated");
  EXPECT_EQ(claim["requests"], 1);
  EXPECT_EQ(claim["faults"], 1);
  const auto replayed = nlohmann::json::parse(lab("replay --json " + claim["replay"].get<std::string>()).out);
  EXPECT_THAT(read(claim["replay"]), HasSubstr(replayed["history_hash"].get<std::string>()));
}

TEST_F(Program, JunitReportsFailuresAndKeepsTextAsText) {
  write("a<b>&.toml", "[consumer]\ndedupe = \"none\"\n");
  EXPECT_EQ(lab("check 'a<b>&.toml' --runs 300 --junit reports/junit.xml").exit_code, 1);
  const std::string xml = read("reports/junit.xml");
  EXPECT_THAT(xml, HasSubstr(R"(<testcase classname="a&lt;b&gt;&amp;.toml" name="effect-once"><failure)"));
  EXPECT_THAT(xml, Not(HasSubstr("<b>")));
}

TEST_F(Program, RefusesAnOversizedFileAndAnUnwritableOutput) {
  write("big.toml", std::string(files::largest_file + 1, '\n'));
  EXPECT_THAT(lab("check big.toml").err, HasSubstr("big.toml: is larger than the limit of 1024 KiB"));
  const ran blocked = lab("check no-inbox --runs 100 --out big.toml");
  EXPECT_EQ(blocked.exit_code, 2);
  EXPECT_THAT(blocked.err, HasSubstr("cannot be written"));
  EXPECT_EQ(shell("ls -A").out, ".err\n.out\nbig.toml\n");
}

TEST_F(Program, CtrlCReportsWhatWasFoundSoFar) {
  const ran stopped =
      shell("timeout --foreground --preserve-status -s INT 2 outboxlab check no-inbox --runs 1000000000");
  EXPECT_EQ(stopped.exit_code, 3);
  EXPECT_THAT(stopped.out, HasSubstr("effect-once: violated"));
  EXPECT_THAT(stopped.out, HasSubstr("interrupted"));
}

TEST_F(Program, ShowPrintsAFileToStartFromAndListNamesThings) {
  const std::string check = effort("outboxlab check mine.toml --runs 2000", "outboxlab check mine.toml");
  EXPECT_EQ(shell("outboxlab show leased-relays > mine.toml && " + check).exit_code, 0);
  EXPECT_EQ(shell("outboxlab show textbook > mine.toml && " + check + " --set broker.like=rabbitmq").exit_code, 1);
  EXPECT_THAT(lab("replay outboxlab-out/mine.key-order.toml --set broker.like=sqs").out,
              HasSubstr("the preset does not count"));
  EXPECT_THAT(lab("list").out, HasSubstr("dual-write-lost"));
  EXPECT_THAT(lab("list claims").out, HasSubstr("publish-once"));
  EXPECT_THAT(lab("list points").out, HasSubstr("relay.publish.reply"));
  EXPECT_THAT(lab("list presets").out, HasSubstr("sqs-fifo"));
}

TEST_F(Program, AdviseNamesTheChangeAndWhatItMeans) {
  const auto remedy = nlohmann::json::parse(lab("advise no-inbox --runs 1000 --json").out);
  EXPECT_EQ(remedy["set"]["consumer.dedupe"], "inbox");
  EXPECT_THAT(lab("advise no-inbox --runs 1000").out, HasSubstr("ON CONFLICT DO NOTHING"));
  const ran hopeless = lab("advise no-inbox --runs 300 --keep consumer --keep relay");
  EXPECT_EQ(hopeless.exit_code, 1);
  EXPECT_THAT(hopeless.out, HasSubstr("Nothing helps"));
}

}  // namespace
}  // namespace outboxlab::tests
