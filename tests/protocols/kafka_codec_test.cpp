#include <gmock/gmock.h>

#include "servers/wire/decompress.hpp"
#include "tests/protocols/kafka_frames.hpp"

namespace outboxlab::tests::kafka_wire {
namespace {

using testing::ElementsAre;
using enum drill::side;

class KafkaCodec : public testing::Test {
 protected:
  void fetch(std::uint64_t from, const std::string& batches) {
    talk_.say(client, request(kafka_api::fetch, 4, zeros(17) + of_orders(big_endian(from, 8) + zeros(4))));
    talk_.say(server, reply(zeros(4) + of_orders(zeros(22) + sized(batches))));
  }

  void commit(std::uint64_t next, std::uint64_t error = 0) {
    talk_.say(client, request(kafka_api::offset_commit, 5,
                              sized("billing", 2) + zeros(6) + of_orders(big_endian(next, 8) + zeros(2))));
    talk_.say(server, reply(zeros(4) + of_orders(big_endian(error, 2))));
  }

  drill::kafka::kafka_memory memory_{{{{1, 7}}}};
  connection talk_{memory_};
};

TEST_F(KafkaCodec, TiesACommitToTheFetchedRecordsBelowItUntilItSucceeds) {
  fetch(5, batch(5, {first_token, second_token}));
  commit(6, 27);
  commit(6);
  commit(6);
  commit(7);
  EXPECT_THAT(talk_.calls,
              ElementsAre("after Fetch: 3", "before OffsetCommit: 1", "after OffsetCommit: 1", "before OffsetCommit: 1",
                          "after OffsetCommit: 1", "before OffsetCommit: 2", "after OffsetCommit: 2"));
  EXPECT_TRUE(talk_.passed_all_unchanged());
}

TEST_F(KafkaCodec, PassesOverRecordsBeforeTheOffsetAndMarkersAndABatchCutShort) {
  const std::string last = batch(8, {first_token, "more"});
  fetch(6, batch(5, {first_token, second_token}) + batch(7, {first_token}, 32) + last.substr(0, last.size() - 1));
  EXPECT_THAT(talk_.calls, ElementsAre("after Fetch: 2"));
}

TEST_F(KafkaCodec, KeepsTheOrderOfTheRecordsInAProduce) {
  const std::string records = of_orders(sized(batch(0, {second_token, first_token, second_token})));
  const auto sent = talk_.say(client, request(kafka_api::produce, 7, zeros(8) + records));
  EXPECT_THAT(sent.at(0).carries->records, ElementsAre(2, 1, 2));
}

TEST_F(KafkaCodec, FailsAProduceOnlyIfItWillHaveAReply) {
  const auto produce = [this](std::uint64_t acks) {
    return talk_
        .say(client, request(kafka_api::produce, 7,
                             big_endian(0xffff, 2) + big_endian(acks, 2) + zeros(4) +
                                 of_orders(sized(batch(0, {first_token})))))
        .at(0);
  };
  EXPECT_TRUE(produce(0).carries->failures.empty());
  drill::unit failed = produce(1);
  ASSERT_FALSE(failed.carries->failures.empty());
  talk_.decoder->fail(failed, {});
  EXPECT_EQ(failed.bytes, produce(2).bytes);
  EXPECT_TRUE(talk_.say(server, reply(of_orders(big_endian(21, 2) + zeros(24)) + zeros(4))).at(0).carries->is_error);
}

TEST_F(KafkaCodec, GivesTheProxysAddressForEachBrokers) {
  const auto broker = [](const std::string& host, std::uint64_t port) {
    return big_endian(1, 4) + sized(host, 2) + big_endian(port, 4);
  };
  talk_.say(client, request(kafka_api::metadata, 0, zeros(4)));
  EXPECT_EQ(talk_.say(server, reply(big_endian(1, 4) + broker("kafka.example", 9092) + zeros(4))).at(0).bytes,
            reply(big_endian(1, 4) + broker("127.0.0.1", 7) + zeros(4)));
  talk_.say(client, request(kafka_api::find_coordinator, 0, sized("billing", 2)));
  EXPECT_EQ(talk_.say(server, reply(zeros(2) + broker("k", 9092))).at(0).bytes,
            reply(zeros(2) + broker("127.0.0.1", 7)));
}

TEST_F(KafkaCodec, OffersNoVersionThatItCannotRead) {
  const auto offer = [](std::uint64_t fetch) {
    return reply(zeros(2) + big_endian(2, 4) + big_endian(1, 2) + zeros(2) + big_endian(fetch, 2) + big_endian(11, 2) +
                 zeros(2) + big_endian(99, 2));
  };
  talk_.say(client, request(kafka_api::api_versions, 0, ""));
  EXPECT_EQ(talk_.say(server, offer(99)).at(0).bytes, offer(18));
}

TEST(KafkaCodecs, ReadSnappyBareAndInJavasBlocksAndNothingThatIsBroken) {
  using servers::wire::compression;
  const std::string block = "\x03\x08" + std::string("abc");
  EXPECT_EQ(decompress(compression::snappy, block), "abc");
  EXPECT_EQ(decompress(compression::snappy, "\x82SNAPPY" + zeros(9) + sized(block) + sized(block)), "abcabc");
  for (const compression each :
       {compression::gzip, compression::snappy, compression::lz4, compression::zstd, compression{7}}) {
    EXPECT_EQ(decompress(each, "not packed"), "");
  }
}

}  // namespace
}  // namespace outboxlab::tests::kafka_wire
