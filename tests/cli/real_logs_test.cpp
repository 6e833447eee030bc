#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <regex>

#include "audit/history_file.hpp"
#include "files/input/input_error.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {

namespace {

using testing::HasSubstr;

class Logs : public Program {
 protected:
  /// Writes a log file. Single quotes in `lines` become double quotes.
  void log(const std::string& name, const std::vector<std::string>& lines) const {
    std::string text;
    std::ranges::for_each(lines, [&text](const std::string& each) { text += each + "\n"; });
    std::ranges::replace(text, '\'', '"');
    write(name, text);
  }

  static std::string event(const std::string& name, const std::string& id, const std::string& more = "") {
    return "{'event':'" + name + "','message':'" + id + "'" + (more.empty() ? "" : "," + more) + "}";
  }
  static std::string commit(const std::string& id, const std::string& more = "") {
    return event("committed", id, "'key':'k'" + (more.empty() ? "" : "," + more));
  }
  static std::string effect(const std::string& id, const std::string& more = "") { return event("applied", id, more); }
  static constexpr const char* end = "{'event':'end'}";

  [[nodiscard]] nlohmann::json audited(const std::string& arguments) const {
    const ran result = lab("audit --json " + arguments);
    EXPECT_EQ(result.err, "");
    return nlohmann::json::parse(result.out);
  }
  [[nodiscard]] std::string verdict(const std::string& arguments, const std::string& claim) const {
    return audited(arguments)["claims"][claim]["verdict"];
  }

  void expect_report(const std::string& arguments, int exit_code, const std::string& text = "") const {
    const ran result = lab("audit " + arguments);
    std::string words = result.out + result.err;
    words = std::regex_replace(words, std::regex("\\s+"), " ");
    EXPECT_EQ(result.exit_code, exit_code) << words;
    EXPECT_THAT(words, HasSubstr(text));
  }
};

TEST_F(Logs, MaySpellOneUuidInSeveralWays) {
  const std::string id = "0f8fad5b-d9cb-469f-a165-70867728950e";
  for (const std::string other : {"0F8FAD5B-D9CB-469F-A165-70867728950E", "{0f8fad5b-d9cb-469f-a165-70867728950e}",
                                  "0F8FAD5BD9CB469FA16570867728950E", "0f8fad5b-d9cb-469f-a16570867728950e"}) {
    log("h", {commit(id), effect(other), commit("order:" + other), effect("order:" + id), end});
    expect_report("h", 0, "about 2 messages");
  }
  log("h", {commit(id), effect("0f8fad5b-d9cb-469f-a165-70867728950f"), commit("ab"), effect("AB"), end});
  expect_report("h --ids", 1, "for these messages: " + id + " ab ");
}

TEST_F(Logs, AreOrderedByTimeUnderAnyOfItsUsualNames) {
  for (const std::string name : {"@timestamp", "ts", "@t", "timestamp", "Time", "TimeStamp"}) {
    const auto at = [&name](int second) {
      return "'" + name + "':'2024-03-05T10:00:0" + std::to_string(second) + "Z'";
    };
    log("h", {commit("m1", at(1)), commit("m2", at(2)), effect("m1", at(9)), effect("m2", at(5)), end});
    EXPECT_EQ(verdict("h", "key-order"), "violated") << name;
  }
  log("h", {commit("m1", "'ts':1700000001"), commit("m2", "'ts':1700000002"), effect("m1", "'time':3,'ts':1700000009"),
            effect("m2", "'time':8,'ts':1700000005"), end});
  EXPECT_EQ(verdict("h", "key-order"), "violated");
}

TEST_F(Logs, WithATimeOfAnotherNameGetTheFlagForIt) {
  log("h", {commit("m1", "'time':1"), commit("m2", "'time':2"), effect("m1", "'at':'2024-03-05T10:00:09Z'"),
            effect("m2", "'at':'2024-03-05T10:00:05Z'"), end});
  expect_report("h", 0, "--field time=at");
  EXPECT_EQ(verdict("h --field time=at", "key-order"), "violated");
  expect_report("h --field time=when", 2, "no event that would use that field has it");
}

TEST_F(Logs, OfPinoZapSerilogAndLogstashAreRead) {
  const std::map<std::string, std::pair<std::string, std::string>> shapes{
      {"pino",
       {"{'level':30,'time':170000000{2}000,'pid':7,'event':'{0}','messageId':'{1}','key':'k','msg':'some text'}", ""}},
      {"zap",
       {"{'level':'info','ts':170000000{2}.5,'msg':'{0}','message_id':'{1}','order':{'id':7}}",
        "--field event=msg --field key=order.id"}},
      {"compact",
       {"{'@t':'2024-03-05T10:00:0{2}.1234567Z','@mt':'{Event} {MessageId}','Event':'{0}','MessageId':'{1}','Key':'k'}",
        ""}},
      {"serilog",
       {"{'Timestamp':'2024-03-05T10:00:0{2}+01:00','Properties':{'Event':'{0}','MessageId':'{1}','Key':'k'}}", ""}},
      {"logstash",
       {"{'@timestamp':'2024-03-05T10:00:0{2}Z','message':'some "
        "text','event':{'action':'{0}'},'mdc':{'id':'{1}'},'order.id':7}",
        "--field event=event.action --field message=id --field key=order.id"}}};
  for (const auto& [name, shape] : shapes) {
    const auto line = [&pattern = shape.first](const char* what, const char* id, const char* second) {
      return boost::replace_all_copy(boost::replace_all_copy(boost::replace_all_copy(pattern, "{0}", what), "{1}", id),
                                     "{2}", second);
    };
    log("h", {line("committed", "m1", "1"), line("committed", "m2", "2"), line("applied", "m1", "9"),
              line("applied", "m2", "5"), end});
    const nlohmann::json found = audited("h " + shape.second);
    EXPECT_EQ(found["claims"]["at-least-once"]["verdict"], "holds") << name;
    EXPECT_EQ(found["claims"]["key-order"]["verdict"], "violated") << name;
    EXPECT_EQ(found["commits"], 2);
  }
}

TEST_F(Logs, HaveNoEventHiddenByLetterCaseOrNulBytes) {
  log("h", {commit("m1"), effect("m1"), "{'Event':'applied','Message':'m1'}", end});
  EXPECT_EQ(verdict("h", "effect-once"), "violated");
  log("h", {commit("m1"), effect("m1") + std::string(1'000'000, '\0') + effect("m1"), end});
  expect_report("h", 1, "line 2 applied m1 <- for the second time");
}

TEST_F(Logs, HaveTheirGroupsFoundOrAskedFor) {
  const auto two_groups = [this](const std::string& field, const std::string& second) {
    log("h", {commit("m1"), commit("m2"), effect("m1", "'" + field + "':'billing'"),
              effect("m2", "'" + field + "':'" + second + "'"), end});
  };
  two_groups("consumer_group", "shipping");
  EXPECT_EQ(verdict("h", "at-least-once"), "violated");
  two_groups("service", "billing-audit");
  expect_report("h", 2, "--field group=service");
  expect_report("h --field group=service", 1);
  expect_report("h --field group=none", 0);
  two_groups("service", "billing-2");
  expect_report("h", 0);
}

TEST_F(Logs, WithGroupsThatLookAlikeOrLieDeepAreAskedForThem) {
  for (const auto& [first, second, flag] :
       std::vector<std::array<std::string, 3>>{{"'groupId':'g-1'", "'groupId':'g-2'", "group=groupId"},
                                               {"'app':'s3-a'", "'app':'s3-b'", "group=app"},
                                               {"'Scopes':[{'x':1},{'ConsumerGroup':1}]",
                                                "'Scopes':[{'ConsumerGroup':2}]", "group=Scopes.ConsumerGroup"}}) {
    log("h", {commit("m1"), commit("m2"), effect("m1", first), effect("m2", second), end});
    expect_report("h", 2, "--field " + flag);
    expect_report("h --field " + flag, 1, "in 2 groups");
  }
}

TEST_F(Logs, SayWhereAnEventMayHaveBeenMissed) {
  const auto with = [this](const std::string& line) { log("h", {commit("m1"), effect("m1"), line, end}); };
  with("{'data':" + effect("m1") + "}");
  expect_report("h", 0, "--field event=data.event");
  with(R"({'log':'{\'event\':\'applied\',\'message\':\'m1\'}\n'})");
  expect_report("h", 0, "jq -r .log");
  with(event("OrderShipped", "m1"));
  expect_report("h --event applied=OrderShiped", 3, "no line has that event");
  with(effect("m1", "'msg':'billed again'"));
  EXPECT_EQ(verdict("h --field event=msg", "effect-once"), "violated");
}

TEST_F(Logs, WhoseMessageIsProseAreAskedForTheId) {
  log("h", {"{'event':'committed','messageId':1}", "{'event':'applied','messageId':1}",
            event("rolled-back", "deadlock", "'messageId':1"), end});
  expect_report("h", 2, "--field message=messageId");
  log("h", {commit("Order saved", "'messageId':'m1'"), effect("Order billed", "'messageId':'m1'"), end});
  expect_report("h", 2, "--field message=messageId");
  expect_report("h --field message=messageId", 0, "message=messageId");
  log("h", {commit("Order 1 saved", "'order':1"), effect("Order 1 billed", "'order':1"), end});
  expect_report("h", 2, "--field message=");
  log("h", {commit("order 1", "'messageId':'x'"), effect("order 1", "'messageId':'y'"), end});
  expect_report("h", 0);
}

TEST_F(Logs, WithOneIdForTwoMessagesAreRefused) {
  log("h", {event("committed", "1", "'key':'order-7'"), event("committed", "1", "'key':'invoice-3'"),
            effect("1", "'key':'order-7'"), end});
  expect_report("h", 2, R"(h:2: the id "1" is committed with the key "invoice-3", but at h:1)");
  expect_report("h --field message=key+message", 1, "invoice-3/1 is lost");
  log("h",
      {"{'Properties':" + commit("1", "'topic':'a'") + "}", "{'Properties':" + commit("1", "'topic':'b'") + "}", end});
  expect_report("h", 2, "--field message=topic+message");
  expect_report("h --field message=topic+message", 1, "about 2 messages");
}

TEST_F(Logs, WithNothingToJudgeAreInconclusive) {
  log("h", {event("published", "m1"), end});
  expect_report("h", 3, "no commits and no effects");
  log("h", {commit("m1"), effect("m1"), end});
  EXPECT_EQ(audited("h")["claims"]["publish-once"]["applicable"], false);
}

TEST_F(Logs, MayHaveEventsAndBannersOfTheirOwn) {
  log("h", {"Starting app v1.2", "[1]", "{'event':'subscribed','topic':'orders'}", "{'event':'pending','level':'info'}",
            commit("m1"), effect("m1", "'group':'billing'"), end});
  expect_report("h", 0, "Passed over 4 other lines, 2 of them not JSON objects");
  log("h", {"{'event':'subscribed','group':'billing'}", commit("m1"), effect("m1"), end});
  expect_report("h", 0);

  const std::string own_end = event("end", "request finished", "'path':'/orders'");
  log("h", {commit("m1"), own_end});
  expect_report("h", 1, "--event end=NAME");
  log("h", {commit("m1"), own_end, commit("m2"), effect("m1"), own_end});
  expect_report("h", 3, "h:2: this \"end\" has events after it");
  write("h", read("h") + "{\"event\":\"end\"}\n");
  expect_report("h", 1, "m2 is lost");

  log("h", {event("OrderSaved", "m1"), "{'event':'committed','offset':5}", event("OrderBilled", "m1"),
            event("Drained", "")});
  expect_report("h", 2, "--event committed=NAME");
  expect_report("h --event committed=OrderSaved --event applied=OrderBilled --event end=Drained", 0,
                "1 commit and 1 effect");
  expect_report("h --event OrderBilled=applied", 2, "applied=OrderBilled");
}

TEST_F(Logs, OfSeveralTopicsOweEachGroupItsOwn) {
  std::vector<std::string> lines{commit("o1", "'topic':'orders'"), effect("o1", "'group':'billing'"),
                                 commit("p1", "'topic':'payments'"), effect("p1", "'group':'shipping'"), end};
  log("h", lines);
  expect_report("h", 0);
  EXPECT_EQ(verdict("h", "latest-wins"), "holds");
  expect_report("h --set consumer.groups=3", 1, "never mentions");

  lines.insert(lines.begin(), commit("r1", "'topic':'refunds'"));
  log("h", lines);
  expect_report("h", 3, "no group has consumed from the topic \"refunds\"");
  lines.insert(lines.begin(), "{'event':'subscribed','group':'billing','topic':'refunds'}");
  log("h", lines);
  expect_report("h", 1, "r1 is lost");
  log("h", {lines[0], lines[2], effect("o1", "'group':'shipping'"), end});
  expect_report("h", 0);
}

TEST_F(Logs, MayBeSeveralFilesAndGzipped) {
  log("orders.log", {commit("m1", "'time':1"), commit("m2", "'time':2"), end});
  log("billing-1.log", {effect("m1", "'time':5")});
  log("billing-2.log", {effect("m2", "'time':4")});
  ASSERT_EQ(shell("gzip billing-2.log").exit_code, 0);
  expect_report("orders.log billing-1.log billing-2.log.gz", 1, "billing-1.log:1 applied m1 <- after m2");
  expect_report("orders.log billing-1.log - <billing-2.log.gz --field group=none", 1, "standard input:1 applied m2");
  expect_report("orders.log billing-1.log ./billing-1.log", 2, "named twice");
  ASSERT_EQ(shell("head -c -6 billing-2.log.gz >billing-3.gz").exit_code, 0);
  expect_report("orders.log billing-3.gz", 1, "cut short");

  for (const char* time : {"", "'time':5"}) {
    log("billing-1.log", {effect("m2", time)});
    log("billing-2.log", {effect("m1", time)});
    expect_report("orders.log billing-1.log billing-2.log", 3, "their order is unknown");
  }
  log("billing.log", {effect("m1"), effect("m2")});
  log("shipping.log", {effect("m1"), effect("m2")});
  expect_report("orders.log billing.log shipping.log", 2, "--field group=@file");
  expect_report("orders.log billing.log shipping.log --field group=@file", 0, "in 2 groups");
}

TEST_F(Logs, AndScenariosMustBeUtf8) {
  log("h", {commit("caf\u00e9"), effect("caf\u00e9"), end});
  write("s", "title = \"caf\u00e9\"\n");
  for (const std::string encoding : {"UTF-16", "UTF-16LE", "UTF-16BE", "LATIN1"}) {
    ASSERT_EQ(
        shell(fmt::format("iconv -f UTF-8 -t {0} h >history; iconv -f UTF-8 -t {0} s >scenario", encoding)).exit_code,
        0);
    expect_report("history", 2, "history:1: the file must be UTF-8");
    expect_report("h --scenario ./scenario", 2, "scenario:1: the file must be UTF-8");
  }
}

TEST_F(Logs, HaveTheirAffectedMessagesCountedAndListed) {
  log("h", {commit("m1"), commit("m2"), commit("m3"), commit("m4"), effect("m4"), effect("m4"), effect("m4"),
            effect("m1"), effect("m5"), end});
  const nlohmann::json claims = audited("h --ids")["claims"];
  EXPECT_EQ(claims["at-least-once"]["ids"], nlohmann::json({"m2", "m3"}));
  EXPECT_EQ(claims["at-least-once"]["messages"], 2);
  for (const char* claim : {"effect-once", "key-order", "no-phantom"}) {
    EXPECT_EQ(claims[claim]["messages"], 1) << claim;
  }
  expect_report("h", 1, "for 2 messages");
}

TEST_F(Logs, PastALimitAreRefused) {
  log("h", {commit("m1"), commit("m2"), commit("m3"), end});
  for (const audit::history_limits& most : {audit::history_limits{.events = 2}, {.lines = 3}, {.name_bytes = 6}}) {
    EXPECT_THAT([&] { read_history({folder() / "h"}, audit::vocabulary(), most); },
                testing::ThrowsMessage<files::input_error>(HasSubstr("h:4: the history is past the limit")));
  }
  EXPECT_THAT(shell("yes x | tr -d '\\n' | outboxlab audit -").err, HasSubstr("limit of 16 MiB"));
}

}  // namespace

}  // namespace outboxlab::tests
