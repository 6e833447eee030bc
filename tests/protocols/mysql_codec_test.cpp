#include "drill/protocols/mysql/log_listing.hpp"
#include "drill/protocols/mysql/sql_text.hpp"
#include "tests/protocols/dialogues.hpp"

namespace outboxlab::tests {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum drill::side;
using enum drill::failure::form;
using namespace std::string_literals;

class MysqlCodec : public testing::Test {
 protected:
  /// Sends a request, makes it fail, and returns what the server gets.
  std::string failed(const std::string& request, drill::failure::form form) {
    drill::unit sent = talk.say(client, request).at(0);
    EXPECT_TRUE(sent.carries.value().failures.contains(form));
    talk.decoder->fail(sent, {form});
    return sent.bytes;
  }

  conversation talk{mysql_codec};
};

TEST_F(MysqlCodec, FollowsTextAndPreparedStatementsAndCursors) {
  play(talk, mysql_dialogue());
  EXPECT_THAT(talk.calls,
              ElementsAre("before INSERT INTO orders VALUES (?, ?): 1", "before INSERT INTO orders VALUES (?, ?): 2",
                          "after INSERT INTO orders VALUES (?, ?): 1", "after INSERT INTO orders VALUES (?, ?): 2",
                          "before COMMIT (orders): 3", "after COMMIT (orders): 3",
                          "after SELECT id, note FROM outbox; DO ?: 2", "after SELECT id, note FROM outbox: 1"));
  EXPECT_TRUE(talk.passed_all_unchanged());
}

TEST_F(MysqlCodec, ReadsAResultWithNoEofPackets) {
  play(talk, my::start(my::protocol_41 | my::deprecate_eof));
  talk.say(client, my::query("SELECT note FROM outbox"));
  talk.say(server, my::packet(1, "\1") + my::column('\xfd') + my::packet(3, my::counted(first_token)) +
                       my::packet(4, "\xfe\0\0\2\0\0\0"s));
  EXPECT_THAT(talk.calls, ElementsAre("after SELECT note FROM outbox: 1"));
}

TEST_F(MysqlCodec, RollsBackAllForADeadlockAndNothingForALockTimeout) {
  play(talk, my::start());
  const std::string update = "UPDATE t SET a = '" + first_token + "'";
  EXPECT_EQ(failed(my::query(update), error), my::query("ROLLBACK"));
  EXPECT_THAT(talk.say(server, my::ok()).at(0).bytes, HasSubstr("\1\xff\xbd\x04#40001Deadlock"));
  EXPECT_EQ(failed(my::query("BEGIN;" + update + "; COMMIT"), lock_timeout), my::query("BEGIN;DO 0"));
  EXPECT_THAT(talk.say(server, my::ok(8) + my::ok(my::in_transaction, 2)).at(0).bytes,
              testing::StartsWith(my::ok(8) + "\x3f\0\0\2\xff\xb5\x04#HY000Lock wait"s));
  EXPECT_THAT(talk.say(client, my::query("SELECT * FROM t WHERE a = '" + first_token + "'")).at(0).carries->failures,
              testing::IsEmpty());
}

TEST_F(MysqlCodec, SendsTheTypesThatAFailedExecutionWouldHaveSent) {
  play(talk, my::start());
  play(talk, {{client, my::packet(0, "\x16INSERT INTO orders VALUES (?, ?)")}, {server, my::prepared()}});
  failed(my::execute(first_token, true), error);
  talk.say(server, my::ok());
  EXPECT_EQ(talk.say(client, my::execute(first_token, false)).at(0).bytes, my::execute(first_token, true));
}

TEST_F(MysqlCodec, JoinsThePacketsOfALargeStatement) {
  play(talk, my::start());
  talk.say(client, my::query("INSERT INTO t VALUES ('" + std::string(0xffffff - 40, ' ') + first_token + "')"));
  EXPECT_THAT(talk.calls, ElementsAre("before INSERT INTO t VALUES (?): 1"));
  EXPECT_TRUE(talk.passed_all_unchanged());
}

TEST_F(MysqlCodec, FindsTheRowsInAReplicationStream) {
  play(talk, my::start());
  talk.say(client, my::packet(0, "\x12\4\0\0\0"s));
  talk.say(server, my::packet(1, "\0time\x1d"s + second_token) + my::packet(2, "\0time\x1e"s + first_token));
  EXPECT_THAT(talk.calls, ElementsAre("after replicated rows: 1"));
}

TEST_F(MysqlCodec, OffersNoTlsAndNotesAClientThatInsists) {
  constexpr std::uint64_t tls_and_compression = 1U << 11 | 1U << 5 | 1U << 26;
  EXPECT_EQ(talk.say(server, my::greeting(my::protocol_41 | tls_and_compression)).at(0).bytes,
            my::greeting(my::protocol_41));
  talk.decoder.reset();
  EXPECT_TRUE(talk.notes.wants_tls);
}

TEST_F(MysqlCodec, NamesAStatementAlikeWhateverItsValues) {
  EXPECT_EQ(drill::mysql::statement_name(
                R"(/* a */ INSERT INTO `t1` VALUES (-1.5, 'it''s \'', NULL), (x'0a', "b", _binary'\0') # b)"),
            "INSERT INTO `t1` VALUES (?, ?, ?)");
  EXPECT_EQ(drill::mysql::statement_name("UPDATE t SET n = n - 1 WHERE a IS NULL AND b IN (1,2)"),
            "UPDATE t SET n = n - ? WHERE a IS NULL AND b IN (?)");
}

TEST(MysqlLog, GivesOnlyTheChangesOfTransactionsThatHaveCommitted) {
  const auto insert = [](const std::string& value) {
    return "### INSERT INTO `shop`.`t`\n### SET\n###   @1=" + value + "\n";
  };
  std::istringstream text(insert("1") + "XA PREPARE X'01',X'',1\n" + insert("2") + "XA PREPARE X'02',X'',1\n" +
                          "XA ROLLBACK X'01',X'',1\nXA COMMIT X'02',X'',1\n" +
                          "### UPDATE `shop`.`t`\n### WHERE\n###   @1='a\\x0a\\nb'\n### SET\n###   @1=3\n"
                          "#260101 server id 1  end_log_pos 900 CRC32\nCOMMIT/*!*/;\n#260101 end_log_pos 950\n" +
                          insert("4"));
  drill::mysql::log_listing listing(false);
  const std::vector<drill::mysql::listed_change> changes = listing.read(text);
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].change.new_row, "2 ");
  EXPECT_EQ(changes[1].change.old_row + changes[1].change.new_row, "a\n\nb 3 ");
  EXPECT_EQ(listing.position, 900);
  text = std::istringstream(text.str());
  EXPECT_EQ(drill::mysql::log_listing(true).read(text).at(1).change.old_row, "a\n\\nb ");
}

}  // namespace
}  // namespace outboxlab::tests
