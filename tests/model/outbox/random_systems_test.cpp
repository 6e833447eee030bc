#include "files/input/input_error.hpp"
#include "scenarios/file/writer.hpp"
#include "tests/support/systems.hpp"

namespace outboxlab::tests {
namespace {

/// Checks a property on each random system that the loader accepts. Also checks that the loader accepts enough systems.
void expect_of_any_system(int count, const std::function<void(const scenarios::scenario&)>& property) {
  int drawn = 0;
  int accepted = 0;
  const property_result result = for_seeded(count, [&] {
    const std::string text = *any_system();
    ++drawn;
    try {
      const scenarios::scenario subject = from_text(text);
      ++accepted;
      property(subject);
    } catch (const files::input_error& refused) {
      RC_ASSERT(testing::Value(refused.what(), testing::ContainsRegex("^test.toml:[0-9]+: .{20}")));
    }
  });
  EXPECT_TRUE(result.held) << result.message;
  EXPECT_GT(accepted, drawn / 4);
}

sim::plan any_plan(const scenarios::scenario& subject) {
  return (*trials_of(std::make_shared<const scenarios::scenario>(subject))).planned;
}

TEST(Property, AnySystemIsRefusedOrRunsToAVerdict) {
  expect_of_any_system(effort(300, 5000), [](const scenarios::scenario& subject) {
    for (int plans = 0; plans < 3; ++plans) {
      const sim::outcome ran = run(*subject.model, any_plan(subject));
      RC_ASSERT(ran.ended);
      RC_ASSERT(std::ranges::count(ran.claims, sim::verdict::inconclusive, &sim::judgement::outcome) == 0);
    }
  });
}

TEST(Property, SkippingQuietTimeChangesNoHistoryOfASystem) {
  expect_of_any_system(effort(100, 1500), [](const scenarios::scenario& subject) {
    assert_skipping_changes_nothing(subject, any_plan(subject));
  });
}

TEST(Property, TheReplayFileOfAnySystemTellsTheSameHistory) {
  expect_of_any_system(effort(100, 1500), [](const scenarios::scenario& subject) {
    const sim::plan planned = any_plan(subject);
    const sim::outcome ran = run(*subject.model, planned);
    const auto broken = std::ranges::find(ran.claims, sim::verdict::violated, &sim::judgement::outcome);
    RC_PRE(broken != ran.claims.end());
    const std::string saved =
        replay_text(subject, {planned, ran, {}, {}}, static_cast<std::size_t>(broken - ran.claims.begin()));

    const auto tells_the_same = [&] {
      EXPECT_EQ(replay(from_text(saved)).summary.history_hash, hash_of(ran.events)) << saved;
    };
    EXPECT_NO_THROW(tells_the_same()) << saved;
  });
}

}  // namespace
}  // namespace outboxlab::tests
