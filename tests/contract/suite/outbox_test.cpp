#include "tests/contract/suite/ports.hpp"

namespace outboxlab::tests::contract {
namespace {

TEST_P(Ports, IdsAreTakenBeforeCommitSoACursorSkipsARow) {
  a().writer.begin();
  EXPECT_EQ(insert(a()), 1);
  EXPECT_EQ(insert(b()), 2);
  EXPECT_THAT(ids(run(c(), c().reader.read_cursor({.limit = 10}))), ElementsAre(2));
  run(c(), c().reader.settle({.reached = position{0, row_id{2}}}, {}));
  commit(a(), a().writer);
  EXPECT_THAT(ids(run(c(), c().reader.read_cursor({.limit = 10}))), IsEmpty());
  EXPECT_THAT(scan(c(), everything), ElementsAre(1, 2));
}

TEST_P(Ports, ARollbackUsesUpItsId) {
  a().writer.begin();
  insert(a());
  run(a(), a().writer.rollback({}));
  EXPECT_EQ(insert(b()), 2);
  EXPECT_THAT(scan(c(), everything), ElementsAre(2));
}

TEST_P(Ports, TheXminGuardShowsAHigherIdOfAnOlderTransactionFirst) {
  a().writer.begin();
  run(a(), a().writer.change_key({}));
  b().writer.begin();
  EXPECT_EQ(insert(b()), 1);
  EXPECT_EQ(insert(a()), 2);
  commit(a(), a().writer);
  EXPECT_THAT(ids(run(c(), c().reader.read_cursor({.limit = 10, .below_open_writers = true}))), ElementsAre(2));
}

TEST_P(Ports, WithTheOutboxInsertFirstIdOrderIsNotVersionOrder) {
  a().writer.begin();
  b().writer.begin();
  EXPECT_EQ(insert(a()), 1);
  EXPECT_EQ(insert(b()), 2);
  EXPECT_EQ(run(b(), b().writer.change_key({})), 1);
  const auto version_of_a = blocks(a(), a().writer.change_key({}));
  commit(b(), b().writer);
  EXPECT_EQ(answer_to(version_of_a), 2);
}

TEST_P(Ports, WithTheBusinessRowFirstTheOrdersAgree) {
  a().writer.begin();
  b().writer.begin();
  EXPECT_EQ(run(a(), a().writer.change_key({})), 1);
  const auto version_of_b = blocks(b(), b().writer.change_key({}));
  EXPECT_EQ(insert(a()), 1);
  commit(a(), a().writer);
  EXPECT_EQ(answer_to(version_of_b), 2);
  EXPECT_EQ(insert(b()), 2);
}

TEST_P(Ports, ForUpdateRechecksEachRowAndRefillsItsLimit) {
  add_rows(6);
  const auto waiting = contend();
  mark(a(), {1});
  commit(a(), a().reader);
  EXPECT_THAT(ids(waiting), ElementsAre(2, 3));
}

TEST_P(Ports, ForUpdateGetsTheSameRowsAfterARollback) {
  add_rows(6);
  const auto waiting = contend();
  mark(a(), {1, 2});
  run(a(), a().reader.rollback({}));
  EXPECT_THAT(ids(waiting), ElementsAre(1, 2));
}

TEST_P(Ports, AWaitingStatementKeepsItsSnapshot) {
  add_rows(2);
  const auto waiting = contend();
  add_rows(1);
  mark(a(), {1, 2});
  commit(a(), a().reader);
  EXPECT_THAT(ids(waiting), IsEmpty());
}

TEST_P(Ports, SkipLockedSharesOutRowsWithoutWaiting) {
  add_rows(5);
  a().reader.begin();
  b().reader.begin();
  EXPECT_THAT(scan(a(), skip_locked), ElementsAre(1, 2));
  EXPECT_THAT(scan(b(), skip_locked), ElementsAre(3, 4));
  EXPECT_THAT(scan(c(), skip_locked), ElementsAre(5));
  EXPECT_THAT(scan(c(), everything), ElementsAre(1, 2, 3, 4, 5));
  run(a(), a().reader.rollback({}));
  EXPECT_THAT(scan(c(), skip_locked), ElementsAre(1, 2));
  // Outside a transaction the lock ends with the statement.
  EXPECT_THAT(scan(a(), skip_locked), ElementsAre(1, 2));
}

TEST_P(Ports, ALeaseClaimWaitsOrSkipsAndTakesOtherRows) {
  add_rows(6);
  a().reader.begin();
  EXPECT_THAT(scan(a(), {.limit = 2, .locking = row_locking::skip, .lease = 30s}), ElementsAre(1, 2));
  EXPECT_THAT(scan(c(), {.limit = 2, .locking = row_locking::skip, .lease = 30s}), ElementsAre(3, 4));
  const auto waiting = blocks(b(), b().reader.scan({.limit = 2, .locking = row_locking::wait, .lease = 30s}));
  commit(a(), a().reader);
  EXPECT_THAT(ids(waiting), ElementsAre(5, 6));
}

TEST_P(Ports, AfterATakeoverOnlyAnUncheckedMarkSucceeds) {
  constexpr scan_query claim{.locking = row_locking::skip, .lease = 2s};
  add_rows(1);
  const lease_token stale = run(a(), a().reader.scan(claim)).token;
  EXPECT_THAT(scan(a(), claim), IsEmpty());
  servers->wait(2s);
  EXPECT_THAT(scan(b(), claim), ElementsAre(1));
  mark(a(), {1}, stale, true);
  servers->wait(2s);
  EXPECT_THAT(scan(c(), everything), ElementsAre(1));
  mark(a(), {1}, stale, false);
  EXPECT_THAT(scan(c(), everything), IsEmpty());
}

TEST_P(Ports, ARenewalProlongsALeaseAndSettlingEndsItForEveryRow) {
  add_rows(2);
  const lease_token token = run(a(), a().reader.scan({.limit = 2, .locking = row_locking::skip, .lease = 100ms})).token;
  run(a(), a().reader.renew(token, 1h));
  servers->wait(200ms);
  EXPECT_THAT(scan(b(), everything), IsEmpty());
  mark(a(), {1}, token);
  EXPECT_THAT(scan(b(), everything), ElementsAre(2));
}

TEST_P(Ports, HeadOfKeyPassesOverAKeyWhoseFirstRowIsTaken) {
  add_rows(2);
  insert(c(), key_id{1});
  a().reader.begin();
  EXPECT_THAT(scan(a(), {.locking = row_locking::skip, .head_of_key = true}), ElementsAre(1));
  EXPECT_THAT(scan(b(), {.limit = 9, .locking = row_locking::skip, .head_of_key = true}), ElementsAre(3));
}

TEST_P(Ports, ARowIsLeftAloneWhileItIsTooYoungOrBackingOff) {
  add_rows(2);
  EXPECT_THAT(scan(a(), {.limit = 9, .min_age = 1h}), IsEmpty());
  run(a(), a().reader.settle({.failed = {{row_id{1}, 1h}, {row_id{2}, 0s}}}, {}));
  const batch due = run(a(), a().reader.scan(everything));
  ASSERT_THAT(ids(due), ElementsAre(2));
  EXPECT_EQ(due.rows[0].attempts, 1);
}

TEST_P(Ports, ThereIsOneLeaderUntilItsLeaseRunsOut) {
  EXPECT_EQ(run(a(), a().reader.claim_shards(0, 1, 2s)).held, 1);
  EXPECT_EQ(run(b(), b().reader.claim_shards(1, 1, 2s)).held, 0);
  servers->wait(2s);
  EXPECT_EQ(run(b(), b().reader.claim_shards(1, 1, 1h)).held, 1);
  EXPECT_EQ(run(a(), a().reader.claim_shards(0, 1, 1h)).held, 0);
}

TEST_P(Ports, ASilentRelaysShareGoesToTheNextAndComesBack) {
  design config = plain_design();
  config.relay = {.count = 3, .coordination = coordination_kind::partition, .lease = 2s};
  start_with(config);
  EXPECT_EQ(run(a(), a().reader.claim_shards(0, 3, 2s)).held, 0b001);
  EXPECT_EQ(run(b(), b().reader.claim_shards(1, 3, 1h)).held, 0b010);
  EXPECT_EQ(run(c(), c().reader.claim_shards(2, 3, 1h)).held, 0b100);
  servers->wait(2s);
  EXPECT_EQ(run(b(), b().reader.claim_shards(1, 3, 1h)).held, 0b011);
  EXPECT_EQ(run(a(), a().reader.claim_shards(0, 3, 1h)).held, 0);
  EXPECT_EQ(run(b(), b().reader.claim_shards(1, 3, 1h)).held, 0b010);
  const shard_set back = run(a(), a().reader.claim_shards(0, 3, 1h));
  insert(c(), key_id{1});
  insert(c(), key_id{3});
  EXPECT_THAT(scan(a(), {.limit = 9, .shards = back}), ElementsAre(2));
}

TEST_P(Ports, AGapIsSafeOnceTheOldestOpenTransactionIsNewerThanItsSighting) {
  a().writer.begin();
  insert(a());
  insert(b());
  const batch sighting = run(c(), c().reader.read_cursor({}));
  EXPECT_LT(run(c(), c().reader.read_cursor({})).oldest_open, sighting.next_transaction);
  run(a(), a().writer.rollback({}));
  EXPECT_GE(run(c(), c().reader.read_cursor({})).oldest_open, sighting.next_transaction);
}

}  // namespace
}  // namespace outboxlab::tests::contract
