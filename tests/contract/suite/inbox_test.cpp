#include "tests/contract/suite/ports.hpp"

namespace outboxlab::tests::contract {
namespace {

constexpr message first{.id = message_id{1}, .version = 1};

TEST_P(Ports, TheSecondWriterOfAnIdWaitsAndFindsItAfterACommit) {
  a().inbox.begin();
  EXPECT_EQ(run(a(), a().inbox.record(first)), novelty::fresh);
  const auto second = blocks(b(), b().inbox.record(first));
  commit(a(), a().inbox);
  EXPECT_EQ(answer_to(second), novelty::seen);
}

TEST_P(Ports, TheSecondWriterOfAnIdWritesItAfterARollback) {
  a().inbox.begin();
  run(a(), a().inbox.record(first));
  const auto second = blocks(b(), b().inbox.record(first));
  run(a(), a().inbox.rollback({}));
  EXPECT_EQ(answer_to(second), novelty::fresh);
}

TEST_P(Ports, WithNoUniqueKeyBothFindTheIdNewAndNobodyWaits) {
  design config = plain_design();
  config.consumer.dedupe = dedupe_kind::check_then_insert;
  start_with(config);
  for (const client& each : {a(), b()}) {
    each.inbox.begin();
    EXPECT_EQ(run(each, each.inbox.look_up(first)), novelty::fresh);
    run(each, each.inbox.record_unchecked(first));
  }
  commit(a(), a().inbox);
  commit(b(), b().inbox);
  EXPECT_EQ(run(c(), c().inbox.look_up(first)), novelty::seen);
}

}  // namespace
}  // namespace outboxlab::tests::contract
