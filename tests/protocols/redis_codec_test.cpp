#include "tests/protocols/dialogues.hpp"

namespace outboxlab::tests {
namespace {

using servers::redis::encoded;
using testing::ElementsAre;
using testing::StartsWith;
using enum drill::side;

class RedisCodec : public testing::Test {
 protected:
  staged_dialogue staged{1};
  conversation& talk = staged.talk;
};

TEST_F(RedisCodec, FollowsPipelinesTransactionsScriptsStreamsAndPushes) {
  play(talk, staged.played);
  EXPECT_THAT(talk.calls, ElementsAre("before redis EXEC (SADD queues, LPUSH q:?): 2",
                                      "after redis EXEC (SADD queues, LPUSH q:?): 2", "after redis BRPOP q:?: 2",
                                      "after redis message news: 2", "after redis XREADGROUP orders: 1",
                                      "before redis XACK orders: 1", "after redis XACK orders: 1",
                                      "before redis script e0e1f9fa jobs: 1", "before redis script e0e1f9fa jobs: 1",
                                      "after redis script e0e1f9fa jobs: 1", "after redis script e0e1f9fa jobs: 1"));
  EXPECT_TRUE(talk.passed_all_unchanged());
  EXPECT_EQ(staged.readers.look().lists.size(), 2);
  EXPECT_EQ(staged.readers.look().groups.size(), 1);
  EXPECT_TRUE(talk.notes.has_hidden_work);
}

TEST_F(RedisCodec, FailsOneCommandOfAPipelineAndAllOfATransaction) {
  drill::units sent = talk.say(client, encoded({"SET", "a", first_token}) + encoded({"MULTI"}) +
                                           encoded({"SET", "b", second_token}) + encoded({"EXEC"}));
  talk.decoder->fail(sent.front(), {});
  talk.decoder->fail(sent.back(), {});
  EXPECT_EQ(sent.front().bytes + sent.back().bytes, encoded({"PING"}) + encoded({"DISCARD"}));
  const drill::units replies = talk.say(server, "+PONG\r\n+OK\r\n+QUEUED\r\n+OK\r\n");
  EXPECT_THAT(replies.at(0).bytes, StartsWith("-BUSY"));
  EXPECT_EQ(replies.at(2).bytes, "+QUEUED\r\n");
  EXPECT_THAT(replies.at(3).bytes, StartsWith("-EXECABORT"));
}

TEST_F(RedisCodec, TellsAMessageOfRespTwoFromAList) {
  const std::string list = encoded({"message", "news", first_token});
  play(talk, {{client, encoded({"SUBSCRIBE", "news"})},
              {server, "*3\r\n$9\r\nsubscribe\r\n$4\r\nnews\r\n:1\r\n" + list},
              {client, encoded({"UNSUBSCRIBE"}) + encoded({"LRANGE", "log", "0", "-1"})},
              {server, "*3\r\n$11\r\nunsubscribe\r\n$4\r\nnews\r\n:0\r\n" + list}});
  EXPECT_THAT(talk.calls, ElementsAre("after redis message news: 1", "after redis LRANGE log: 1"));
}

TEST_F(RedisCodec, SaysWhenItCanNoLongerMatchReplies) {
  talk.say(client, encoded({"CLIENT", "REPLY", "OFF"}) + encoded({"SET", "a", first_token}));
  EXPECT_THAT(talk.notes.blind_spot, testing::HasSubstr("CLIENT"));
  EXPECT_TRUE(talk.passed_all_unchanged());
}

}  // namespace
}  // namespace outboxlab::tests
