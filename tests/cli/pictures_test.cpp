#include <fmt/format.h>

#include "reports/timeline.hpp"
#include "scenarios/file/embedded.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string awkward = R"(title = '</script>"&'
[relay]
coordination = "lease"
[[request]]
key = '</script>"&;#'
[[request]]
key = '</script>"&;#'
at = "250ms"
[[inject]]
at = "relay.after-fetch"
do = "crash"
for = "100ms"
)";

TEST_F(Program, UsersTextStaysTextInEveryOutput) {
  write("a.toml", awkward);
  ASSERT_EQ(lab("replay a.toml --html a.html --mermaid a.mmd --junit a.xml --trace a.jsonl").exit_code, 1);
  for (const char* file : {"a.html", "a.mmd", "a.xml"}) {
    EXPECT_THAT(read(file), Not(HasSubstr("</script"))) << file;
  }
  EXPECT_THAT(read("a.html"), HasSubstr("(key &lt;/script&gt;&quot;&amp;;#)"));
  EXPECT_THAT(read("a.mmd"), HasSubstr("(key #60;#47;script#62;#34;#38;#59;#35;)"));
  EXPECT_THAT(lab("audit a.jsonl").out, HasSubstr(R"((key </script>"&;#))"));
}

TEST_F(Program, MermaidShowsCallsFaultsQuietAndTheViolation) {
  write("a.toml", awkward);
  std::ignore = lab("replay a.toml --mermaid a.mmd");
  for (const char* part : {"sequenceDiagram\n  participant n0 as service-1", "n2->>n3: publish of m2",
                           "Note over n2: CRASHES for 100 ms", " s later", "key-order is violated"}) {
    EXPECT_THAT(read("a.mmd"), HasSubstr(part));
  }
}

TEST(Timeline, ServesEveryScenarioOfEveryFamily) {
  for (const auto& [name, text] : catalog_files()) {
    const scenarios::scenario subject = lesson(std::string(name));
    const reports::timeline drawn = reports::timeline_of(subject, subject.one_plan(), {});
    EXPECT_GT(std::ranges::count(drawn.rows, reports::timeline::sort::arrow, &reports::timeline::row::is), 0) << name;
    EXPECT_TRUE(std::ranges::is_sorted(drawn.rows, {}, &reports::timeline::row::time)) << name;
    EXPECT_LE(drawn.rows.size(), reports::most_rows + 1) << name;
    EXPECT_THAT(drawn.states.back().stored.front(), Not(testing::IsEmpty())) << name;
  }
}

reports::timeline golden_timeline(const std::string& name) {
  const scenarios::scenario subject = load(scenarios::find_source(source_path("tests/data/replays/" + name + ".toml")));
  return reports::timeline_of(subject, subject.one_plan(), {});
}

TEST(Timeline, ACallToOrFromANodeThatIsOutOfReachIsLostAndNoOtherIs) {
  for (const char* name : {"3pc-netsplit.atomic", "2pc.non-blocking"}) {
    const reports::timeline drawn = golden_timeline(name);
    const auto outage = std::ranges::find_if(
        drawn.bars, [](const auto& each) { return each.what == "crash" || each.what == "netsplit"; });
    ASSERT_NE(outage, drawn.bars.end());
    EXPECT_TRUE(std::ranges::any_of(drawn.rows, &reports::timeline::row::lost));
    for (std::size_t index = 0; index < drawn.rows.size(); ++index) {
      if (const reports::timeline::row& each = drawn.rows[index]; each.is == reports::timeline::sort::arrow) {
        const bool within = outage->first <= index && index <= outage->last;
        EXPECT_EQ(each.lost, within && (each.from == outage->lane || each.to == outage->lane)) << name << each.text;
        EXPECT_FALSE(within && outage->what == "crash" && each.from == outage->lane) << "a crashed node sends nothing";
      }
    }
  }
}

TEST_F(Program, ALongRunKeepsItsFaultAndSaysAtTheTopWhatItLeavesOut) {
  std::string text = "[[inject]]\nat = 'consumer.after-commit'\nmessage = 'm200'\ndo = 'crash'\n";
  for (int index = 0; index < 400; ++index) {
    text += fmt::format("[[request]]\nat = '{}ms'\n", 10 * index);
  }
  write("a.toml", text);
  ASSERT_EQ(lab("replay a.toml --html a.html").exit_code, 0);
  const std::string page = read("a.html");
  const std::size_t first_row = page.find("<label class=\"row");
  EXPECT_THAT(page.substr(0, first_row), testing::AllOf(HasSubstr("CRASHES"), HasSubstr("are left out")));
  EXPECT_THAT(page.substr(first_row), testing::AllOf(HasSubstr("CRASHES"), HasSubstr("<b>m200</b>")));
}

}  // namespace
}  // namespace outboxlab::tests
