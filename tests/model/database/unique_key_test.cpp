#include <gmock/gmock.h>

#include "model/families/outbox/servers/inbox_store.hpp"
#include "sim/kernel/scheduler.hpp"

namespace outboxlab::model::outbox {
namespace {

using database::insertion;

class UniqueKey : public testing::Test {
 protected:
  UniqueKey() { scheduler.start_nodes(); }

  /// Makes transaction A insert key 1, and transaction B wait to insert the same key.
  void contend() {
    ASSERT_EQ(rows.insert(*a, 1, 10), insertion::inserted);
    ASSERT_EQ(rows.insert(*b, 1, 20), insertion::blocked);
    engine.wait(*b, [this] { outcome_of_b = rows.insert(*b, 1, 20); });
  }

  sim::scheduler scheduler{1};
  sim::node& host = scheduler.at(node_id{0});
  database::engine engine{host, {.flush = 500ms}};
  database::table<int> rows{engine};
  database::session_ptr a{new database::session};
  database::session_ptr b{new database::session};
  std::optional<insertion> outcome_of_b;
};

TEST_F(UniqueKey, TheSecondWriterFindsADuplicateAfterACommitAndThenSeesTheRow) {
  contend();
  EXPECT_EQ(rows.find(*b, 1), nullptr);
  engine.commit(*a);
  EXPECT_EQ(outcome_of_b, insertion::duplicate);
  EXPECT_EQ(*rows.find(*b, 1), 10);
}

TEST_F(UniqueKey, TheSecondWriterInsertsAfterARollback) {
  contend();
  engine.rollback(*a);
  EXPECT_EQ(outcome_of_b, insertion::inserted);
  engine.commit(*b);
  EXPECT_EQ(*rows.committed().find(1), 20);
}

TEST_F(UniqueKey, AnErrorFreesLocksAtOnceAndTurnsTheCommitIntoARollback) {
  contend();
  engine.fail(*a);
  EXPECT_EQ(outcome_of_b, insertion::inserted);
  EXPECT_FALSE(a->usable());
  EXPECT_FALSE(engine.commit(*a));
  EXPECT_TRUE(a->usable());
  EXPECT_EQ(rows.committed().find(1), nullptr);
}

TEST_F(UniqueKey, ACrashLosesOnlyCommitsYoungerThanTheFlush) {
  ASSERT_EQ(rows.insert(*a, 1, 10), insertion::inserted);
  engine.commit(*a);
  scheduler.schedule(600ms, nullptr, [] {});
  scheduler.advance(1);
  ASSERT_EQ(rows.insert(*a, 2, 20), insertion::inserted);
  engine.commit(*a);
  host.crash(1s);
  EXPECT_NE(rows.committed().find(1), nullptr);
  EXPECT_EQ(rows.committed().find(2), nullptr);
}

TEST_F(UniqueKey, ACrashFailsTheCommitOfAnOpenTransaction) {
  ASSERT_EQ(rows.insert(*a, 1, 10), insertion::inserted);
  host.crash(1s);
  EXPECT_FALSE(engine.commit(*a));
  EXPECT_EQ(rows.committed().find(1), nullptr);
}

TEST_F(UniqueKey, WithoutOneNobodyWaitsAndTwoRowsRemain) {
  inbox_store store(engine, {}, 1);
  database::statement by_a{*a, host};
  database::statement by_b{*b, host};
  constexpr message_id id{1};
  EXPECT_EQ(store.look_up(by_a, id, 0), novelty::fresh);
  store.record_unchecked(by_a, id, 0);
  EXPECT_EQ(store.look_up(by_b, id, 0), novelty::fresh);
  store.record_unchecked(by_b, id, 0);
  EXPECT_TRUE(store.engine().commit(*a));
  EXPECT_TRUE(store.engine().commit(*b));
  EXPECT_EQ(store.rows_for(id), 2);
}

}  // namespace
}  // namespace outboxlab::model::outbox
