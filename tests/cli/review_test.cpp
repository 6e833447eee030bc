#include "tests/support/effort.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

using Review = Program;

TEST_F(Review, TheFirstReportFitsAScreenAndEndsWithWhatToType) {
  const ran brief = lab(effort("check leased-relays --runs 3000", "check leased-relays"));
  EXPECT_LE(std::ranges::count(brief.out, '\n'), 32) << brief.out;
  EXPECT_THAT(brief.out, AllOf(HasSubstr("passes over m1"), HasSubstr("outboxlab advise leased-relays")));
  EXPECT_THAT(brief.out, ContainsRegex("holds, but see \"What would break it\"\n.*\nWhat would break it"));
  EXPECT_THAT(brief.out, Not(ContainsRegex("external-once|global-order|database.durability")));
  EXPECT_THAT(lab("check leased-relays --runs 500 --verbose").out, ContainsRegex("global-order.*database.durability"));
}

TEST_F(Review, OfASystemHasItsStatesTopicsOutcomesAndSizing) {
  ASSERT_EQ(lab("check shop --runs 300 --set workload.rate=5 --markdown review.md").exit_code, 0);
  EXPECT_THAT(read("review.md"),
              AllOf(HasSubstr("s0 --> s2: 2. OrderPlaced, if refused"), HasSubstr("Timeouts: 2m in placed."),
                    HasSubstr("| payments | Declined, PaymentTaken | billing | orders |"),
                    HasSubstr("| cancelled | declined, refunded | none |"), HasSubstr("| bottleneck |"),
                    HasSubstr("and otherwise must not: charged."), HasSubstr(R"(costs.external = "100ms")"),
                    ContainsRegex("Only [0-9]+ of the [0-9,]+ single faults were tried")));
}

TEST_F(Review, SaysAtTheTopThatADesignCannotTakeItsRate) {
  write("slow.toml", "[workload]\nrate = 1500\nduration = '1s'\n[relay]\nbatch = 1\n");
  write("idle.toml", "[workload]\nrate = 5\n");
  ASSERT_EQ(lab("check slow.toml idle.toml --runs 100 --markdown review.md").exit_code, 0);
  const std::string review = read("review.md");
  EXPECT_THAT(review, ContainsRegex("slow.toml [^\n]* as expected . [a-z]+ 0\\.[0-9]+x "));
  EXPECT_LT(review.find("the relay cannot take the design's own rate"), review.find("| Claim |"));
  EXPECT_LT(review.rfind("own rate"), review.find("## idle.toml"));
}

TEST_F(Review, AdviceSaysWhichRemediesAreTooSlowForTheRate) {
  const std::string advise = "advise no-inbox --runs 300 --set workload.rate=";
  EXPECT_THAT(lab(advise + "50000").out, HasSubstr("Too slow: workload.rate is 50000"));
  EXPECT_THAT(lab(advise + "5").out, AllOf(HasSubstr("Modelled throughput"), Not(HasSubstr("Too slow"))));
}

TEST_F(Review, GivesADefaultOnlyForTheServicesThatUseIt) {
  const std::string check = "check shop --runs 10 --verbose --set ";
  EXPECT_THAT(lab(check + "services.billing.relay.source=log").out,
              AllOf(HasSubstr("services.orders.relay.source=scan"), Not(HasSubstr(" relay.source=scan")),
                    HasSubstr(" relay.order=id"), Not(HasSubstr("services.shipping.relay"))));
}

TEST_F(Review, GivesADefaultThatOnlyTheDesignOfOneServiceNeeds) {
  const std::string check = "check saga-overtaken --runs 10 --verbose";
  EXPECT_THAT(lab(check + " --set services.billing.cleanup.enabled=true").out, HasSubstr(" cleanup.deletes=sent"));
  EXPECT_THAT(lab(check).out, Not(HasSubstr("cleanup.deletes")));
  EXPECT_THAT(lab("check shop --runs 10 --verbose").out, HasSubstr(" external.call=in-transaction"));
}

TEST_F(Review, IsWrittenWhenAdviceRunsOutOfTime) {
  const ran stopped = lab("advise saga-overtaken --time 1ms --markdown review.md --json");
  EXPECT_EQ(stopped.exit_code, 3);
  EXPECT_THAT(stopped.out, HasSubstr(R"("complete":false)"));
  EXPECT_THAT(read("review.md"), HasSubstr("The service billing"));
}

TEST_F(Review, ABlockedParticipantIsMarkedBeforeTheCoordinatorReturns) {
  const std::string report = lab("check 2pc --runs 2000").out;
  EXPECT_THAT(report,
              AllOf(ContainsRegex("participant-1 [^\n]*<- participant-1 is healthy"), Not(HasSubstr("restarts"))));
}

TEST_F(Review, SeveralDesignsGiveOneTableAndOneResult) {
  write("bad.toml", "[consumer]\ndedupe = 'none'\n");
  const ran compared = lab("check bad.toml textbook --runs 500");
  EXPECT_EQ(compared.exit_code, 1);
  EXPECT_THAT(compared.out, ContainsRegex("design +at-least-once.*\n +bad.toml .*VIOLATED.*\n +textbook +holds"));
  EXPECT_EQ(compared.out.find("Result:"), compared.out.rfind("Result:"));
  EXPECT_THAT(compared.out, Not(EndsWith("Result: as expected\n")));
}

TEST_F(Review, TheDocumentHoldsAllThatAReviewerAsks) {
  write("a.toml", "title = '</script> | *a*'\n[consumer]\ndedupe = 'none'\n");
  ASSERT_EQ(lab("check a.toml --runs 300 --html a.html --markdown a.md").exit_code, 1);
  for (const char* file : {"a.html", "a.md"}) {
    EXPECT_THAT(read(file), AllOf(HasSubstr("design can violate effect-once"), HasSubstr("It holds when"),
                                  HasSubstr("How effect-once breaks"), HasSubstr("What would break it"),
                                  HasSubstr("--set consumer.dedupe=inbox"), HasSubstr("Modelled throughput"),
                                  HasSubstr("What was tried"), Not(HasSubstr("</script>"))))
        << file;
  }
  EXPECT_THAT(read("a.html"), Not(ContainsRegex("<script|https?:|src=")));
  EXPECT_THAT(read("a.md"), AllOf(HasSubstr("```mermaid\nflowchart"), HasSubstr("```mermaid\nsequenceDiagram"),
                                  HasSubstr(R"(\</script\> \| \*a\*)")));
}

TEST_F(Review, SetsSeveralDesignsSideBySideAndReplacesItsOwnEarlierReport) {
  for (int round = 0; round < 2; ++round) {
    ASSERT_EQ(lab("check textbook 3pc --runs 100 --markdown a.md").exit_code, 0);
  }
  EXPECT_THAT(read("a.md"), AllOf(HasSubstr("2 of the 2 came out as expected"),
                                  ContainsRegex("\\| textbook \\| holds[^\n]*\n\\| 3pc \\| holds")));
  EXPECT_FALSE(exists("a.md.~1~"));
}

TEST_F(Review, AdviseWritesItToo) {
  ASSERT_EQ(lab("advise no-inbox --runs 300 --markdown a.md").exit_code, 0);
  EXPECT_THAT(read("a.md"), AllOf(HasSubstr("How effect-once breaks"), HasSubstr("In practice: ")));
}

TEST_F(Review, AStorySaysWhyAHandlerFailsAndWhyAMessageComesAgain) {
  write("poison.toml", "[[request]]\nkind = 'poison'\n");
  EXPECT_THAT(lab("replay poison.toml").out, HasSubstr("fails to handle m1, which is poison"));
  write("a.toml", "[consumer]\ndedupe = 'none'\n[[inject]]\nat = 'consumer.after-commit'\ndo = 'crash'\n");
  EXPECT_THAT(lab("replay a.toml").out, HasSubstr("is offered m1 again, as its offset was not committed"));
}

TEST_F(Review, ShowGivesAShortFileThatMeansTheSame) {
  const std::string brief = lab("show textbook").out;
  EXPECT_LT(std::ranges::count(brief, '\n'), 75);
  EXPECT_THAT(brief, AllOf(Not(HasSubstr("[external]")), Not(HasSubstr("lease ="))));
  for (const char* name : {"textbook", "leased-relays", "shop", "2pc", "payment-status-query"}) {
    const std::string text = lab(std::string("show ") + name).out;
    for (const std::string& line : split(text, '\n')) {
      EXPECT_LE(line.size(), 120) << line;
    }
    write("a.toml", text);
    ASSERT_NE(lab("replay a.toml --trace mine.jsonl").exit_code, 2) << name;
    std::ignore = lab(std::string("replay --trace theirs.jsonl ") + name);
    EXPECT_EQ(read("mine.jsonl"), read("theirs.jsonl")) << name;
  }
}

TEST_F(Review, AFaultAfterAllTrafficIsWarnedOf) {
  write("a.toml", "[[inject]]\ntime = '1h'\nnode = 'relay-1'\ndo = 'crash'\n");
  const ran result = lab("replay a.toml");
  EXPECT_THAT(result.out + result.err, HasSubstr("after all"));
}

}  // namespace
}  // namespace outboxlab::tests
