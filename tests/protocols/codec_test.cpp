#include <boost/algorithm/hex.hpp>

#include "drill/protocols/postgres/sql_text.hpp"
#include "tests/protocols/any_traffic.hpp"
#include "tests/support/property.hpp"

namespace outboxlab::tests {

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum drill::side;

std::string binary_uuid(const std::string& text) {
  const boost::uuids::uuid id = uuid_of(text);
  return {id.begin(), id.end()};
}

class PostgresCodec : public testing::Test {
 protected:
  PostgresCodec() { talk_.say(client, pg::start_up()); }

  void exchange(const std::string& request, const std::string& reply) {
    // Send one byte at a time, as a frame may arrive in pieces.
    std::ranges::for_each(request, [this](char each) { talk_.say(client, {each}); });
    talk_.say(server, reply);
  }

  conversation talk_{postgres_codec};
};

TEST_F(PostgresCodec, TiesACommitToItsTransactionsMessage) {
  exchange(pg::query("BEGIN"), pg::ready('T'));
  exchange(pg::query("INSERT INTO t VALUES ('" + second_token + "')"), pg::ready('T'));
  exchange(pg::query("COMMIT"), pg::ready('I'));
  exchange(pg::query("SELECT 1"), pg::ready('I'));
  EXPECT_THAT(talk_.calls, ElementsAre("before INSERT INTO t VALUES (?): 2", "after INSERT INTO t VALUES (?): 2",
                                       "before COMMIT (t): 2", "after COMMIT (t): 2"));
  EXPECT_TRUE(talk_.passed_all_unchanged());
}

TEST_F(PostgresCodec, FollowsTheIdsThatAPollHasShown) {
  const std::string id = "99999999-aaaa-4bbb-8ccc-0123456789ab";
  const std::string poll = pg::query("SELECT * FROM t LIMIT 7");
  exchange(poll, pg::ready('I'));
  exchange(poll, pg::row({"7", first_token}) + pg::row({binary_uuid(id), second_token}) + pg::ready('I'));
  exchange(pg::parse("mark", "UPDATE t SET a = $1") + pg::execute("mark", {big_endian(7, 8)}) + pg::sync(),
           pg::ready('I'));
  exchange(pg::execute("mark", {id}) + pg::sync(), pg::ready('I'));
  exchange(poll, pg::ready('I'));
  EXPECT_THAT(talk_.calls, ElementsAre("after SELECT * FROM t LIMIT ?: 3", "before UPDATE t SET a = ?: 1",
                                       "after UPDATE t SET a = ?: 1", "before UPDATE t SET a = ?: 2",
                                       "after UPDATE t SET a = ?: 2"));
}

TEST_F(PostgresCodec, FollowsAStatementThatHasRunWithAnEmptyListOfIds) {
  exchange(pg::parse("mark", "DELETE FROM t WHERE id = ANY($1)") + pg::execute("mark", {"{}"}) + pg::sync(),
           pg::ready('I'));
  exchange(pg::query("SELECT * FROM t"), pg::row({"7", first_token}) + pg::ready('I'));
  exchange(pg::execute("mark", {"{7}"}) + pg::sync(), pg::ready('I'));
  EXPECT_THAT(talk_.calls, testing::Contains(testing::StartsWith("before DELETE")));
}

TEST_F(PostgresCodec, TakesAPipelineAsOneCallWithTokensInAnyForm) {
  talk_.say(client, pg::parse("", "INSERT INTO t VALUES ($1)") + pg::execute("", {binary_uuid(first_token)}) +
                        pg::execute("", {"\\x" + boost::algorithm::hex_lower(second_token)}) + pg::sync());
  EXPECT_THAT(talk_.calls, ElementsAre("before INSERT INTO t VALUES (?): 3"));
}

TEST_F(PostgresCodec, RollsBackACommitThatIsToFail) {
  exchange(pg::query("INSERT INTO t VALUES ('" + first_token + "')"), pg::ready('T'));
  drill::unit commit = talk_.say(client, pg::query("COMMIT")).at(0);
  talk_.decoder->fail(commit, {});
  EXPECT_THAT(commit.bytes, testing::AllOf(HasSubstr("ROLLBACK; "), HasSubstr("RAISE")));
  const drill::unit reply = talk_.say(server, pg::frame('C', "ROLLBACK") + pg::frame('E') + pg::ready('I')).at(0);
  EXPECT_EQ(reply.bytes, pg::frame('E') + pg::ready('I'));
  EXPECT_TRUE(reply.carries->is_error);
}

TEST_F(PostgresCodec, CanFailAStatementThatFollowsAFlushOrEndsWithOne) {
  exchange(pg::parse("insert", "INSERT INTO t VALUES ($1)") + pg::frame('H'), pg::frame('1'));
  EXPECT_FALSE(
      talk_.say(client, pg::execute("insert", {first_token}) + pg::frame('H')).at(0).carries->failures.empty());
  talk_.say(server, pg::frame('2') + pg::frame('C', "INSERT 0 1"));
  // The statement commits only at the Sync, so the Sync can fail too.
  EXPECT_FALSE(talk_.say(client, pg::sync()).at(0).carries->failures.empty());
  EXPECT_THAT(talk_.calls,
              ElementsAre("before INSERT INTO t VALUES (?): 1", "after INSERT INTO t VALUES (?): 1", "before Sync: 1"));
}

TEST_F(PostgresCodec, FollowsALargeStatementAndSaysWhenOneIsPastItsLimit) {
  talk_.say(client, pg::parse("", "INSERT INTO t VALUES ($1, $2)") +
                        pg::execute("", {std::string(20 << 20, 'x'), first_token}) + pg::sync());
  EXPECT_THAT(talk_.calls, ElementsAre("before INSERT INTO t VALUES (?, ?): 1"));
  EXPECT_EQ(talk_.notes.blind_spot, "");
  talk_.say(client, "Q" + big_endian(drill::codec::most_held + 1, 4));
  EXPECT_THAT(talk_.notes.blind_spot, HasSubstr("256 MiB"));
}

TEST_F(PostgresCodec, FindsEachReplicatedChangeAndThePositionThatConfirmsIt) {
  const auto change = [](std::uint64_t position, const std::string& output) {
    return pg::frame('d', "w" + big_endian(position, 8) + std::string(16, '\0') + output);
  };
  const auto confirmed = [](std::uint64_t position) {
    return pg::frame('d', "r" + big_endian(99, 8) + big_endian(position, 8));
  };
  exchange(pg::query("START_REPLICATION"), pg::frame('W'));
  EXPECT_EQ(talk_.say(server, pg::frame('d', "keepalive")).at(0).bytes, pg::frame('d', "keepalive"));
  talk_.say(server,
            change(10, "BEGIN") + change(10, "table outbox: INSERT " + first_token) +
                change(20, "I" + big_endian(1, 4) + "N" + big_endian(2, 2) + "nt" + big_endian(36, 4) + second_token));
  talk_.say(client, confirmed(9) + confirmed(15) + confirmed(15) + confirmed(20));
  EXPECT_THAT(talk_.calls, ElementsAre("after a replicated change: 1", "after a replicated change: 2",
                                       "before a confirmed position: 1", "before a confirmed position: 2"));
  EXPECT_TRUE(talk_.passed_all_unchanged());
}

TEST(Codecs, DeclineTlsAndNoteAClientThatThenGivesUp) {
  conversation talk(postgres_codec);
  EXPECT_EQ(talk.say(client, pg::ssl_request()).at(0).bytes, "N");
  talk.decoder.reset();
  EXPECT_TRUE(talk.notes.wants_tls);
}

TEST_F(PostgresCodec, NamesACommitByWhatItCommits) {
  for (const char* change : {"UPDATE a SET n = 1 WHERE t = ", "SELECT FROM b FOR UPDATE OF b LIMIT "}) {
    exchange(pg::query("BEGIN"), pg::ready('T'));
    exchange(pg::query(change + ("'" + first_token + "'")), pg::ready('T'));
    exchange(pg::query("COMMIT"), pg::ready('I'));
  }
  EXPECT_THAT(talk_.calls, testing::IsSupersetOf({"before COMMIT (a): 1", "before COMMIT (no writes): 1"}));
}

class AmqpCodec : public testing::Test {
 protected:
  AmqpCodec() { talk_.say(client, amqp::start_up() + amqp::select_confirms()); }

  conversation talk_{amqp_codec};
};

TEST_F(AmqpCodec, TiesAConfirmOfSeveralToTheirPublishes) {
  talk_.say(client, amqp::publish(first_token) + amqp::publish("no token") + amqp::publish(second_token));
  talk_.say(server, amqp::ack(3, true));
  EXPECT_THAT(talk_.calls, ElementsAre("before basic.publish: 1", "before basic.publish: 2", "after basic.publish: 3"));
  EXPECT_TRUE(talk_.passed_all_unchanged());
}

TEST_F(AmqpCodec, CountsWhatIsUnacknowledged) {
  talk_.say(server, amqp::deliver(1, first_token) + amqp::deliver(2, second_token));
  talk_.say(client, amqp::ack(2));
  EXPECT_THAT(talk_.calls, ElementsAre("after basic.deliver: 1", "after basic.deliver: 2", "before basic.ack: 2"));
  EXPECT_EQ(talk_.notes.unacknowledged, 1);
  talk_.decoder.reset();
  EXPECT_EQ(talk_.notes.unacknowledged, 0);
}

TEST_F(AmqpCodec, KnowsWhichConsumersOfAChannelAcknowledge) {
  for (const auto& [name, no_ack] : {std::pair{"manual", 0}, {"automatic", 1}}) {
    const amqp_basic_consume_t consume{.consumer_tag = amqp_cstring_bytes(name), .no_ack = no_ack};
    talk_.say(client, amqp::method(AMQP_BASIC_CONSUME_METHOD, consume));
  }
  for (std::uint64_t tag = 0; const char* name : {"manual", "automatic"}) {
    talk_.say(server, amqp::method(AMQP_BASIC_DELIVER_METHOD, amqp_basic_deliver_t{amqp_cstring_bytes(name), ++tag}) +
                          amqp::content(first_token));
    EXPECT_EQ(talk_.notes.unacknowledged, 1) << name;
  }
}

TEST_F(AmqpCodec, TurnsTheConfirmOfAPublishThatIsToFailIntoANack) {
  drill::unit publish = talk_.say(client, amqp::publish(first_token)).at(0);
  talk_.decoder->fail(publish, {});
  EXPECT_THAT(publish.bytes, HasSubstr("outboxlab.nowhere"));
  EXPECT_EQ(talk_.say(server, amqp::ack(1)).at(0).bytes, amqp::method(AMQP_BASIC_NACK_METHOD, amqp_basic_nack_t{1}));
}

TEST_F(AmqpCodec, LetsAHeartbeatOvertake) {
  EXPECT_EQ(talk_.say(client, amqp::frame(AMQP_FRAME_HEARTBEAT, "", 0)).at(0).goes,
            drill::unit::route::ahead_of_any_hold);
}

TEST_F(AmqpCodec, PassesOnAtOnceWhatItDoesNotUnderstand) {
  EXPECT_EQ(talk_.say(client, "\x7f?").at(0).bytes, "\x7f?");
  talk_.say(client, amqp::publish(first_token));
  EXPECT_THAT(talk_.calls, IsEmpty());
  EXPECT_TRUE(talk_.passed_all_unchanged());
}

TEST(Codecs, PassAnyTrafficUnchanged) {
  const property_result found = for_seeded(effort(300, 20'000), [] {
    const auto script =
        *rc::gen::container<std::vector<std::uint8_t>>(600, rc::gen::resize(100, rc::gen::arbitrary<std::uint8_t>()));
    RC_ASSERT(passes_unchanged(std::string(script.begin(), script.end())));
    RC_ASSERT(passes_unchanged_when_damaged(std::string(script.begin(), script.begin() + 5 + script.back() % 40)));
    RC_ASSERT(passes_whole_to_kafka(std::string(script.begin(), script.end())));
  });
  EXPECT_TRUE(found.held) << found.message;
}

TEST(Codecs, FindTheSameCallsHoweverTheBytesAreCut) {
  const property_result found = for_seeded(effort(60, 3000), [] {
    const auto which = *rc::gen::element<std::size_t>(0, 1, 2);
    staged_dialogue whole(which);
    staged_dialogue cut(which);
    play(whole.talk, whole.played);
    play(cut.talk, cut.played, *rc::gen::container<std::string>(rc::gen::inRange<char>(0, 40)));
    RC_ASSERT(cut.talk.calls == whole.talk.calls);
    RC_ASSERT(cut.talk.passed_all_unchanged());
  });
  EXPECT_TRUE(found.held) << found.message;
}

TEST(Codecs, NameAStatementAlikeWhateverItsValues) {
  using drill::postgres::statement_name;
  EXPECT_EQ(statement_name("/* trace 1 */ UPDATE t\n  SET a = 'x' WHERE id IN (1, 2, 3);"),
            "UPDATE t SET a = ? WHERE id IN (?)");
  EXPECT_EQ(statement_name("BEGIN; UPDATE t SET a = $1 WHERE id IN ($2)"), "UPDATE t SET a = ? WHERE id IN (?)");
  EXPECT_EQ(statement_name("CALL bill('m1', 7); NOTIFY jobs, 'm1'; EXECUTE mark(7)"),
            "CALL bill(?, ?); NOTIFY jobs, ?; EXECUTE mark(?)");
}

}  // namespace

}  // namespace outboxlab::tests
