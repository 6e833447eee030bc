// What [expect] means for the exit code, in scenario files and in the replay files of each release.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.hpp"

namespace outboxlab::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

class Expectations : public Program {
 protected:
  /// A run in which the relay loses a message.
  const std::string lost_message =
      "relay.mark = 'before-publish'\n"
      "request = [{ id = 1 }]\n"
      "inject = [{ do = 'crash', at = 'relay.after-fetch' }]\n";
};

const std::string with_dead_letters = "consumer.max_attempts = 3\nexpect.key-order = 'ignore'\n";
const std::string accepts_dead_letters =
    "[[accept]]\nclaim = 'at-least-once'\ncause = 'dead-lettered'\nwhy = 'we replay them'\n";

TEST_F(Expectations, AnAcceptedCauseFailsNothingAndHidesNoOther) {
  write("a.toml", with_dead_letters + accepts_dead_letters);
  const ran accepted = lab("check a.toml --runs 3000");
  EXPECT_EQ(accepted.exit_code, 0) << accepted.out;
  EXPECT_THAT(accepted.out, HasSubstr("dead-lettered: we replay them"));

  const ran lost = lab("check a.toml --runs 3000 --set relay.mark=before-publish");
  EXPECT_EQ(lost.exit_code, 1);
  EXPECT_THAT(lost.out, HasSubstr("m1 is lost"));
  EXPECT_EQ(lab("replay outboxlab-out/a.at-least-once.toml").exit_code, 1);
}

TEST_F(Expectations, TheTablesThatAReportPrintsAcceptItsFindingsWithAnySeed) {
  write("a.toml", with_dead_letters);
  const std::string report = lab("check a.toml --runs 3000").out;
  const std::size_t start = report.find("[[accept]]");
  write("a.toml", with_dead_letters + report.substr(start, report.rfind("why = \"...\"\n") - start));
  for (const char* seed : {"1", "2", "3"}) {
    const ran again = lab(std::string("check a.toml --runs 3000 --json --seed ") + seed);
    EXPECT_EQ(nlohmann::json::parse(again.out).at("result"), "pass") << again.out;
  }
}

TEST_F(Expectations, AnAcceptedDeadLetterHidesNoLossInAnotherService) {
  write("a.toml", R"(workload.poison = 1
faults.max = 0
consumer.max_attempts = 2
services.orders.start = { set = "placed", emit = "Placed" }
services.billing.on = [{ message = "Placed" }]
services.shipping = { consumer.exhausted = "drop", on = [{ message = "Placed" }] }
)" + accepts_dead_letters);
  EXPECT_THAT(lab("check a.toml --runs 300").out, HasSubstr("is lost to shipping"));
}

TEST_F(Expectations, EachBadEndingOfASagaIsACauseOfItsOwn) {
  write("a.toml", R"(faults.max = 0
services.orders.start = [{ set = "placed", emit = "Placed" }, { set = "odd" }, { set = "odder" }]
services.billing.on = [{ message = "Placed" }]
outcome = [{ orders = "placed" }]
accept = [{ claim = "consistent", cause = "inconsistent, orders = odd, billing = none" }]
)");
  const ran result = lab("check a.toml --runs 300");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, HasSubstr(R"(cause = "inconsistent, orders = odder, billing = none")"));
}

TEST_F(Expectations, AnAcceptedClaimIsStillTriedBeyondTheBoundsAndNeedsNoAdvice) {
  write("a.toml", with_dead_letters + accepts_dead_letters);
  EXPECT_THAT(lab("check a.toml --runs 3000").out,
              testing::ContainsRegex("at-least-once +violated .*accepted.*at-least-once +if a message cannot be"));
  EXPECT_THAT(lab("advise a.toml --runs 1000").out, HasSubstr("Nothing to fix"));
}

TEST_F(Expectations, AnAcceptanceThatMatchesNothingIsReported) {
  write("a.toml", accepts_dead_letters);
  const ran result = lab("check a.toml --runs 1000");
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(result.out, HasSubstr("a.toml:3: this [[accept]] no longer matches"));

  write("a.toml", "[[accept]]\nclaim = 'at-least-onse'\ncause = 'lost'\n");
  EXPECT_THAT(lab("check a.toml").err, testing::ContainsRegex("a.toml:2.*at-least-once"));
}

TEST_F(Expectations, ADefaultClaimThatIsNotListedMustHold) {
  write("partial.toml", "[relay]\nmark = 'before-publish'\n[expect]\nglobal-order = 'violated'\n");
  const ran result = lab("check partial.toml --runs 1000");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, HasSubstr("m1 is lost"));
  EXPECT_EQ(lab("replay outboxlab-out/partial.at-least-once.toml").exit_code, 1);
  EXPECT_EQ(lab("check partial.toml --runs 1000 --set expect.at-least-once=violated").exit_code, 0);
}

TEST_F(Expectations, AChargeThatIsNeverRecordedFailsByDefault) {
  write("charge.toml",
        "consumer.max_attempts = 2\nexternal.guard = 'idempotency-key'\n"
        "expect = { at-least-once = 'ignore', key-order = 'ignore' }\n");
  const ran result = lab("check charge.toml --runs 2000");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, HasSubstr("no-orphan-action: violated"));
}

TEST_F(Expectations, TheReportSaysHowToSwitchAClaimOff) {
  write("relays.toml", "[relay]\ncount = 2\ncoordination = 'skip-locked'\n");
  const ran failed = lab("check relays.toml --runs 1000 --out first");
  EXPECT_EQ(failed.exit_code, 1);
  EXPECT_THAT(failed.out, HasSubstr(R"(write key-order = "ignore" in [expect])"));

  const ran passed = lab("check relays.toml --runs 1000 --set expect.key-order=ignore");
  EXPECT_EQ(passed.exit_code, 0);
  EXPECT_THAT(passed.out, Not(HasSubstr("key-order ")));
  EXPECT_FALSE(exists("outboxlab-out/relays.key-order.toml"));
}

TEST_F(Expectations, AnIgnoredClaimKeepsItsVerdictInTheJsonAndHasNoStory) {
  const auto claim = nlohmann::json::parse(lab("check no-inbox --runs 500 --json --set expect.effect-once=ignore").out)
                         .at("claims")
                         .at("effect-once");
  EXPECT_EQ(claim, (nlohmann::json{{"verdict", "violated"}, {"expected", "ignore"}}));
}

TEST_F(Expectations, AReplayFileOfTheFirstRevisionIsDecidedByTheClaimsThatItLists) {
  const std::string file = lost_message + "expect.key-order = 'holds'\n[recorded]\nclaim = 'at-least-once'\n";
  write("first.toml", file);
  write("second.toml", file + "revision = 2\n");
  const ran first = lab("replay first.toml");
  EXPECT_EQ(first.exit_code, 0);
  EXPECT_THAT(first.out, HasSubstr("m1 is lost"));
  EXPECT_EQ(lab("replay second.toml").exit_code, 1);
}

TEST_F(Expectations, IgnoringOneClaimOfSuchAFileLeavesTheOtherDefaults) {
  write("first.toml", lost_message + "[recorded]\nclaim = 'at-least-once'\n");
  EXPECT_EQ(lab("replay first.toml --set expect.key-order=ignore").exit_code, 1);
}

}  // namespace
}  // namespace outboxlab::tests
