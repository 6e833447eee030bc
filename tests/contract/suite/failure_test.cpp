// What the database does when a client dies or stalls.

#include "tests/contract/suite/ports.hpp"

namespace outboxlab::tests::contract {
namespace {

TEST_P(Ports, AKilledClientLosesItsLocks) {
  add_rows(2);
  const auto waiting = contend();
  servers->crash(a());
  EXPECT_THAT(ids(waiting), ElementsAre(1, 2));
}

TEST_P(Ports, ALongStatementOutlivesItsKilledClient) {
  servers->slow_down(500ms);
  servers->send(a(), a().writer.insert({}));
  servers->wait(100ms);
  servers->crash(a());
  servers->wait(2s);
  EXPECT_THAT(scan(c(), everything), ElementsAre(1));
}

TEST_P(Ports, LocksStayUntilAKilledClientsStatementEnds) {
  add_rows(2);
  const auto waiting = contend();
  servers->slow_down(2s);
  servers->send(a(), a().reader.settle({.sent = {row_id{1}}}, {}));
  servers->wait(100ms);
  servers->crash(a());
  servers->wait(300ms);
  EXPECT_FALSE(waiting->has_value());
  EXPECT_THAT(ids(waiting), ElementsAre(1, 2));
}

TEST_P(Ports, APausedClientKeepsItsLocksAndCommitsLater) {
  add_rows(4);
  a().reader.begin();
  scan(a(), skip_locked);
  mark(a(), {1, 2});
  servers->pause(a(), 500ms);
  EXPECT_THAT(scan(b(), skip_locked), ElementsAre(3, 4));
  commit(a(), a().reader);
  EXPECT_THAT(scan(b(), everything), ElementsAre(3, 4));
}

TEST_P(Ports, AnAbandonedConnectionIsRolledBackOnceTheNetworkHeals) {
  add_rows(2);
  const auto waiting = contend();
  servers->split(a(), 2s);
  servers->crash(a());
  servers->wait(300ms);
  EXPECT_FALSE(waiting->has_value());
  EXPECT_THAT(ids(waiting), ElementsAre(1, 2));
}

}  // namespace
}  // namespace outboxlab::tests::contract
