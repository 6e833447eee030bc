// Checks what docs/libraries.md says about the libraries on MySQL, Redis and SQS, with the drill and without it.

#include "tests/drill/servers/libraries.hpp"

#include <fmt/format.h>

#include "servers/process/ports.hpp"

namespace outboxlab::tests {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class RealSlowServerLibrary : public DrillingLibraries {
 protected:
  /// Expects the first release to lose a message under these kinds of fault, and the second not to.
  void expect_told_apart(const std::string& broken, const std::string& fixed, const std::string& kinds,
                         const std::string& rule) const {
    EXPECT_THAT(findings("VERSION=" + broken, "--set faults.kinds=" + kinds, rule), ElementsAre("at-least-once"));
    EXPECT_THAT(findings("VERSION=" + fixed, "--set faults.kinds=" + kinds), IsEmpty());
  }

  /// Builds a release, starts a server with the first script, runs `setup`, and then runs the second script.
  [[nodiscard]] std::vector<std::string> directly(const std::string& version, const std::string& server,
                                                  const std::string& script) const {
    return without_proxy(fmt::format("export VERSION={} SERVER_PORT={}\n{{ {}\n{}\n{}\n}} >&2\n{}", version,
                                     servers::free_ports(1).front(), in_drill_file("build"), server,
                                     in_drill_file("setup"), script));
  }
};

constexpr const char* start_redis = R"sh(
    export REDIS_HOST=127.0.0.1 REDIS_PORT=$SERVER_PORT REDIS_URL=redis://127.0.0.1:$SERVER_PORT
    redis-server --bind 127.0.0.1 --port $SERVER_PORT --save '' &
    redis() { redis-cli -p $SERVER_PORT "$@"; }
    until redis ping; do sleep 0.1; done)sh";

TEST_F(RealSlowServerLibrary, WatermillOnMysqlSkipsARowThatCommitsLateUntilItsLaterRelease) {
  take("examples/drill/watermill-mysql");
  expect_told_apart("1.4.0", "4.1.2", "delay", "cursor-skips");
}

TEST_F(RealSlowServerLibrary, WatermillOnMysqlSkipsARowWithNoProxy) {
  take("examples/drill/watermill-mysql");
  const std::string server = R"sh(
      export DB_HOST=127.0.0.1 DB_PORT=$SERVER_PORT
      own=(--no-defaults --datadir="$PWD/$VERSION" --user="$(whoami)")
      mariadb-install-db "${own[@]}"
      /usr/sbin/mariadbd "${own[@]}" --skip-grant-tables --bind-address=$DB_HOST --port=$DB_PORT --socket=socket &
      sql() { mariadb --no-defaults -h $DB_HOST -P $DB_PORT -Ne "$@"; }
      until sql 'CREATE DATABASE shop'; do sleep 0.2; done)sh";
  const std::string script = R"sh(
      add="INSERT INTO watermill_orders (uuid, payload, metadata) VALUES"
      ./orders billing >&2 &
      sql "BEGIN; $add ('slow', '{}', '{}'); DO sleep(4); COMMIT" shop &
      sleep 1; sql "$add ('quick', '{}', '{}')" shop; wait $!; sleep 4
      sql 'SELECT id FROM invoices ORDER BY id' shop)sh";
  EXPECT_THAT(directly("1.4.0", server, script), ElementsAre("quick"));
  EXPECT_THAT(directly("4.1.2", server, script), ElementsAre("quick", "slow"));
}

TEST_F(RealSlowServerLibrary, WatermillOnRedisClaimsOnlyOneEntryOfADeadConsumerUntilItsLaterRelease) {
  take("examples/drill/watermill-redisstream");
  expect_told_apart("1.1.0", "1.4.5", "hold-crash", "never-redelivered");
}

TEST_F(RealSlowServerLibrary, WatermillOnRedisClaimsOnlyOneEntryWithNoProxy) {
  take("examples/drill/watermill-redisstream");
  // A consumer that no longer exists has held two entries for two minutes.
  const std::string script = R"sh(
      { redis xgroup create orders billing 0 mkstream
        for each in 1 2; do
          redis xadd orders $each-0 _watermill_message_uuid 00000000-0000-0000-0000-00000000000$each payload '' metadata ''
        done
        redis xreadgroup group billing dead streams orders '>'
        redis xclaim orders billing dead 0 1-0 2-0 idle 120000; } >&2
      ./billing >&2 &
      sleep 8; psql -Atc 'SELECT count(*) FROM invoices'; redis xpending orders billing | head -1)sh";
  EXPECT_THAT(directly("1.1.0", start_redis, script), ElementsAre("1", "0"));
  EXPECT_THAT(directly("1.4.5", start_redis, script), ElementsAre("2", "0"));
}

TEST_F(RealSlowServerLibrary, BullmqSurvivesACrashButGivesUpAfterOneError) {
  take("examples/drill/bullmq");
  EXPECT_THAT(findings("", "--set faults.kinds=error", "acked-after-failure"), ElementsAre("at-least-once"));
  EXPECT_THAT(findings("ATTEMPTS=3", "--set faults.kinds=error,crash,restart"), IsEmpty());
}

TEST_F(RealSlowServerLibrary, BullmqGivesUpAfterOneErrorWithNoProxy) {
  take("examples/drill/bullmq");
  EXPECT_THAT(directly("", start_redis, R"sh(
      psql -qc 'INSERT INTO outbox VALUES (gen_random_uuid())'
      node shop.js relay >&2 &
      PGPORT=$PORT node shop.js worker >&2 &
      until [[ $(redis zcard bull:billing:failed) == 1 ]]; do sleep 0.2; done; kill -9 $!
      node shop.js worker >&2 &
      sleep 5; psql -Atc 'SELECT count(*) FROM invoices')sh"),
              ElementsAre("0"));
}

TEST_F(RealSlowServerLibrary, SqsConsumerDeletesAnUnhandledMessageUntilItsLaterRelease) {
  take("examples/drill/sqs-consumer");
  expect_told_apart("13.0.0", "14.0.1", "error", "acked-after-failure");
}

TEST_F(RealSlowServerLibrary, SqsConsumerDeletesAnUnhandledMessageWithNoProxy) {
  take("examples/drill/sqs-consumer");
  const std::string server = R"sh(
      export SQS_URL=http://127.0.0.1:$PORT AWS_ENDPOINT_URL=http://127.0.0.1:$PORT
      export AWS_REGION=us-east-1 AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test
      MOTO_ACCOUNT_ID=000000000000 moto_server -p $PORT &
      sqs() { post /000000000000/orders --aws-sigv4 aws:amz:us-east-1:sqs -u test:test -d "Action=$1"; })sh";
  // The handler fails, as the message is no UUID.
  const std::string script = R"sh(
      { sqs 'CreateQueue&QueueName=orders'; sqs 'SendMessage&MessageBody=bad'; } >&2
      node billing.js 2>"$VERSION.log" &
      until grep -qs uuid "$VERSION.log"; do sleep 0.2; done; sleep 2
      sqs 'GetQueueAttributes&AttributeName.1=ApproximateNumberOfMessagesNotVisible' | grep -oP '<Value>\K\d+')sh";
  EXPECT_THAT(directly("13.0.0", server, script), ElementsAre("0"));
  EXPECT_THAT(directly("14.0.1", server, script), ElementsAre("1"));
}

}  // namespace
}  // namespace outboxlab::tests
