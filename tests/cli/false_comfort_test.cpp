// A passing report must say if nothing was tested or if a claim broke. It must also say what would break a claim.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.hpp"

namespace outboxlab::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(Program, ASearchInWhichNothingCommitsIsInconclusive) {
  for (const std::string command :
       {"check textbook --runs 500 --set costs.row=5s", "check textbook --runs 500 --set workload.rollback_rate=1",
        "check textbook --exhaustive 0 --set workload.rollback_rate=1",
        "check tcc --runs 500 --set workload.rollback_rate=1", "replay textbook --set costs.row=5s",
        "advise textbook --runs 500 --set workload.rollback_rate=1"}) {
    const ran result = lab(command);
    EXPECT_EQ(result.exit_code, 3) << command;
    EXPECT_THAT(result.out, HasSubstr("nothing was tested")) << command;
  }
}

TEST_F(Program, WhatWouldBreakAClaimIsInTheJsonAndReplays) {
  const auto claims = nlohmann::json::parse(lab("check textbook --runs 1000 --json").out).at("claims");
  const auto& first = claims.at("at-least-once").at("breaks_if").at(0);
  EXPECT_EQ(claims.at("at-least-once").at("verdict"), "holds");
  EXPECT_EQ(first.at("cause"), "poison");
  EXPECT_EQ(first.at("replay"), "outboxlab-out/textbook.at-least-once.poison.toml");
  const ran again = lab("replay outboxlab-out/textbook.at-least-once.poison.toml");
  EXPECT_EQ(again.exit_code, 0);
  EXPECT_THAT(again.out, HasSubstr("m2 waits behind m1 for ever"));
  EXPECT_EQ(lab("check textbook --runs 1000 --strict").exit_code, 1);
}

TEST_F(Program, AClaimThatDoesNotApplyIsShownOnlyIfExpected) {
  const auto claim = nlohmann::json::parse(lab("replay textbook --json").out).at("claims").at("external-once");
  EXPECT_EQ(claim.at("verdict"), "holds");
  EXPECT_EQ(claim.at("applicable"), false);
  EXPECT_THAT(lab("replay textbook").out, Not(HasSubstr("external-once")));
  EXPECT_THAT(lab("replay textbook --set expect.external-once=holds").out, HasSubstr("not applicable"));
}

TEST_F(Program, APresetSaysAtTheTopThatTheLabsInboxStandsIn) {
  const std::string out = lab("replay textbook --set like=gruelbox").out;
  EXPECT_LT(out.find("inbox stands in"), out.find("at-least-once"));
  EXPECT_THAT(lab("replay textbook --set like=cap").out, Not(HasSubstr("stands in")));
}

TEST_F(Program, AFindingKeepsItsPresetsAndWhatTheReportSaysOfThem) {
  write("hop.toml", "like = 'gruelbox'\nbroker.like = 'rabbitmq'\n");
  write("system.toml",
        "[services.orders]\nlike = 'gruelbox'\nstart = { set = 'placed', emit = 'Placed' }\n"
        "[services.billing]\nbroker.like = 'rabbitmq'\non = [{ message = 'Placed', set = 'billed' }]\n");
  for (const std::string name : {"hop", "system"}) {
    EXPECT_EQ(lab("check " + name + ".toml --runs 1000").exit_code, 1);
    EXPECT_THAT(lab("replay outboxlab-out/" + name + ".key-order.toml").out,
                testing::AllOf(HasSubstr("inbox stands in"), HasSubstr("gruelbox follows"),
                               HasSubstr("rabbitmq follows"), Not(HasSubstr("warning"))));
  }
}

TEST_F(Program, AFileMayOverrideItsPresetWithoutAWarning) {
  write("mine.toml", "broker.like = 'kafka'\nconsumer.ack = 'after-commit'\n");
  EXPECT_THAT(lab("replay mine.toml").out, Not(HasSubstr("warning")));
  EXPECT_THAT(shell("outboxlab show shop > shop.toml && outboxlab replay shop.toml").out, Not(HasSubstr("warning")));
}

TEST_F(Program, InterruptedAdviceDoesNotSayThatNothingHelps) {
  const ran result = shell("timeout --preserve-status -s INT 1 outboxlab advise leased-relays --runs 100000000");
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(result.out, Not(HasSubstr("Nothing helps")));
}

TEST_F(Program, AnAuditDoesNotTakeTheOrderOfItsFilesForThatOfEvents) {
  const auto line = [](int time, const std::string& event, const std::string& message, const std::string& key) {
    return nlohmann::json{{"time", time}, {"event", event}, {"message", message}, {"key", key}}.dump() + "\n";
  };
  const auto audit_with = [&](const std::string& second_key, const std::string& files) {
    write("w", line(100, "committed", "m1", "a") + line(101, "committed", "m2", second_key) +
                   R"({"time":200,"event":"end"})");
    write("x", line(105, "applied", "m1", "a"));
    write("y", line(105, "applied", "m2", second_key));
    return lab("audit --field group=none " + files).exit_code;
  };
  EXPECT_EQ(audit_with("a", "w x y"), 3);
  EXPECT_EQ(audit_with("a", "w y x"), 3);
  EXPECT_EQ(audit_with("b", "w y x"), 0);

  EXPECT_EQ(lab("audit w x --set expect.key-order=holds").exit_code, 1);
  EXPECT_EQ(lab("audit w x --set expect.at-least-once=ignore").exit_code, 0);
}

TEST_F(Program, BenchApprovesNoDesignThatCommitsNothing) {
  const ran result = lab(
      "bench textbook --runs 200 --set workload.rollback_rate=1 --set workload.duration=1s --require 'duplicates<1'");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out,
              testing::AllOf(HasSubstr("INCONCLUSIVE"), HasSubstr("nothing was tested"), Not(HasSubstr("CHEAPEST"))));
}

TEST_F(Program, AdviceHasTheInconclusiveReasonsAndWarningsOfACheck) {
  write("late.toml", "relay.lease = '1s'\n[[inject]]\nat = 'relay.after-publish'\ndo = 'crash'\nnth = 999\n");
  const ran result = lab("advise late.toml --runs 200");
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(result.out, testing::AllOf(HasSubstr("never fired"), HasSubstr("relay.lease has no effect")));
  EXPECT_THAT(lab("check no-inbox --runs 200 --seed 7 --set relay.batch=3").out,
              HasSubstr("Next: outboxlab advise no-inbox --set relay.batch=3 --seed 7\n"));
}

TEST_F(Program, ReportsNameAServicesPresetAndWhyAStrictCheckFails) {
  write("two.toml",
        "[services.orders]\nlike = 'cap'\nstart = { set = 'placed', emit = 'Placed' }\n"
        "[services.billing]\non = [{ message = 'Placed', set = 'billed' }]\n");
  EXPECT_THAT(lab("check two.toml --runs 100").out, HasSubstr("cap follows"));
  EXPECT_THAT(lab("check textbook --runs 1000 --strict --junit -").out,
              HasSubstr(R"(<failure message="holds, but breaks beyond the bounds)"));
}

}  // namespace
}  // namespace outboxlab::tests
