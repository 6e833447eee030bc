#include "scenarios/file/script.hpp"
#include "sim/search/fault_space.hpp"
#include "tests/support/designs.hpp"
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

/// Searches on the calling thread only, and passes each run to `show`.
void for_each_run(const scenarios::scenario& subject, sim::explorer& plans,
                  const std::function<void(const sim::plan&, const sim::outcome&)>& show) {
  sim::tally found(subject.experiment);
  for (std::uint64_t chunks = 0; (chunks = plans.next_round(found)) > 0; found.chunks += chunks) {
    sim::tally round(subject.experiment);
    for (std::uint64_t chunk = 0; chunk < chunks; ++chunk) {
      plans.explore(chunk, [&](const sim::plan& planned, const sim::outcome& ran, const sim::sightings& shown) {
        round.learn(shown, planned, {found.chunks + chunk, round.runs++});
        show(planned, ran);
        return true;
      });
    }
    found.merge(round);
  }
}

TEST(ParallelSearch, GuidedPlansGiveTheSameResultForAnyJobs) {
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

TEST(Search, EveryDefaultKindIsInjectedAndServersAreAmongTheVictims) {
  const scenarios::scenario subject = lesson("leased-relays");
  std::set<std::string> faulted;
  for_each_run(subject, *guided_plans(subject.experiment, {.budget = {3000}}),
               [&](const sim::plan& planned, const sim::outcome& ran) {
                 for (const sim::event& each : ran.events) {
                   if (each.is(sim::events::fault)) {
                     faulted.insert(std::string(planned.faults[static_cast<std::size_t>(each.value)].kind->name) + " " +
                                    subject.names.label(each.node));
                   }
                 }
               });
  EXPECT_THAT(faulted, testing::IsSupersetOf({"crash service-1", "crash relay-1", "crash consumer-2", "crash database",
                                              "crash broker", "pause consumer-database", "netsplit broker",
                                              "delay relay-1", "drop service-2", "duplicate relay-1",
                                              "error consumer-1", "clock-skew database"}));
}

TEST(Search, KeepsToItsBounds) {
  const scenarios::scenario subject =
      lesson("textbook", "faults.max=2 faults.longest=1m workload.messages=4 workload.poison=1");
  for_each_run(subject, *guided_plans(subject.experiment, {.budget = {2000}}),
               [](const sim::plan& planned, const sim::outcome& /*ran*/) {
                 sim::duration held_up{};
                 for (const sim::fault& each : planned.faults) {
                   EXPECT_LE(each.length, 1min);
                   held_up += each.kind == &sim::faults::race ? each.length : 0s;
                 }
                 EXPECT_LT(held_up, 200ms);
                 EXPECT_LE(planned.fault_count(), 2);
                 EXPECT_LE(planned.messages(), 4);
                 EXPECT_LE(std::ranges::count(planned.requests, 3, &sim::request::kind), 1);
                 EXPECT_TRUE(std::ranges::is_sorted(planned.requests, {}, &sim::request::at));
               });
}

TEST(Search, FindsARaceWithNoFaultAllowed) {
  const scenarios::report found = check(lesson("watermill-311", "faults.max=0"), {.runs = 3000});
  const sim::plan& planned = claim_in(found, "at-least-once").counterexamples.at(0).planned;
  EXPECT_EQ(planned.fault_count(), 0);
  EXPECT_EQ(planned.races(), 1);
}

TEST(Search, SaysWhetherItsEndStillFoundNewBehaviour) {
  for (const std::uint64_t runs : {3U, 30U, 1000U}) {
    EXPECT_THAT(check(lesson("textbook"), {.runs = runs}).coverage.at(0), testing::HasSubstr("would find more"))
        << runs;
  }
  EXPECT_THAT(
      check(lesson("textbook", "workload.messages=1 faults.max=1 faults.kinds=drop"), {.runs = 5000}).coverage.at(0),
      testing::AllOf(testing::HasSubstr("They include all "), testing::HasSubstr("unlikely to help")));
}

TEST(Behaviours, LeaveOutTimesAndFaultsButNotWhatHappened) {
  const auto behaviours_with = [](const std::string& fault) {
    const scenarios::scenario subject = from_text("[[request]]\n" + fault);
    return sim::behaviour_reader(*subject.model).read(subject.one_plan(), replay(subject).ran.events);
  };
  const std::string at_publish = "[[inject]]\nat = 'relay.after-publish'\nfor = '1ms'\ndo = ";
  EXPECT_EQ(behaviours_with(""), behaviours_with("[[inject]]\nat = 'relay.after-fetch'\ndo = 'pause'"));
  EXPECT_NE(behaviours_with(""), behaviours_with(at_publish + "'crash'"));
}

void expect_pruning_to_lose_nothing(const std::string& kinds, int designs) {
  const auto drawn = trials_of_any_design("textbook", "workload.messages=1 faults.longest=30s faults.kinds=" + kinds);
  const property_result result = for_all(drawn, designs, [](const trial& tried) {
    const auto causes_with = [&tried](sim::pruning mode) {
      const sim::experiment& plans = tried.subject->experiment;
      std::set<std::pair<std::size_t, std::string>> causes;
      const sim::tally found = search(plans, *all_plans(plans, 2, 1, mode)).found;
      for (std::size_t claim = 0; claim < found.claims.size(); ++claim) {
        for (const auto& [cause, witness] : found.claims[claim].witnesses) {
          causes.emplace(claim, cause);
        }
      }
      return causes;
    };
    RC_ASSERT(causes_with(sim::pruning::on) == causes_with(sim::pruning::off));
  });
  EXPECT_TRUE(result.held) << result.message;
}

TEST(Exhaustive, FindsTheSameClaimsAndCausesWithAndWithoutPruning) {
  expect_pruning_to_lose_nothing("delay,drop", effort(1, 6));
}

TEST(SlowExhaustive, FindsTheSameAmongCrashesToo) { expect_pruning_to_lose_nothing("delay,drop,crash", 1); }

TEST(Exhaustive, EstimatesItsRunsBeforeItBegins) {
  const scenarios::scenario subject = lesson("textbook", "workload.messages=1 faults.kinds=crash");
  const auto plans = all_plans(subject.experiment, 2);
  const auto expected = static_cast<double>(plans->expected_runs());
  EXPECT_NEAR(static_cast<double>(search(subject.experiment, *plans).found.runs) / expected, 1.25, 0.75);
}

TEST(Exhaustive, MeetsEachSetOfFaultsOnceAndEveryOneFires) {
  const scenarios::scenario subject = lesson("textbook", "workload.messages=1 faults.kinds=drop,error");
  std::set<std::string> seen;
  const auto plans = all_plans(subject.experiment, 2);
  const std::uint64_t chunks = plans->next_round(sim::tally(subject.experiment));
  for (std::uint64_t chunk = 0; chunk < chunks; ++chunk) {
    plans->explore(chunk, [&](const sim::plan& planned, const sim::outcome& ran, const sim::sightings& /*shown*/) {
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
