#include "files/input/durations.hpp"
#include "scenarios/file/presets.hpp"
#include "scenarios/file/writer.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::string refusal_of(const std::string& text, const std::string& overrides = "") {
  try {
    from_text(text, overrides);
  } catch (const files::input_error& refused) {
    return refused.what();
  }
  return "accepted";
}

TEST(Loader, AnEmptyFileIsTheTextbookDesign) {
  EXPECT_EQ(from_text("").values, lesson("textbook").values);
  EXPECT_THAT(from_text("").warnings, testing::ElementsAre(testing::HasSubstr("empty")));
}

TEST(Loader, TakesAFileAsPeopleTypeIt) {
  const std::string clean =
      "[relay]\ncoordination = \"skip-locked\"\nhead_of_key = true\ncount = 2\nbackoff = [\"5s\"]\n[faults]\nkinds = "
      "[\"crash\"]\n";
  const std::string typed =
      "\xEF\xBB\xBF[Relay]\r\ncoordination = 'SKIP_LOCKED'\r\nhead-of-key = \"yes\"\r\ncount = \"2\"\r\nbackoff = "
      "\"PT5S\"\r\n\r\n[faults]\r\nkinds = \"Crash\"";
  EXPECT_EQ(from_text(typed).values, from_text(clean).values);
}

TEST(Loader, ReadsDurationsInEveryUsualForm) {
  const std::map<std::string, sim::duration> forms{
      {"1.5s", 1500ms}, {"1m30s", 90s},     {"5 s", 5s},      {"PT5S", 5s}, {"P1DT2H", 26h},       {"pt0.5s", 500ms},
      {"2 Hours", 2h},  {"1h 5min", 65min}, {"100us", 100us}, {"0", 0s},    {"100\u00b5s", 100us}, {" 7d ", 168h}};
  for (const auto& [text, length] : forms) {
    EXPECT_EQ(files::parse_duration(text, ""), length) << text;
  }
  for (const char* text : {"", "s", "5", "1m30", "-1s", "1,5s", "5 parsecs", "P5M", "1s1m", "1.2.3s", "99999999999d"}) {
    EXPECT_THROW(files::parse_duration(text, ""), files::input_error) << text;
  }
}

TEST(Loader, NamesFileLineAndCause) {
  const std::map<std::string, std::string> refusals{
      {"[relay]\n\ncuont = 2", R"(test.toml:3: unknown key "relay.cuont"; did you mean "relay.count"?)"},
      {"[broker]\nhead_of_key = true", R"(did you mean "relay.head_of_key"?)"},
      {"[relais]", R"(test.toml:1: unknown table "relais"; did you mean "relay"?)"},
      {"[relay]\ncoordination = \"leese\"",
       R"(test.toml:2: unknown value for relay.coordination: "leese"; did you mean "lease"?)"},
      {"[relay]\npoll = 200", R"(test.toml:2: relay.poll: "200" has no unit)"},
      {"[relay]\npoll = 200ms", "test.toml:2: not valid TOML"},
      {"[relay]\ncount = 0", "test.toml:2: relay.count is 0, but must be from 1 to 64"},
      {"[relay]\ncount = 1.5", "must be a whole number"},
      {"[relay]\ncount = true", "must be a number"},
      {"[workload]\nrate = nan", "must be a number"},
      {"[relay]\nbackoff = []", "must have from 1 to 100 durations"},
      {"[relay]\nhead_of_key = true\nhead-of-key = false", "test.toml:3: relay.head-of-key is given twice"},
      {"[relay]\nsource = \"cursor\"\ncoordination = \"lease\"",
       "test.toml:3: a cursor or a log reader keeps one position"},
      {"format = 2\n[future]\nx = 1", "test.toml:1: format is 2, but this outboxlab reads formats up to 1"},
      {"like = \"kafka\"", R"(write broker.like = "kafka")"},
      {"[expect]\nkey-ordr = \"holds\"", R"(test.toml:2: unknown claim "key-ordr"; did you mean "key-order"?)"},
      {"[[inject]]\nat = \"relay.after-publis\"\ndo = \"crash\"", R"(did you mean "relay.after-publish"?)"},
      {"[[inject]]\ntime = \"1s\"\ndo = \"crash\"", "test.toml:1: an [[inject]] with `time` needs `node`"},
      {"[[inject]]\ntime = \"1s\"\nnode = \"relay-2\"\ndo = \"crash\"", R"(test.toml:3: unknown node "relay-2")"},
      {"[[inject]]\nat = \"relay.mark.request\"\ndo = \"duplicate\"", "no database statement"},
      {"[[request]]\nid = 1\n[[request]]\nid = 1", "test.toml:3: message id 1 belongs to an earlier request"}};
  for (const auto& [text, message] : refusals) {
    EXPECT_THAT(refusal_of(text), HasSubstr(message));
  }
  EXPECT_THAT(refusal_of("", "relay.count=many"), HasSubstr("--set relay.count=many: relay.count must be a number"));
  EXPECT_THAT(refusal_of("", "relay.count"), HasSubstr("write table.key=value"));
}

TEST(Loader, AppliesPresetThenFileThenOverride) {
  const model::values values = from_text("like = \"cap\"\n[relay]\nbatch = 7\npoll = \"1s\"", "relay.poll=2s").values;
  EXPECT_EQ(values.at("relay.min_age"), model::value(4min));
  EXPECT_EQ(values.at("relay.batch"), model::value(std::int64_t{7}));
  EXPECT_EQ(values.at("relay.poll"), model::value(2s));
}

TEST(Loader, AnOptionalTableIsSwitchedOnByItsPresence) {
  EXPECT_EQ(from_text("[external]").values.at("external.enabled"), model::value(true));
  EXPECT_EQ(from_text("", "cleanup.deletes=all").values.at("cleanup.enabled"), model::value(true));
  EXPECT_EQ(from_text("[cleanup]\nenabled = false\ndeletes = \"all\"").values.at("cleanup.enabled"),
            model::value(false));
}

TEST(Loader, WarnsOfASettingWithNoEffect) {
  EXPECT_THAT(from_text("[relay]\ngap_timeout = \"9s\"\ngaps = \"timeout\"").warnings,
              testing::Contains("relay.gap_timeout has no effect here: relay.source is \"scan\""));
}

TEST(Loader, KeepsAnyTitleOrKeyThroughShow) {
  const scenarios::scenario odd =
      from_text("title = \"a\\n\\\"b\\\\\"\n[[request]]\nkey = '</script>\"&'\n[[request]]\nkey = \"a\"");
  const scenarios::scenario copy = from_text(commented_text(odd));
  EXPECT_EQ(copy.title, "a\n\"b\\");
  EXPECT_EQ(copy.experiment.script, odd.experiment.script);
  EXPECT_EQ(copy.names.label(copy.experiment.script.requests[0].key), "</script>\"&");
  EXPECT_NE(copy.experiment.script.requests[0].key, copy.experiment.script.requests[1].key);
}

TEST(Presets, EachSaysWhatItFollowsAndRunsToAVerdict) {
  for (const scenarios::preset& each : scenarios::presets()) {
    SCOPED_TRACE(each.name);
    EXPECT_THAT(each.follows, testing::ContainsRegex("[0-9]"));
    EXPECT_NE(each.leaves_out, "");
    const scenarios::report found = check(lesson("textbook", each.selector + "=" + each.name), {.runs = 1000});
    EXPECT_EQ(std::ranges::count(found.claims, sim::verdict::inconclusive, &scenarios::claim_report::verdict), 0);
    EXPECT_THAT(found.coverage, testing::Contains(HasSubstr(each.leaves_out)));
  }
}

TEST(Docs, TheSettingsPageIsWhatTheTableGenerates) {
  EXPECT_TRUE(text_of_file(source_path("docs/settings.md")) == scenarios::settings_reference())
      << "run: ./lab list settings > docs/settings.md";
}

TEST(Loader, ShowKeepsATableOffThatAPresetSwitchesOn) {
  const scenarios::scenario subject = from_text("like = 'cap'\n[cleanup]\nenabled = false\n");
  for (const bool all : {false, true}) {
    EXPECT_EQ(from_text(commented_text(subject, all)).values, subject.values);
  }
}

TEST(Loader, ReadsTheRecordedClaimAsAnyOtherName) {
  EXPECT_EQ(from_text("[recorded]\nclaim = 'key_order'\n").recorded->claim, "key-order");
  EXPECT_THROW(from_text("[recorded]\nclaim = 'nonsense'\n"), files::input_error);
}

}  // namespace
}  // namespace outboxlab::tests
