#include "audit/audit.hpp"

#include <nlohmann/json.hpp>

#include "audit/history_file.hpp"
#include "audit/timestamps.hpp"
#include "audit/trace.hpp"
#include "model/families/outbox/claims/claims.hpp"
#include "scenarios/file/embedded.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

const std::string two_in_order = R"({"event":"committed","message":"m1","key":"order-7"}
{"event":"committed","message":"m2","key":"order-7"}
{"event":"applied","message":"m1","group":"billing"}
)";
const std::string second_applied = R"({"event":"applied","message":"m2","group":"billing"})"
                                   "\n";
const std::string the_end = R"({"event":"end"})"
                            "\n";

TEST_F(Program, AuditTellsLostFromStillUnderWay) {
  write("whole", two_in_order + second_applied + the_end);
  write("lost", two_in_order + the_end);
  write("open", two_in_order);
  write("cut", two_in_order + second_applied + R"({"event":"commi)");
  EXPECT_EQ(lab("audit - < whole").exit_code, 0);
  EXPECT_EQ(lab("audit lost").exit_code, 1);
  EXPECT_THAT(lab("audit lost").out,
              HasSubstr("line 2        committed m2 (key order-7)\n  line 4        end    <- m2 is lost"));
  EXPECT_EQ(lab("audit open").exit_code, 3);
  EXPECT_EQ(lab("audit cut").exit_code, 3);
  EXPECT_EQ(lab("audit whole --scenario textbook --set consumer.groups=2").exit_code, 1);
  EXPECT_EQ(lab("audit lost --scenario dual-write-lost").exit_code, 0);
}

TEST_F(Program, AuditSaysWhatItCouldNotJudge) {
  write("typo", two_in_order + second_applied +
                    R"({"event":"aplied","message":"m1"})"
                    "\n" +
                    the_end);
  EXPECT_THAT(lab("audit typo").out,
              HasSubstr(R"(line 5: the event "aplied" is passed over; did you mean "applied"?)"));
  write("keyless", R"({"event":"committed","message":1}
{"event":"committed","message":2}
{"event":"applied","message":2}
{"event":"applied","message":1}
)" + the_end);
  EXPECT_THAT(lab("audit keyless").out, HasSubstr("key-order         inconclusive"));
  EXPECT_EQ(shell("outboxlab replay 2pc --trace foreign; outboxlab audit foreign").exit_code, 2);
}

TEST_F(Program, AuditTakesJoinedLogsAsTheyComeAndOrdersThemByTime) {
  write("joined",
        "\xEF\xBB\xBF{\"event\":\"applied\",\"message\":\"2\",\"time\":1767225603000,\"extra\":{\"event\":[1]}}\r\n\r\n"
        "{\"level\":\"info\",\"message\":{\"text\":\"starting\"}}\r\n"
        "{\"event\":\"APPLIED\",\"message\":1,\"time\":1767225604.5,\"group\":null}\r\n"
        "{\"event\":\"committed\",\"message\":2,\"key\":7,\"time\":\"2026-01-01 01:00:02+01\"}\r\n"
        "{\"event\":\"committed\",\"message\":1,\"key\":\"7\",\"time\":\"2026-01-01T00:00:01.25Z\"}\r\n" +
            the_end);
  const auto claims = nlohmann::json::parse(lab("audit joined --json").out)["claims"];
  EXPECT_EQ(claims["at-least-once"]["verdict"], "holds");
  EXPECT_EQ(claims["key-order"]["story"], R"(  line 6        committed 1 (key 7)
  line 5        committed 2 (key 7)
  line 1        applied 2
  line 4        applied 1    <- after 2, though committed before it
)");
}

TEST_F(Program, AuditTakesCommitOrderFromSequence) {
  write("h", R"({"event":"committed","message":"m2","key":"k","sequence":1}
{"event":"committed","message":"m1","key":"k","sequence":0}
{"event":"applied","message":"m1"}
{"event":"applied","message":"m2"}
)" + the_end);
  EXPECT_EQ(lab("audit h").exit_code, 0);
}

TEST_F(Program, AuditNamesWhatIsWrongWithAHistory) {
  const std::map<std::string, std::string> refusals{
      {two_in_order + "{\"oops}\n" + the_end, "h:4: not valid JSON"},
      {R"([{"event":"applied","message":1}])", "h:1: not a JSON object"},
      {two_in_order + "billing-1 | " + second_applied, "take off any prefix"},
      {"", "has no line whose"},
      {"{}\r{}\r", "CR alone"},
      {R"({"event":"login"})"
       "\n" +
           the_end,
       "has no line whose"},
      {R"({"event":"applied"})", R"(h:1: a "applied" event needs a "message")"},
      {R"({"event":"applied","message":[1]})", R"("message" must be text or a number)"},
      {R"({"event":"applied","message":1,"time":"01/02/2026 10:00"})", "write ISO 8601"},
      {two_in_order + R"({"event":"committed","message":3,"sequence":1})", "h:4: either every"}};
  for (const auto& [text, message] : refusals) {
    write("h", text);
    const ran refused = lab("audit h");
    EXPECT_EQ(refused.exit_code, 2) << text;
    EXPECT_THAT(refused.err, HasSubstr(message));
  }
}

TEST(Timestamps, AgreeAcrossFormats) {
  for (const char* text : {"2026-01-01T00:00:01.5Z", "2025-12-31 18:30:01,500 -0530", "2026-01-01 00:00:01.5",
                           "1767225601.5", "1767225601500", "1767225601500000", "1767225601500000000"}) {
    EXPECT_EQ(audit::time_in_text(text), 1767225601500ms) << text;
  }
  for (const char* text : {"yesterday", "2026-02-30T00:00:00Z", "2026-01-01T00:00:00 CET", "12:00", "-5", "nan"}) {
    EXPECT_EQ(audit::time_in_text(text), std::nullopt) << text;
  }
}

TEST_F(Program, AuditAgreesWithTheReplayOfAnyPlanOfTheOutboxCatalog) {
  for (const auto& [name, text] : catalog_files()) {
    const scenarios::scenario subject = lesson(std::string(name));
    for (std::uint64_t seed = 0; seed < effort(2U, 40U) && subject.family->name == "outbox"; ++seed) {
      const sim::plan planned = seed == 0 ? subject.one_plan() : draw_plan(subject.experiment, seed);
      const sim::outcome ran = run(*subject.model, planned);
      if (count_of(ran.events, "committed") > 0) {
        write("trace", audit::trace_of(ran.events, planned, subject));
        audit::logged_history log = audit::read_history({folder() / "trace"});
        EXPECT_TRUE(std::ranges::equal(audit::audit(subject, log).claims, ran.claims, {},
                                       &scenarios::claim_report::verdict, &sim::judgement::outcome))
            << name << " " << seed;
      }
    }
  }
}

TEST_F(Program, AGoldenTraceIsStillReadAndStillWritten) {
  write("golden.jsonl", text_of_file(source_path("tests/data/crash-after-publish.jsonl")));
  const ran audited = lab("audit golden.jsonl --scenario crash-after-publish");
  EXPECT_EQ(audited.exit_code, 0);
  EXPECT_THAT(audited.out, HasSubstr("published m1    <- a second copy"));
  EXPECT_EQ(shell("outboxlab replay crash-after-publish --trace new.jsonl && outboxlab audit new.jsonl --scenario "
                  "crash-after-publish")
                .exit_code,
            0);
}

}  // namespace
}  // namespace outboxlab::tests
