#include <fmt/format.h>

#include "files/input/input_error.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

std::string complaint_about(const std::string& text, const std::string& overrides = "") {
  try {
    from_text(text, overrides);
  } catch (const files::input_error& refused) {
    return refused.what();
  }
  return "accepted";
}

const std::string first_service = "[services.a]\nstart = { set = 'placed', emit = 'OrderPlaced' }\n[services.b]\n";

TEST(Rules, AnAnswerNeedsItsCallAndARuleForDone) {
  const auto complaint = [](const std::string& rules) {
    return complaint_about(first_service + "on = [" + rules + "]\n");
  };
  const std::string act = "{ message = 'OrderPlaced', outside = 'act'";
  EXPECT_THAT(complaint("{ message = 'OrderPlaced', answer = 'done' }"),
              testing::HasSubstr("test.toml:4: this rule has an `answer`"));
  EXPECT_THAT(complaint(act + ", answer = 'refused' }"), testing::HasSubstr(R"(with answer = "done")"));
  EXPECT_THAT(complaint(act + ", answer = 'declined' }"), testing::HasSubstr("done, refused, unknown"));
  EXPECT_THAT(complaint(act + " }, { message = 'OrderPlaced', outside = 'ask' }"),
              testing::HasSubstr("needs an `answer`"));
  EXPECT_EQ(complaint(act + ", answer = 'refused' }, " + act + ", answer = 'done' }"), "accepted");
}

TEST(Rules, ASettingForReadersOfALogIsRefusedWhereOnlyQueuesAreRead) {
  const std::string system = first_service + "on = [{ message = 'OrderPlaced' }]\n";
  EXPECT_EQ(
      complaint_about(system + "consumer.max_poll = '5m'", "broker.kind=queue"),
      R"(test.toml:5: services.b.consumer.max_poll means nothing here: b reads no topic whose broker.kind is "log")");
  EXPECT_THAT(complaint_about(system, "broker.kind=queue consumer.lease_trust=30s"),
              testing::HasSubstr("means nothing"));
  EXPECT_EQ(complaint_about(system, "consumer.lease_trust=30s"), "accepted");
  EXPECT_EQ(complaint_about(system + "[recorded]\nclaim = 'key-order'", "broker.kind=queue consumer.max_poll=5m"),
            "accepted");
}

TEST(Rules, AMistakeNamesItsLineAndItsCause) {
  for (const auto& [rule, cause] : std::vector<std::pair<std::string, std::string>>{
           {"mesage = 'OrderPlaced'", "did you mean"},
           {"message = 'OrderPlacd'", R"(which no rule emits; did you mean "OrderPlaced")"},
           {"message = 'OrderPlaced', when = 'chargd'", R"(did you mean "charged")"},
           {"message = 'OrderPlaced', when = []", "empty list"},
           {"message = 'OrderPlaced', set = ['x', 'y']", "one name"},
           {"message = 'OrderPlaced', emit = ['X', 'X']", "twice"},
           {"message = 'OrderPlaced', emit = 'A#1'", "a name has"},
           {"message = 'OrderPlaced', outside = 'charge'", "undo"},
           {"message = 'OrderPlaced', outside = 'undo'", "no rule of b has"},
           {"message = 'OrderPlaced', after = '1s'", "either"},
           {"message = 'OrderPlaced', emit = 'OrderPlaced'", "without end"},
           {"set = 'x'", "either"},
           {"after = '1s'", "needs `when`"},
           {"after = 30, when = 'charged'", "unit"}}) {
    EXPECT_THAT(complaint_about(fmt::format(
                    "{}on = [\n{{ message = 'OrderPlaced', when = 'none', set = 'charged' }},\n{{ {} }},\n]",
                    first_service, rule)),
                testing::AllOf(testing::StartsWith("test.toml:6: "), testing::HasSubstr(cause)));
  }
}

TEST(Rules, AMistakeAroundThemDoesToo) {
  const std::string sound = first_service + "on = [{ message = 'OrderPlaced', set = 'charged' }]\n";
  for (const auto& [more, cause] :
       std::vector<std::pair<std::string, std::string>>{{"[[outcome]]\nbilling = 'charged'", "billing"},
                                                        {"[[outcome]]\nb = 'chargd'", "did you mean"},
                                                        {"[topics]\nall = ['OrderPaid']", "OrderPaid"},
                                                        {"[services.b.consumer]\ncuont = 2", "count"},
                                                        {"[services.b.consumer]\ngroups = 2", "group"},
                                                        {"\n[services.c]", "has no rules"}}) {
    EXPECT_THAT(complaint_about(sound + more),
                testing::AllOf(testing::StartsWith("test.toml:6: "), testing::HasSubstr(cause)));
  }
  EXPECT_THAT(complaint_about(sound, "services.c.pods=2"), testing::HasSubstr("unknown service"));
}

TEST(Rules, StopAtTheStatedLimits) {
  const auto chain_of = [](int services) {
    std::string text = "[services.s0]\nstart = { emit = 'M0' }\n";
    for (int index = 1; index < services; ++index) {
      text += fmt::format("[services.s{0}]\non = [{{ message = 'M{1}', when = 'none', set = 'x', emit = 'M{0}' }}]\n",
                          index, index - 1);
    }
    return text;
  };
  EXPECT_EQ(count_of(replay(from_text(chain_of(8) + "[[request]]")).ran.events, "applied"), 7);
  EXPECT_THAT(complaint_about(chain_of(9)), testing::HasSubstr("at most 8 services"));

  std::string rules = first_service + "on = [\n";
  for (int index = 1; index < 64; ++index) {
    rules += fmt::format("{{ message = 'OrderPlaced', when = 's{0}', set = 's{0}' }},\n", index);
  }
  EXPECT_EQ(complaint_about(rules + "]"), "accepted");
  EXPECT_THAT(complaint_about(rules + "{ message = 'OrderPlaced' }]"), testing::HasSubstr("at most 64 rules"));
}

TEST(Rules, MeanTheSameInEachWayOfWritingThem) {
  const auto hash_for = [](const std::string& rules) {
    return replay(from_text(first_service + rules)).summary.history_hash;
  };
  const std::string clean =
      hash_for("on = [{ message = 'OrderPlaced', when = 'none', set = 'charged', outside = 'act' }]");
  EXPECT_EQ(
      hash_for(
          "[[services.b.on]]\r\nMessage = 'order_placed'\r\nwhen = ['None']\r\nset = 'charged'\r\noutside = 'ACT'"),
      clean);
  EXPECT_EQ(hash_for("on = { message = ['OrderPlaced'], when = 'none', set = 'charged', outside = 'act' }"), clean);
}

TEST(Rules, TheTopLevelTablesAreEachServicesDefaults) {
  const scenarios::scenario subject = lesson("saga-overtaken", "consumer.count=3 services.billing.consumer.count=1");
  EXPECT_THAT(subject.names.nodes, testing::Contains("orders-consumer-3"));
  EXPECT_THAT(subject.names.nodes, testing::Not(testing::Contains("billing-consumer-2")));
}

}  // namespace
}  // namespace outboxlab::tests
