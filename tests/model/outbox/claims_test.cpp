#include "model/families/outbox/claims/claims.hpp"

#include "model/families/outbox/events.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::model::outbox {
namespace {

/// Parses a short form of a history. "c1a a1 ." means: m1 commits on key a, m1 is applied, and the run ends. A quote
/// after an event puts the event in the second consumer group.
sim::history history_of(const std::string& text) {
  const std::map<char, const sim::event_kind*> kinds{
      {'c', &events::committed}, {'r', &events::rolled_back}, {'p', &events::published},     {'a', &events::applied},
      {'k', &events::parked},    {'w', &events::pending},     {'d', &events::dead_lettered}, {'x', &events::charged},
      {'u', &events::refunded},  {'s', &events::subscribed},  {'o', &events::calls_outside}, {'.', &sim::events::end}};
  sim::history made;
  for (const std::string& word : tests::split(text)) {
    const auto id = to_id<message_id>(word.size() > 1 && word[1] != '\'' ? word[1] - '0' : 0);
    made.push_back({.kind = kinds.at(word[0]),
                    .message = id,
                    .key = to_id<key_id>(word.ends_with('b') ? 1 : 0),
                    .other = id,
                    .group = static_cast<std::uint16_t>(word.ends_with('\'') ? 1 : 0)});
  }
  return made;
}

std::string verdict_on(void (*claim)(const ledger&, breaches&), const std::string& text) {
  const sim::history events = history_of(text);
  breaches all;
  claim(ledger(events), all);
  const sim::judgement& found = all.first;
  return std::string(found.outcome == sim::verdict::violated ? found.proof.what.kind->name : name_of(found.outcome));
}

TEST(Claims, AtLeastOnceNamesTheFateOfAMessage) {
  EXPECT_EQ(verdict_on(at_least_once, "c1 a1 r2 ."), "holds");
  EXPECT_EQ(verdict_on(at_least_once, "c1 p1 ."), "lost");
  EXPECT_EQ(verdict_on(at_least_once, "c1 w1 ."), "stuck");
  EXPECT_EQ(verdict_on(at_least_once, "c1 k1 ."), "parked");
  EXPECT_EQ(verdict_on(at_least_once, "c1 d1 ."), "dead-lettered");
  EXPECT_EQ(verdict_on(at_least_once, "s s' c1 a1 ."), "lost");
  EXPECT_EQ(verdict_on(at_least_once, "c1 p1"), "inconclusive");
}

TEST(Claims, AccountedForExcusesOnlyWhatIsParkedOrDeadLettered) {
  EXPECT_EQ(verdict_on(accounted_for, "c1 k1 c2 d2 ."), "holds");
  EXPECT_EQ(verdict_on(accounted_for, "c1 w1 ."), "stuck");
  EXPECT_EQ(verdict_on(accounted_for, "s s' c1 d1 ."), "lost");
}

TEST(Claims, APhantomIsAnEffectWithNoCommitThatSurvives) {
  EXPECT_EQ(verdict_on(no_phantom, "a1 c1 ."), "holds");
  EXPECT_EQ(verdict_on(no_phantom, "a1 ."), "phantom");
  EXPECT_EQ(verdict_on(no_phantom, "c1 a1 r1"), "phantom");
  EXPECT_EQ(verdict_on(no_phantom, "a1"), "inconclusive");
}

TEST(Claims, RepeatsCountWithinAGroup) {
  EXPECT_EQ(verdict_on(effect_once, "c1 p1 p1 a1 a1' ."), "holds");
  EXPECT_EQ(verdict_on(effect_once, "c1 a1 a1"), "repeated");
  EXPECT_EQ(verdict_on(publish_once, "c1 p1 a1 a1"), "holds");
  EXPECT_EQ(verdict_on(publish_once, "c1 p1 p1"), "duplicated");
}

TEST(Claims, OrderMayRepeatAndSkipButNotGoBack) {
  EXPECT_EQ(verdict_on(key_order, "c1 c2 a1 a1 a2"), "holds");
  EXPECT_EQ(verdict_on(key_order, "c1 c2 c3 a1 a3"), "holds");
  EXPECT_EQ(verdict_on(key_order, "c1 c2 a1 a2 a1"), "reordered");
  EXPECT_EQ(verdict_on(key_order, "c2 c1 a1 a2"), "reordered");
  EXPECT_EQ(verdict_on(key_order, "c1 c2 a2 a1'"), "holds");
  EXPECT_EQ(verdict_on(key_order, "c1a c2b a2 a1"), "holds");
  EXPECT_EQ(verdict_on(global_order, "c1a c2b a2 a1"), "reordered");
}

TEST(Claims, LatestWinsLooksOnlyAtHowEachKeyEnds) {
  EXPECT_EQ(verdict_on(latest_wins, "c1 c2 a2 ."), "holds");
  EXPECT_EQ(verdict_on(latest_wins, "c1 c2 a2 a1 a2 ."), "holds");
  EXPECT_EQ(verdict_on(latest_wins, "c1a c2b a2 a1 ."), "holds");
  EXPECT_EQ(verdict_on(latest_wins, "c1 c2 a2 a1 ."), "stale");
  EXPECT_EQ(verdict_on(latest_wins, "c1 a1 a2 r2 ."), "stale");
  EXPECT_EQ(verdict_on(latest_wins, "s s' c1 a1 ."), "stale");
  EXPECT_EQ(verdict_on(latest_wins, "c1 c2 a1"), "inconclusive");
}

TEST(Claims, AnOrphanActionStandsForARequestThatNeverTookEffect) {
  EXPECT_EQ(verdict_on(no_orphan_action, "o c1 x1 x1 a1 ."), "holds");
  EXPECT_EQ(verdict_on(no_orphan_action, "o c1 x1 u1 ."), "holds");
  EXPECT_EQ(verdict_on(no_orphan_action, "o c1 x1 ."), "orphan");
  EXPECT_EQ(verdict_on(no_orphan_action, "o c1 x1"), "inconclusive");
}

TEST(Claims, ExternalOnceCountsWhatStandsAtTheEnd) {
  EXPECT_EQ(verdict_on(external_once, "o c1 x1 x1 a1 u1 ."), "holds");
  EXPECT_EQ(verdict_on(external_once, "o c1 x1 x1 a1 ."), "repeated");
  EXPECT_EQ(verdict_on(external_once, "o c1 a1 ."), "missed");
  EXPECT_EQ(verdict_on(external_once, "o c1 a1"), "inconclusive");
}

}  // namespace
}  // namespace outboxlab::model::outbox
