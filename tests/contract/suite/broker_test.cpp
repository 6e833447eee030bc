#include "tests/contract/suite/ports.hpp"

namespace outboxlab::tests::contract {
namespace {

TEST_P(Ports, AConfirmedMessageIsThereInOrderAndASecondCopyIsKept) {
  std::ranges::for_each(std::array{1, 2, 1}, [this](int id) { publish(id); });
  EXPECT_THAT(ids(receive(a())), ElementsAre(1, 2, 1));
}

TEST_P(Ports, PublishesInFlightTogetherEachGetTheirOwnAnswer) {
  const auto before = servers->send(c(), c().sender.publish({.id = message_id{1}}));
  const auto refused = servers->send(c(), c().sender.publish({.id = message_id{2}, .defect = flaw::unpublishable}));
  const auto after = servers->send(c(), c().sender.publish({.id = message_id{3}}));
  EXPECT_EQ(answer_to(before), confirmation::stored);
  EXPECT_EQ(outcome_of(refused).error(), failure::refused);
  EXPECT_EQ(answer_to(after), confirmation::stored);
  EXPECT_THAT(ids(receive(a())), ElementsAre(1, 3));
}

TEST_P(Ports, AnUnroutableMessageIsReturned) {
  servers->unbind(1h);
  EXPECT_FALSE(outcome_of(servers->send(c(), c().sender.publish({.id = message_id{1}}))).has_value());
}

TEST_P(Ports, AProducerThatIgnoresReturnsTakesALostMessageForStored) {
  design config = plain_design();
  config.broker.unroutable = unroutable_policy::drop;
  start_with(config);
  servers->unbind(1s);
  publish(1);
  servers->wait(1100ms);
  publish(2);
  EXPECT_THAT(ids(receive(a())), ElementsAre(2));
}

TEST_P(Ports, ADeadConsumersDeliveriesGoBackToTheirOldPlaceUnlessAcknowledged) {
  std::ranges::for_each(std::array{1, 2, 3, 4}, [this](int id) { publish(id); });
  const deliveries held = receive(a(), 3);
  run(a(), a().receiver.acknowledge(held.at(1)));
  servers->crash(a());
  servers->wait(1s);
  EXPECT_THAT(ids(receive(b())), ElementsAre(1, 3, 4));
}

TEST_P(Ports, ASilentConsumerLosesItsDeliveryAndItsLateAcknowledgementDoesNotCount) {
  design config = plain_design();
  config.consumer.session = 600ms;
  start_with(config);
  publish(1);
  const delivery stale = receive(a()).at(0);
  servers->pause(a(), 2s);
  EXPECT_THAT(ids(receive(b())), ElementsAre(1));
  run(a(), a().receiver.acknowledge(stale));
  servers->crash(b());
  EXPECT_THAT(ids(receive(c())), ElementsAre(1));
}

TEST_P(Ports, ARequeuedMessageComesAgainAtTheTailWithItsAttempts) {
  publish(1);
  publish(2);
  delivery failed = receive(a(), 1).at(0);
  failed.attempts = 1;
  run(a(), a().receiver.requeue(failed, 100ms));
  run(a(), a().receiver.acknowledge(failed));
  EXPECT_THAT(ids(receive(a(), 1)), ElementsAre(2));
  const deliveries again = receive(a());
  ASSERT_THAT(ids(again), ElementsAre(1));
  EXPECT_EQ(again[0].attempts, 1);
}

}  // namespace
}  // namespace outboxlab::tests::contract
