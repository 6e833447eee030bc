#include "tests/support/program.hpp"

namespace outboxlab::tests {

namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Output = Program;

const std::string quick_check = "check --runs 100 ";
const std::string broken_design = "[consumer]\ndedupe = 'none'\n";

TEST_F(Output, NeverReplacesAUsersFile) {
  const std::map<std::string, std::string> files{{"mine.toml", "title = 'mine'\n"},
                                                 {"empty.toml", ""},
                                                 {"notes", "my notes\n"},
                                                 {"h.jsonl", "{\"time\":0.0,\"event\":\"committed\",\"message\":1}\n"},
                                                 {"input.xml", "title = 'odd'\n"}};
  std::ranges::for_each(files, [this](const auto& each) { write(each.first, each.second); });
  ASSERT_EQ(shell("ln -s mine.toml link.html").exit_code, 0);
  for (const char* command :
       {"replay mine.toml --html mine.toml", "replay mine.toml --html link.html", "check --junit *.toml",
        "replay textbook --trace h.jsonl", "replay textbook --mermaid notes", "bench textbook --csv mine.toml",
        "bench textbook --html h.jsonl", "audit h.jsonl --junit h.jsonl", "check input.xml --junit input.xml"}) {
    const ran refused = lab(command);
    EXPECT_EQ(refused.exit_code, 2) << command;
    EXPECT_THAT(refused.err, HasSubstr("would overwrite")) << command;
  }
  std::ranges::for_each(files, [this](const auto& each) { EXPECT_EQ(read(each.first), each.second); });
  EXPECT_THAT(lab("replay textbook --html same --junit ./same").err, HasSubstr("another output goes there"));
}

TEST_F(Output, ReplacesAnEarlierReportOfAnyName) {
  for (const char* command : {"replay textbook --html a --junit b --trace c --mermaid d", "replay 2pc --trace c",
                              "replay myth-inbox-covers-payments --trace c",
                              "bench textbook --runs 10 --set workload.duration=1s --csv e --html a"}) {
    EXPECT_EQ(lab(command).err + lab(command).err, "") << command;
  }
}

TEST_F(Output, KeepsACopyOfAnotherFileWithAReportsName) {
  write("pom.xml", "<project/>");
  ASSERT_EQ(shell("chmod 600 pom.xml").exit_code, 0);
  EXPECT_THAT(lab("replay textbook --junit pom.xml").err, HasSubstr("kept as pom.xml.~1~"));
  EXPECT_EQ(read("pom.xml.~1~"), "<project/>");
  EXPECT_EQ(shell("stat -c %a pom.xml").out, "600\n");
  EXPECT_THAT(lab("check textbook --junit same --out same").err, HasSubstr("another output goes there"));
}

TEST_F(Output, OfARefusedCommandLeavesNoCopyBehind) {
  write("notes.html", "<p>mine</p>");
  for (const char* command : {"check", "replay", "advise", "bench"}) {
    EXPECT_EQ(lab(std::string(command) + " textbook --html notes.html --set relay.count=many").exit_code, 2) << command;
  }
  EXPECT_EQ(lab("replay textbook --junit notes.html --html notes.html").exit_code, 2);
  EXPECT_EQ(lab("check textbook --html new/a.html --out new/a.html/findings").exit_code, 2);
  EXPECT_EQ(lab("advise textbook --runs 10 --html notes.html --markdown /dev/full").exit_code, 2);
  EXPECT_EQ(shell("ls").out, "notes.html\n");
  EXPECT_EQ(read("notes.html"), "<p>mine</p>");
}

TEST_F(Output, IsAppendedToStandardOutput) {
  write("app.log", "earlier\n");
  EXPECT_EQ(lab("replay textbook --junit /dev/stdout >>app.log").exit_code, 0);
  EXPECT_THAT(read("app.log"), testing::AllOf(StartsWith("earlier\n<?xml"), HasSubstr("Result: as expected")));
  const ran alone = lab("replay textbook --mermaid -");
  EXPECT_THAT(alone.out, testing::AllOf(StartsWith("sequenceDiagram"), Not(HasSubstr("Result:"))));
  EXPECT_THAT(alone.err, HasSubstr("Result:"));
  EXPECT_EQ(lab("replay textbook --trace - | outboxlab audit -").exit_code, 0);
  EXPECT_EQ(lab("replay textbook --junit - --json").exit_code, 2);
}

TEST_F(Output, ThatIsLostIsAnError) {
  for (const std::string command :
       {"list", "show textbook", "replay textbook --json", "--help", "replay textbook --junit -"}) {
    const ran result = lab(command + " >/dev/full");
    EXPECT_EQ(result.exit_code, 2) << command;
    EXPECT_THAT(result.err, HasSubstr("cannot be written"));
  }
}

TEST_F(Output, ThatCannotBeWrittenIsRefusedBeforeTheSearch) {
  write("file", "x");
  for (const std::string flag :
       {"--out file", "--out file/below", "--junit file/report.xml", "--junit .", "--junit new/", "--out /proc/none"}) {
    const ran refused = shell("timeout 60 outboxlab check textbook --time 1h " + flag);
    EXPECT_EQ(refused.exit_code, 2) << flag;
    EXPECT_THAT(refused.err, HasSubstr(flag + ": cannot be written"));
  }
  write("outboxlab-out", "in the way");
  const ran unsaved = lab(quick_check + "textbook");
  EXPECT_EQ(unsaved.exit_code, 0);
  EXPECT_THAT(unsaved.out, HasSubstr("no replay file is saved"));
}

TEST_F(Output, ComesEvenIfTheSignalToStopComesTwice) {
  const ran result = shell(
      "outboxlab check textbook --time 1h --jobs 1 &\n"
      "until grep -q '^SigCgt.*[4-7c-f]...$' /proc/$!/status; do sleep 0.05; done\n"
      "kill $!; sleep 0.001; kill $!; wait $!");
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(result.out, HasSubstr("interrupted"));
}

TEST_F(Output, OfAnEarlierRunIsMovedAsideAndNeverLost) {
  write("mine.toml", broken_design);
  ASSERT_EQ(lab(quick_check + "mine.toml").exit_code, 1);
  const std::string finding = read("outboxlab-out/mine.effect-once.toml");
  write("mine.toml", "title = 'mended'\n");
  EXPECT_THAT(lab(quick_check + "mine.toml").err, HasSubstr("of earlier runs to outboxlab-out/stale"));
  EXPECT_FALSE(exists("outboxlab-out/mine.effect-once.toml"));
  EXPECT_EQ(shell("cat outboxlab-out/stale/mine.effect-once.????????.toml").out, finding);
}

TEST_F(Output, OfTwoScenariosWithOneNameIsKeptApart) {
  write("a/mine.toml", broken_design);
  write("b/mine.toml", "title = 'b'\n" + broken_design);
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(lab(quick_check + "a/mine.toml").out, HasSubstr("outboxlab-out/mine.effect-once.toml"));
    EXPECT_THAT(lab(quick_check + "b/mine.toml").out, HasSubstr("outboxlab-out/mine~2.effect-once.toml"));
  }
  write("a/mine.effect-once.toml", "title = 'a scenario'\n");
  EXPECT_THAT(lab(quick_check + "a/mine.toml --out a").out, HasSubstr("a/mine~2.effect-once.toml"));
  EXPECT_EQ(read("a/mine.effect-once.toml"), "title = 'a scenario'\n");
}

TEST_F(Output, EscapesWhatWouldDriveATerminalOrSpoilXml) {
  const std::string name = "caf\xe9\x1b[2J\n.toml";
  write(name, "title = \"a\\u009bb\\uFFFF\"\n" + broken_design);
  write("h", "{\"event\":\"committed\",\"message\":\"\\uffff\\u009b\"}\n{\"event\":\"end\"}\n");
  for (const std::string command :
       {"check --runs 100 caf*.toml --junit -", "replay caf*.toml --json", "show caf*.toml", "audit h --ids --junit -",
        "audit caf*.toml", "replay caf*.toml --html -", "list list caf*.toml"}) {
    const ran result = lab(command);
    for (const char* raw : {"\xe9", "\x1b", "\xc2\x9b", "\xef\xbf\xbf", "\n.toml"}) {
      EXPECT_THAT(result.out + result.err, Not(HasSubstr(raw))) << command;
    }
  }
  EXPECT_EQ(shell("outboxlab check --runs 100 caf*.toml | sed -n 's/^  replay: //p' | head -1 | bash").exit_code, 1);
}

}  // namespace

}  // namespace outboxlab::tests
