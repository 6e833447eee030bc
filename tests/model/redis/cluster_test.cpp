// The expected replies come from Redis 7.0.15 with three masters. The keys "b" and "f" are on the first node, "c" is on
// the second, and "a" is on the third.

#include "model/families/redis/cluster.hpp"

#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

namespace redis = model::redis;

TEST(RedisSlot, IsWhatClusterKeyslotGives) {
  const std::vector<std::string> rows = split(text_of_file(source_path("tests/data/keyslots.tsv")), '\n');
  ASSERT_EQ(rows.size(), 49);
  for (const std::string& row : rows) {
    const std::size_t tab = row.rfind('\t');
    EXPECT_EQ(redis::slot_of(row.substr(0, tab)), std::stoi(row.substr(tab + 1))) << row;
  }
  EXPECT_EQ(redis::slot_of(""), 0);
}

class RedisCluster : public testing::Test {
 protected:
  // NOLINTNEXTLINE(misc-no-recursion): replies nest
  static std::string brief(const redis::reply& answer) {
    if (answer.is != redis::reply::type::array) {
      return answer.is == redis::reply::type::null ? "nil" : answer.text.substr(0, answer.text.find(' '));
    }
    std::string items;
    for (const redis::reply& each : answer.items) {
      items += (items.empty() ? "" : " ") + brief(each);
    }
    return "[" + items + "]";
  }

  /// Runs commands separated by semicolons, and gives the first word of each reply.
  std::string say(redis::session& on, const std::string& commands) {
    std::string replies;
    for (const std::string& each : split(commands, ';')) {
      replies += (replies.empty() ? "" : " ") + brief(servers.execute(on, split(each)));
    }
    return replies;
  }

  std::string text(redis::session& on, const std::string& command) { return servers.execute(on, split(command)).text; }

  /// Starts moving a slot: {b}k and {b}l are still on the source node, {b}m has moved, and {b}n and {b}o do not exist.
  void begin_migration() {
    say(first, "MSET {b}k 1 {b}l 1 {b}m 1");
    servers.begin_migration(3300, 1);
    servers.migrate("{b}m");
  }

  redis::cluster servers;
  redis::session first{0};
  redis::session rival{0};
  redis::session second{1};
};

TEST_F(RedisCluster, RefusesACommandOnSeveralSlots) {
  EXPECT_EQ(say(first, "MSET b 1 f 1;DEL b f;MSET b 1 c 1;MSET c 1 a 1"), "CROSSSLOT CROSSSLOT CROSSSLOT CROSSSLOT");
  EXPECT_EQ(say(first, "MSET {b}1 1 {b}2 2;MGET {b}1 {b}2;MGET {c}1 {c}2"), "OK [1 2] MOVED");
  EXPECT_EQ(text(first, "SET c 1"), "MOVED 7365 redis-2:6379");
  EXPECT_EQ(text(first, "DEL b f"), "CROSSSLOT Keys in request don't hash to the same slot");
}

TEST_F(RedisCluster, RunsATransactionOnOneSlotOnly) {
  EXPECT_EQ(say(first, "MULTI;SET {b}s 1;XADD {b}o * f v;EXEC"), "OK QUEUED QUEUED [OK 1-0]");
  EXPECT_EQ(say(first, "MULTI;SET b 1;SET f 1;EXEC"), "OK QUEUED QUEUED CROSSSLOT");
  EXPECT_EQ(say(first, "MULTI;SET b 1;SET c 1;SET b 2;EXEC"), "OK QUEUED MOVED QUEUED EXECABORT");
  EXPECT_EQ(say(first, "MULTI;SET c 1;EXEC"), "OK MOVED EXECABORT");
  EXPECT_EQ(say(first, "MULTI;MSET b 1 f 1"), "OK CROSSSLOT");
  EXPECT_EQ(text(first, "EXEC"), "EXECABORT Transaction discarded because of previous errors.");
  EXPECT_EQ(say(first, "GET b;GET f"), "nil nil");
}

TEST_F(RedisCluster, RunsARedirectedCommandOutsideTheTransaction) {
  EXPECT_EQ(say(first, "MULTI;SET b 1;SET c 1"), "OK QUEUED MOVED");
  EXPECT_EQ(say(second, "SET c 1;GET c"), "OK 1");
  EXPECT_EQ(say(first, "EXEC;GET b"), "EXECABORT nil");
}

TEST_F(RedisCluster, WatchSeesEveryWriteToItsKey) {
  const auto exec_after = [this](redis::session& writer, const std::string& writes) {
    say(first, "WATCH b");
    say(writer, writes);
    say(first, "MULTI;SET b 1");
    return say(first, "EXEC");
  };
  EXPECT_EQ(exec_after(rival, "SET b 1;DEL b"), "nil");
  EXPECT_EQ(exec_after(rival, "DEL b"), "[OK]");
  EXPECT_EQ(exec_after(rival, "SET b 1"), "nil");
  EXPECT_EQ(exec_after(first, "SET b 2"), "nil");
  EXPECT_EQ(exec_after(first, "SET b 2;UNWATCH"), "[OK]");
}

TEST_F(RedisCluster, WatchGuardsAnySlotOfItsNodeAndNoOtherNode) {
  EXPECT_EQ(say(first, "WATCH c;WATCH b f"), "MOVED CROSSSLOT");
  say(second, "SET c 1");
  EXPECT_EQ(say(first, "MULTI;SET b 1;EXEC;WATCH f"), "OK QUEUED [OK] OK");
  say(rival, "SET f 1");
  EXPECT_EQ(say(first, "MULTI;SET b 2;EXEC"), "OK QUEUED nil");
}

TEST_F(RedisCluster, DoesNotRollBackWhenACommandFailsAsItRuns) {
  say(first, "SET {b}o text;MULTI;SET {b}s 1;XADD {b}o * f v;INCR {b}n");
  EXPECT_EQ(say(first, "EXEC;MGET {b}s {b}n;INCR {b}o"), "[OK WRONGTYPE 1] [1 1] ERR");
  EXPECT_EQ(say(first, "MULTI;SET b 1;GET;EXEC;GET b"), "OK QUEUED ERR EXECABORT nil");
}

TEST_F(RedisCluster, ReadsAtExec) {
  EXPECT_EQ(say(first, "SET b 1;MULTI;GET b;INCR b;GET b"), "OK OK QUEUED QUEUED QUEUED");
  EXPECT_EQ(say(rival, "GET b;SET b 10"), "1 OK");
  EXPECT_EQ(say(first, "EXEC"), "[10 11 11]");
  EXPECT_EQ(say(first, "MULTI;SET b 0;DISCARD;GET b"), "OK QUEUED OK 11");
}

TEST_F(RedisCluster, AMigratingSourceServesOnlyTheKeysThatItStillHas) {
  begin_migration();
  EXPECT_EQ(say(first, "MULTI;INCR {b}k;INCR {b}l;EXEC"), "OK QUEUED QUEUED [2 2]");
  EXPECT_EQ(say(first, "MGET {b}m {b}n;XADD {b}n * f v"), "ASK ASK");
  EXPECT_EQ(text(first, "GET {b}m"), "ASK 3300 redis-2:6379");
  EXPECT_EQ(text(first, "MGET {b}m {b}k"), "TRYAGAIN Multiple keys request during rehashing of slot");
  EXPECT_EQ(say(first, "MULTI;INCR {b}k;INCR {b}m;EXEC"), "OK QUEUED ASK EXECABORT");
  EXPECT_EQ(say(first, "MULTI;INCR {b}k;INCR {b}n;EXEC"), "OK QUEUED ASK EXECABORT");
}

TEST_F(RedisCluster, AKeyThatMovesEndsTheTransactionsThatQueuedOrWatchedIt) {
  begin_migration();
  redis::session watcher{0};
  redis::session slow{0};
  say(first, "MULTI;INCR {b}k");
  say(rival, "MULTI;INCR {b}k;INCR {b}l");
  say(watcher, "WATCH {b}k");
  say(slow, "MULTI;INCR {b}l");
  servers.migrate("{b}k");
  EXPECT_EQ(say(first, "EXEC"), "ASK");
  EXPECT_EQ(text(first, "EXEC"), "ERR EXEC without MULTI");
  EXPECT_EQ(say(rival, "EXEC"), "TRYAGAIN");
  EXPECT_EQ(say(watcher, "MULTI;INCR {b}l;EXEC"), "OK QUEUED nil");
  servers.finish_migration(3300);
  EXPECT_EQ(say(slow, "EXEC;MULTI;INCR {b}l;EXEC"), "MOVED OK MOVED EXECABORT");
  EXPECT_EQ(say(second, "MGET {b}k {b}l {b}m"), "[1 1 1]");
}

TEST_F(RedisCluster, AnImportingTargetServesOnlyAfterAsking) {
  begin_migration();
  EXPECT_EQ(say(second, "GET {b}m;ASKING;GET {b}m;GET {b}m"), "MOVED OK 1 MOVED");
  EXPECT_EQ(say(second, "ASKING;MULTI;INCR {b}m;INCR {b}m;EXEC;GET {b}m"), "OK OK QUEUED QUEUED [2 3] MOVED");
  for (const std::string both : {"INCR {b}m;INCR {b}k", "INCR {b}m;INCR {b}n", "INCR {b}n;INCR {b}o"}) {
    EXPECT_EQ(say(second, "ASKING;MULTI;" + both + ";EXEC"), "OK OK QUEUED QUEUED TRYAGAIN");
  }
  EXPECT_EQ(say(second, "ASKING;MULTI;INCR {b}n;EXEC"), "OK OK QUEUED [1]");
}

}  // namespace
}  // namespace outboxlab::tests
