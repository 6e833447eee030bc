// Every family except the outbox must pass these tests.

#include "files/input/input_error.hpp"
#include "scenarios/file/embedded.hpp"
#include "scenarios/file/writer.hpp"
#include "tests/support/property.hpp"

namespace outboxlab::tests {
namespace {

std::vector<std::string> transaction_lessons() {
  std::vector<std::string> names;
  for (const auto& [name, text] : catalog_files()) {
    if (text.find("\nfamily = ") != std::string_view::npos && text.find("\"outbox\"") == std::string_view::npos) {
      names.emplace_back(name);
    }
  }
  return names;
}

class TransactionLesson : public testing::TestWithParam<std::string> {};

TEST_P(TransactionLesson, TellsTheSameHistoryWithoutSkippingQuietTime) {
  // Shorten the retention, as simulating thirty days of queries one by one would take too long.
  const std::string shorter = GetParam() == "notify-reconcile" ? "notify.retention=8m" : "";
  const property_result result =
      for_all(trials(GetParam(), rc::gen::just(shorter)), effort(40, 300),
              [](const trial& tried) { assert_skipping_changes_nothing(*tried.subject, tried.planned); });
  EXPECT_TRUE(result.held) << result.message;
}

TEST_P(TransactionLesson, ReplaysEachCounterexampleFromItsFile) {
  const scenarios::scenario subject = lesson(GetParam());
  const scenarios::report found = check(subject, {.runs = effort(300U, 2000U)});
  for (std::size_t claim = 0; claim < found.claims.size(); ++claim) {
    EXPECT_EQ(found.claims[claim].counterexamples.empty(), found.claims[claim].verdict != sim::verdict::violated);
    for (const sim::counterexample& shrunk : found.claims[claim].counterexamples) {
      const scenarios::replayed again = replay(from_text(replay_text(subject, shrunk, claim)));
      EXPECT_EQ(again.summary.history_hash, hash_of(shrunk.ran.events));
      EXPECT_EQ(again.summary.claims[claim].verdict, sim::verdict::violated);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, TransactionLesson, testing::ValuesIn(transaction_lessons()),
                         [](const auto& row) { return test_name(row.param); });

class SlowTransactionLesson : public TransactionLesson {};

TEST_P(SlowTransactionLesson, GivesWhatItExpectsUnderEverySingleFault) {
  const scenarios::scenario subject = lesson(GetParam());
  EXPECT_THAT(subject.experiment.script.faults, testing::IsEmpty());
  EXPECT_EQ(check(subject, {.exhaustive = 1}).overall(), scenarios::standing::as_expected);
}

INSTANTIATE_TEST_SUITE_P(, SlowTransactionLesson, testing::ValuesIn(transaction_lessons()),
                         [](const auto& row) { return test_name(row.param); });

struct variation {
  std::string lesson;
  std::string overrides;
  std::string claims;
};

void PrintTo(const variation& shown, std::ostream* out) { *out << shown.lesson << " " << shown.overrides; }

class BrokenTransactionDesign : public testing::TestWithParam<variation> {};

TEST_P(BrokenTransactionDesign, IsCaught) {
  const scenarios::report found =
      check_with_effort(lesson(GetParam().lesson, GetParam().overrides), 1, split(GetParam().claims));
  for (const std::string& claim : split(GetParam().claims)) {
    EXPECT_EQ(claim_in(found, claim).verdict, sim::verdict::violated) << claim;
  }
}

INSTANTIATE_TEST_SUITE_P(, BrokenTransactionDesign,
                         testing::Values(variation{"2pc", "commit.in_doubt=wait", "terminates"},
                                         variation{"2pc", "commit.in_doubt=abort", "atomic at-least-once"},
                                         variation{"3pc", "faults.kinds=[\"pause\"]", "atomic"},
                                         variation{"xa", "xa.heuristic=commit", "atomic no-phantom"},
                                         variation{"notify", "notify.dedupe=false", "effect-once"},
                                         variation{"notify-reconcile", "notify.retention=2m", "at-least-once"},
                                         variation{"redis-one-slot", "redis.multi=per-node", "atomic"},
                                         variation{"redis-one-slot", "redis.on_timeout=resend", "effect-once"}));

TEST(TransactionFamilies, RefuseTheSettingsOfAnotherByName) {
  const auto refusal = [](const std::string& text) {
    return testing::ThrowsMessage<files::input_error>(testing::HasSubstr(text));
  };
  EXPECT_THAT([] { lesson("2pc", "relay.count=2"); }, refusal("relay.count is a setting of family \"outbox\""));
  EXPECT_THAT([] { lesson("textbook", "tcc.barrier=false"); }, refusal("tcc.barrier is a setting of family \"tcc\""));
  EXPECT_THAT([] { lesson("3pc", "xa.heuristic=commit"); }, refusal("xa.heuristic is a setting of family \"xa\""));
}

TEST(TransactionFamilies, SayWhenNoCrashIsLongEnoughToShowBlocking) {
  const scenarios::report found = check(lesson("2pc", "faults.longest=10s"), {.runs = 500});
  EXPECT_THAT(found.conditions, testing::Contains(testing::HasSubstr("never down for longer than 20s")));
}

struct soundness {
  std::string lesson;
  std::vector<std::vector<std::string>> choices;
  std::string claims;
};

void PrintTo(const soundness& shown, std::ostream* out) { *out << shown.lesson; }

std::vector<soundness> sound_designs() {
  const std::vector<std::string> sizes{"commit.participants=2", "commit.participants=3", "commit.participants=6"};
  const std::vector<std::string> loads{"", "workload.hot_key=1", "faults.max=6", "costs.timeout=5ms"};
  const std::string safe = "atomic terminates at-least-once no-phantom effect-once";
  return {{"2pc", {sizes, loads}, safe},
          {"3pc", {sizes, loads, {"", "commit.acknowledge=false"}}, safe + " non-blocking"},
          {"xa", {sizes, loads, {"", "xa.prepare=with-work"}, {"", "xa.recovery=log xa.remember_rollback=true"}}, safe},
          {"tcc", {sizes, loads, {"", "tcc.stock=1"}}, safe},
          {"notify-reconcile", {loads, {"", "notify.schedule=[\"10ms\"]"}, {"", "notify.reconcile_every=1s"}}, safe},
          {"redis-one-slot",
           {loads, {"", "workload.writers=4"}, {"", "redis.update=incr"}},
           "atomic terminates effect-once no-lost-update"}};
}

class SoundTransactionDesign : public testing::TestWithParam<soundness> {};

TEST_P(SoundTransactionDesign, HoldsForAnySizeAndPlan) {
  const property_result result =
      claims_hold(trials(GetParam().lesson, any_of_each(GetParam().choices)), GetParam().claims);
  EXPECT_TRUE(result.held) << result.message;
}

INSTANTIATE_TEST_SUITE_P(, SoundTransactionDesign, testing::ValuesIn(sound_designs()),
                         [](const auto& row) { return test_name(row.param.lesson); });

}  // namespace
}  // namespace outboxlab::tests
