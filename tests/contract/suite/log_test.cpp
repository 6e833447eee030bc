// What a log broker does.

#include "tests/contract/suite/ports.hpp"

namespace outboxlab::tests::contract {
namespace {

TEST_P(LogPorts, KeepsThePartitionsOrderAndASecondCopy) {
  std::ranges::for_each(std::array{1, 2, 1}, [this](int id) { publish(id); });
  EXPECT_THAT(ids(receive(a())), ElementsAre(1, 2, 1));
}

TEST_P(LogPorts, RefusesAMessageThatItCannotTake) {
  const auto refused = servers->send(c(), c().sender.publish({.id = message_id{1}, .defect = flaw::unpublishable}));
  EXPECT_EQ(outcome_of(refused).error(), failure::refused);
  publish(2);
  EXPECT_THAT(ids(receive(a())), ElementsAre(2));
}

TEST_P(LogPorts, CommitsNoFurtherThanTheSmallestUnfinishedOffset) {
  std::ranges::for_each(std::array{1, 2, 3, 4}, [this](int id) { publish(id); });
  const deliveries held = receive(a(), 3);
  run(a(), a().receiver.acknowledge(held.at(0)));
  run(a(), a().receiver.acknowledge(held.at(2)));
  servers->crash(a());
  EXPECT_THAT(ids(receive(b())), ElementsAre(2, 3, 4));
}

TEST_P(LogPorts, DealsItsPartitionsOutWhenAMemberJoins) {
  start_with(log_design(2));
  publish(1, key_id{1});
  run(a(), a().receiver.acknowledge(receive(a()).at(0)));
  const auto by_a = servers->send(a(), a().receiver.receive(10));
  const auto by_b = servers->send(b(), b().receiver.receive(10));
  servers->wait(1s);
  publish(2, key_id{1});
  publish(3, key_id{0});
  EXPECT_THAT(ids(answer_to(by_a)), ElementsAre(3));
  EXPECT_THAT(ids(answer_to(by_b)), ElementsAre(2));
}

TEST_P(LogPorts, ARebalanceWaitsForALiveOwnerToFinish) {
  start_with(log_design(2));
  publish(1, key_id{1});
  const delivery held = receive(a()).at(0);
  const auto by_b = servers->send(b(), b().receiver.receive(10));
  publish(2, key_id{1});
  servers->wait(500ms);
  EXPECT_FALSE(by_b->has_value());
  run(a(), a().receiver.acknowledge(held));
  EXPECT_THAT(ids(answer_to(by_b)), ElementsAre(2));
}

TEST_P(LogPorts, AFormerOwnersCommitDoesNotCount) {
  publish(1);
  const delivery stale = receive(a()).at(0);
  servers->pause(a(), 4s);
  EXPECT_THAT(ids(receive(b())), ElementsAre(1));
  run(a(), a().receiver.acknowledge(stale));
  servers->crash(a());
  servers->crash(b());
  EXPECT_THAT(ids(receive(c())), ElementsAre(1));
}

TEST_P(LogPorts, EvictsAMemberThatDoesNotPollThoughItIsAlive) {
  design config = log_design();
  config.consumer.max_poll = 2s;
  start_with(config);
  publish(1);
  EXPECT_THAT(ids(receive(a())), ElementsAre(1));
  const auto by_b = servers->send(b(), b().receiver.receive(10));
  servers->wait(1s);
  EXPECT_FALSE(by_b->has_value());
  EXPECT_THAT(ids(answer_to(by_b)), ElementsAre(1));
}

TEST_P(LogPorts, AnIdempotentProducerStoresARetryOnceAndNothingAheadOfAGap) {
  design config = log_design();
  config.broker.idempotent_producer = true;
  start_with(config);
  const auto stamped = [this](int id, std::uint64_t number) {
    return run(c(), c().sender.publish({.id = to_id<message_id>(id)}, sequence{number, 0}));
  };
  EXPECT_EQ(stamped(1, 0), confirmation::stored);
  EXPECT_EQ(stamped(1, 0), confirmation::stored);
  EXPECT_EQ(stamped(3, 2), confirmation::out_of_sequence);
  EXPECT_EQ(stamped(2, 1), confirmation::stored);
  EXPECT_EQ(stamped(1, 2), confirmation::stored);
  EXPECT_THAT(ids(receive(a())), ElementsAre(1, 2, 1));
}

TEST_P(LogPorts, TheNewHolderOfATransactionalIdFencesTheOldAndAbortsItsRecords) {
  for (const isolation_level reading : {isolation_level::read_committed, isolation_level::read_uncommitted}) {
    design config = log_design();
    config.broker.transactions = true;
    config.consumer.isolation = reading;
    start_with(config);
    run(b(), b().sender.take_transactional_id(7));
    EXPECT_EQ(run(b(), b().sender.publish({.id = message_id{1}})), confirmation::stored);
    run(c(), c().sender.take_transactional_id(7));
    EXPECT_EQ(run(b(), b().sender.commit_transaction({})), confirmation::fenced);
    publish(2);
    EXPECT_EQ(run(c(), c().sender.commit_transaction({})), confirmation::stored);
    EXPECT_EQ(ids(receive(a())), (reading == isolation_level::read_committed ? std::vector<std::size_t>{2}
                                                                             : std::vector<std::size_t>{1, 2}));
  }
}

TEST_P(LogPorts, AnOpenTransactionHoldsBackLaterRecordsUntilItTimesOut) {
  design config = log_design();
  config.broker.transactions = true;
  config.broker.transaction_timeout = 3s;
  config.consumer.isolation = isolation_level::read_committed;
  start_with(config);
  run(b(), b().sender.take_transactional_id(7));
  run(b(), b().sender.publish({.id = message_id{1}}));
  publish(2);
  const auto by_a = servers->send(a(), a().receiver.receive(10));
  servers->wait(1500ms);
  EXPECT_FALSE(by_a->has_value());
  EXPECT_THAT(ids(answer_to(by_a)), ElementsAre(2));
  EXPECT_EQ(run(b(), b().sender.commit_transaction({})), confirmation::fenced);
}

}  // namespace
}  // namespace outboxlab::tests::contract
