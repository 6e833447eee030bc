#include <regex>

#include "scenarios/file/presets.hpp"
#include "scenarios/file/writer.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {

namespace {

using testing::HasSubstr;
using Mistakes = Program;

TEST_F(Mistakes, AreNotMadeOfNumbersAsPeopleWriteThem) {
  const auto seed_of = [this](const std::string& typed) { return lab("check 2pc --runs 1 --verbose --seed " + typed); };
  for (const auto& [typed, meant] :
       std::map<std::string, std::string>{{"010", "10"},
                                          {"1e6", "1000000"},
                                          {"10,000", "10000"},
                                          {"0x10", "16"},
                                          {"18446744073709551615", "18446744073709551615"}}) {
    EXPECT_THAT(seed_of(typed).out, HasSubstr("from seed " + meant + ","));
  }
  for (const std::string typed : {"-1", "1.000", "1,5", "1e30", "18446744073709551616", "ten"}) {
    EXPECT_THAT(seed_of(typed).err, HasSubstr(typed + " is not a whole number from 0 to 18,446,744,073,709,551,615"));
  }
  EXPECT_EQ(nlohmann::json::parse(lab("check 2pc --json --runs 010").out)["runs"], 10);
}

TEST_F(Mistakes, DoNotMakeAFileOfAFlag) {
  EXPECT_EQ(lab("replay textbook --html --json").exit_code, 2);
  EXPECT_FALSE(exists("--json"));
}

TEST_F(Mistakes, InAKeyOfEndlessPartsAreRefused) {
  for (const std::string part : {"a.", "\"a,\".", "'#'."}) {
    std::string key;
    while (key.size() < 200'000) {
      key += part;
    }
    write("deep.toml", key + "a = 1\n");
    EXPECT_THAT(lab("check deep.toml").err, HasSubstr("deep.toml:1: a key can have at most"));
  }
}

TEST_F(Mistakes, OfAFileComeAllAtOnceAndInTheUsersWords) {
  write("mine.toml", R"([database]
isolation = "serializable"
[broker]
visibility_timeout = "30s"
kind = "kafka"
replication_factor = 3
[consumer]
max.poll.records = 5
count = 0
colour = "red"
[[inject]]
do = "crush"
at = "relay.after-fetch"
[[inject]]
doo = "crash"
)");
  EXPECT_THAT(split(lab("check mine.toml --set relay.cuont=2").err, '\n'),
              testing::ElementsAre(
                  HasSubstr("mine.toml:2: unknown key \"database.isolation\"; the database is READ COMMITTED"),
                  HasSubstr("broker.redeliver_after"), HasSubstr("broker.like"), HasSubstr("broker.acks"),
                  HasSubstr("that is consumer.prefetch"), HasSubstr("mine.toml:9: consumer.count is 0"),
                  testing::EndsWith("unknown key \"consumer.colour\""), HasSubstr("did you mean \"relay.count\""),
                  HasSubstr("mine.toml:12: "), HasSubstr("mine.toml:15: ")));
}

TEST_F(Mistakes, OfFormSayWhereANameBelongs) {
  write("mine.toml", "[[broker]]\n[relay]\nlike = 'cap'\n");
  EXPECT_THAT(split(lab("check mine.toml --set inject.do=crash").err, '\n'),
              testing::ElementsAre(HasSubstr("under one [broker]"), HasSubstr("above the first table"),
                                   HasSubstr("write an [[inject]]")));
  EXPECT_THAT(lab("chek mine.toml").err, HasSubstr(R"(did you mean "check"?)"));
}

TEST(ForeignWords, LeadOnlyToSettingsThatExist) {
  const scenarios::scenario textbook = lesson("textbook");
  const std::string table = text_of_file(source_path("files/input/foreign_words.cpp"));
  const std::regex setting(R"(\b(broker|relay|consumer|database|costs)\.(?!like)[a-z_]+)");
  ASSERT_TRUE(std::regex_search(table, setting));
  for (std::sregex_iterator each(table.begin(), table.end(), setting); each != std::sregex_iterator(); ++each) {
    EXPECT_TRUE(textbook.values.contains(each->str())) << each->str();
  }
}

TEST(Show, KeepsAPresetAndAllThatFollowsFromIt) {
  for (const scenarios::preset& each : scenarios::presets()) {
    const scenarios::scenario first = from_text("", each.selector + "=" + each.name);
    const scenarios::scenario again = from_text(commented_text(first));
    EXPECT_EQ(again.values, first.values) << each.name;
    EXPECT_EQ(again.preset_notes, first.preset_notes);
    EXPECT_EQ(again.warnings, first.warnings);
  }
}

}  // namespace

}  // namespace outboxlab::tests
