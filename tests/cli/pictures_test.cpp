#include <unistd.h>

#include <nlohmann/json.hpp>

#include "scenarios/file/embedded.hpp"
#include "scenarios/report/timeline.hpp"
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
    const scenarios::timeline drawn = scenarios::timeline_of(subject, subject.one_plan(), {});
    EXPECT_GT(std::ranges::count(drawn.rows, scenarios::timeline::sort::arrow, &scenarios::timeline::row::is), 0)
        << name;
    EXPECT_TRUE(std::ranges::is_sorted(drawn.rows, {}, &scenarios::timeline::row::time)) << name;
    EXPECT_LE(drawn.rows.size(), scenarios::most_rows + 1) << name;
    EXPECT_THAT(drawn.states.back().evidence.front(), Not(testing::IsEmpty())) << name;
  }
}

TEST_F(Program, ThePageStepsAndFollowsInChromium) {
  if (shell("command -v chromium").exit_code != 0) {
    GTEST_SKIP() << "no chromium on the PATH";
  }
  write("a.toml", awkward);
  std::ignore = lab("replay a.toml --html a.html");
  // The page has no script of its own. This one clicks as a reader would, and reports what then shows.
  write("probed.html", read("a.html") + R"(<script>
    const all = (selector) => [...document.querySelectorAll(selector)];
    const row = (text) => all('.row').find((each) => each.textContent.includes(text));
    const panel = () => all('.state').filter((each) => each.checkVisibility()).map((each) => each.querySelector('tr').textContent);
    const seen = {title: document.querySelector('h1').textContent, atViolation: panel(), bars: all('.bar.lease, .bar.crash').length};
    row('CRASHES').click();
    seen.atCrash = panel();
    document.querySelector('#f2').click();
    seen.opacity = ['applies m1', 'applies m2'].map((text) => getComputedStyle(row(text).querySelector('.say')).opacity);
    document.body.textContent = 'SEEN' + encodeURIComponent(JSON.stringify(seen)) + 'SEEN';
  </script>)");
  const std::string page =
      shell(std::string("timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run "
                        "--disable-background-networking "
                        "--disable-component-update --disable-sync --user-data-dir=profile --dump-dom ") +
            (::geteuid() == 0 ? "--no-sandbox " : "") + "probed.html")
          .out;
  std::string encoded = page.substr(page.find("SEEN") + 4);
  encoded.resize(encoded.find("SEEN"));
  for (std::size_t at = encoded.find('%'); at != std::string::npos; at = encoded.find('%', at + 1)) {
    encoded.replace(at, 3, 1, static_cast<char>(std::stoi(encoded.substr(at + 1, 2), nullptr, 16)));
  }
  const auto seen = nlohmann::json::parse(encoded);
  EXPECT_EQ(seen["title"], "a.toml: </script>\"&");
  EXPECT_GT(seen["bars"], 5);
  EXPECT_THAT(seen["atCrash"].get<std::vector<std::string>>(),
              testing::ElementsAre(HasSubstr("unsentbroker copies: 0inbox rows: 0")));
  EXPECT_THAT(seen["atViolation"].get<std::vector<std::string>>(),
              testing::ElementsAre(HasSubstr("broker copies: 1inbox rows: 1")));
  EXPECT_THAT(seen["opacity"].get<std::vector<std::string>>(), testing::ElementsAre("0.15", "1"));
}

}  // namespace
}  // namespace outboxlab::tests
