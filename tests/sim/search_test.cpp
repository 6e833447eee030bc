#include "scenarios/file/script.hpp"
#include "sim/search/fault_space.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

using namespace std::chrono_literals;

void expect_same_for_any_jobs(const scenarios::scenario& subject, scenarios::check_options options) {
  options.search.jobs = 1;
  const scenarios::report alone = check(subject, options);
  options.search.jobs = 5;
  const scenarios::report shared = check(subject, options);
  EXPECT_EQ(alone.runs, shared.runs);
  EXPECT_EQ(alone.events, shared.events);
  for (std::size_t index = 0; index < alone.claims.size(); ++index) {
    EXPECT_EQ(alone.claims[index].violated_runs, shared.claims[index].violated_runs);
    EXPECT_TRUE(std::ranges::equal(alone.claims[index].counterexamples, shared.claims[index].counterexamples, {},
                                   &sim::counterexample::planned, &sim::counterexample::planned));
  }
}

TEST(ParallelSearch, RandomPlansGiveTheSameResultForAnyJobs) {
  expect_same_for_any_jobs(lesson("leased-relays"), {.runs = 2003, .every_cause = true});
}

TEST(ParallelSearch, ExhaustivePlansGiveTheSameResultForAnyJobs) {
  expect_same_for_any_jobs(lesson("no-inbox", "workload.messages=1"), {.exhaustive = 1});
}

TEST(Search, RunsExactlyAsManyPlansAsAsked) {
  for (const char* overrides : {"", "faults.kinds=[]", "faults.max=0", "faults.max=16"}) {
    EXPECT_EQ(check(lesson("textbook", overrides), {.runs = 107}).runs, 107) << overrides;
  }
}

TEST(Search, AnInterruptedSearchSaysNothingHolds) {
  const scenarios::report found =
      check(lesson("no-inbox"),
            {.runs = 1'000'000'000, .search = {.go_on = [](const auto& so_far) { return so_far.runs < 200; }}});
  EXPECT_EQ(claim_in(found, "effect-once").verdict, sim::verdict::violated);
  EXPECT_EQ(claim_in(found, "at-least-once").verdict, sim::verdict::inconclusive);
}

TEST(Search, EveryDefaultKindStrikesAndServersAreAmongTheVictims) {
  const scenarios::scenario subject = lesson("leased-relays");
  std::set<std::string> struck;
  const auto plans = random_plans(subject.experiment, 1, 3000);
  for (std::uint64_t chunk = 0; chunk < plans->chunks(); ++chunk) {
    plans->explore(chunk, [&](const sim::plan& planned, const sim::outcome& ran) {
      for (const sim::event& each : ran.events) {
        if (each.is(sim::events::fault)) {
          struck.insert(std::string(planned.faults[static_cast<std::size_t>(each.value)].kind->name) + " " +
                        subject.names.label(each.node));
        }
      }
      return true;
    });
  }
  EXPECT_THAT(struck, testing::IsSupersetOf({"crash service-1", "crash relay-1", "crash consumer-2", "crash database",
                                             "crash broker", "pause consumer-database", "netsplit broker",
                                             "delay relay-1", "drop service-2", "duplicate relay-1", "error consumer-1",
                                             "clock-skew database"}));
}

TEST(Exhaustive, MeetsEachSetOfFaultsOnceAndEveryOneFires) {
  const scenarios::scenario subject = lesson("textbook", "workload.messages=1 faults.kinds=drop,error");
  std::set<std::string> seen;
  const auto plans = all_plans(subject.experiment, 2);
  for (std::uint64_t chunk = 0; chunk < plans->chunks(); ++chunk) {
    plans->explore(chunk, [&](const sim::plan& planned, const sim::outcome& ran) {
      std::set<std::string> faults;
      for (std::size_t index = 0; index < planned.faults.size(); ++index) {
        EXPECT_TRUE(ran.fired(index));
        faults.insert(script_text({{}, {planned.faults[index]}}, subject));
      }
      EXPECT_TRUE(seen.insert(script_text({planned.requests, {}}, subject) + testing::PrintToString(faults)).second);
      return true;
    });
  }
  EXPECT_GT(seen.size(), 500);
}

TEST(Ladder, BracketsEachTimerAndStopsAtTheLongest) {
  EXPECT_THAT(coarse_ladder(lesson("textbook").experiment), testing::ElementsAre(100ms, 250ms, 2500ms, 13s, 10min));
  EXPECT_THAT(coarse_ladder(lesson("textbook", "faults.longest=1s").experiment),
              testing::ElementsAre(100ms, 250ms, 1s));
  EXPECT_THAT(fine_ladder(lesson("textbook").experiment),
              testing::IsSupersetOf<sim::duration>({180ms, 1800ms, 8800ms}));
}

TEST(Run, IsInconclusiveWhenItsBudgetEndsFirst) {
  const scenarios::scenario subject = lesson("textbook", "workload.messages=100");
  const sim::outcome ran = run(*subject.model, subject.one_plan(), {.budget = 1});
  EXPECT_FALSE(ran.ended);
  EXPECT_EQ(ran.claims[claim_index(subject, "at-least-once")].outcome, sim::verdict::inconclusive);
  EXPECT_EQ(ran.claims[claim_index(subject, "effect-once")].outcome, sim::verdict::inconclusive);
}

}  // namespace
}  // namespace outboxlab::tests
