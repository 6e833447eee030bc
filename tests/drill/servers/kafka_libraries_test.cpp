// Checks what docs/libraries.md says about the libraries on Kafka. Each finding is also reproduced without the drill.

#include <fmt/format.h>

#include "servers/process/ports.hpp"
#include "tests/drill/servers/libraries.hpp"

namespace outboxlab::tests {
namespace {

using RealSlowKafkaLibrary = DrillingLibraries;

TEST_F(RealSlowKafkaLibrary, WatermillKeepsItsClaimsIfTheKeyIsLockedBeforeAnyWrite) {
  take("examples/drill/watermill-sql");
  expect_no_finding();
}

TEST_F(RealSlowKafkaLibrary, WatermillReordersAKeyIfAWriteComesBeforeItsLock) {
  take("examples/drill/watermill-sql");
  expect_found("key-order", "read-order", "--set programs.service.env.WRITE_FIRST=1 --set faults.kinds=delay");
}

TEST_F(RealSlowKafkaLibrary, WatermillPublishesByTransactionIdWithNoProxy) {
  take("examples/drill/watermill-sql");
  const auto lines = on_kafka_without_proxy(R"sh(
      slow=00000000-0000-0000-0000-000000000001 quick=00000000-0000-0000-0000-000000000002
      psql -qc "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(3); RETURN NEW; END';
                CREATE TRIGGER stall AFTER INSERT ON orders FOR EACH ROW WHEN (NEW.id = '$slow') EXECUTE FUNCTION stall()"
      WRITE_FIRST=1 ./orders service >&2 &
      ./orders relay >&2 &
      { post "/?customer=a&id=$slow"; echo "committed $slow"; } &
      until psql -Atc 'SELECT wait_event FROM pg_stat_activity' | grep -q PgSleep; do sleep 0.1; done
      post "/?customer=a&id=$quick"; echo "committed $quick"
      wait $!
      until published -c 2 -f 'published %h\n'; do sleep 1; done)sh");
  const auto says = [](const std::string& verb, char order) {
    return testing::ContainsRegex(verb + " .*-000000000000*" + order);
  };
  EXPECT_THAT(lines, testing::ElementsAre(says("committed", '2'), says("committed", '1'), says("published", '1'),
                                          says("published", '2')));
}

TEST_F(RealSlowKafkaLibrary, SpringModulithLosesAnEventInACrashUnlessItIsResubmitted) {
  take("examples/drill/spring-modulith");
  expect_found("at-least-once", "never-resent", "--jobs 2 --set faults.kinds=crash");
  const ran fixed = drill("outboxlab-out/drill.at-least-once.toml --json --jobs 1 --set programs.shop.env.RESUBMIT=1");
  EXPECT_EQ(nlohmann::json::parse(fixed.out)["claims"]["at-least-once"]["verdict"], "holds") << fixed.err;
}

TEST_F(RealSlowKafkaLibrary, SpringModulithSendsNothingAgainAfterACrashWithNoProxy) {
  take("examples/drill/spring-modulith");
  // The first start gets a broker address where nothing listens, so the crash comes before the send.
  const auto lines =
      on_kafka_without_proxy(fmt::format(R"sh(
      KAFKA_BROKERS=127.0.0.1:{1} {0} >&2 &
      post /a/first; kill -9 $!; wait $! || true
      {0} >&2 &
      post /a/second; sleep 30; published -e -f '%s\n'
      psql -Atc 'SELECT serialized_event FROM event_publication WHERE completion_date IS NULL')sh",
                                         in_drill_file("programs.shop.run"), servers::free_ports(1).front()));
  EXPECT_THAT(lines, testing::ElementsAre(testing::HasSubstr("second"), testing::HasSubstr("first")));
}

TEST_F(RealSlowKafkaLibrary, SpringModulithPassesOverAnEventWhoseResubmissionCrashedWithNoProxy) {
  take("examples/drill/spring-modulith");
  // The trigger fails the first send, and stalls the second just after the event has been marked as resubmitted.
  const auto lines = on_kafka_without_proxy(fmt::format(R"sh(
      RESUBMIT=1 {0} >&2 &
      post /b/warm; until published -c 1 >&2; do sleep 1; done; sleep 1
      psql -qc "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS
                  'BEGIN IF OLD.status = ''RESUBMITTED'' THEN PERFORM pg_sleep(5); END IF; RAISE ''no''; END';
                CREATE TRIGGER stall BEFORE UPDATE ON event_publication FOR EACH ROW
                  WHEN (NEW.status = 'PROCESSING') EXECUTE FUNCTION stall()"
      post /a/first
      until psql -Atc 'SELECT wait_event FROM pg_stat_activity' | grep -q PgSleep; do sleep 0.1; done
      kill -9 $!; wait $! || true
      psql -qc 'DROP TRIGGER stall ON event_publication'
      RESUBMIT=1 {0} >&2 &
      post /a/second; sleep 15
      psql -Atc 'SELECT status, serialized_event FROM event_publication WHERE completion_date IS NULL'
      published -e -f '%s\n' | grep -c first || true)sh",
                                                        in_drill_file("programs.shop.run")));
  EXPECT_THAT(lines, testing::ElementsAre(testing::ContainsRegex("RESUBMITTED.*first"), "0"));
}

TEST_F(RealSlowKafkaLibrary, DebeziumSkipsTheRestOfACopyAfterACrashUntilItsLaterRelease) {
  take("examples/drill/debezium");
  write("drill.toml", read("drill.toml") + R"([[request]]
    [[inject]]
    node = "connect"
    at = "after a replicated change"
    nth = 2
    do = "delay"
    [[inject]]
    node = "connect"
    at = "before a confirmed position"
    do = "crash")");
  for (const std::string arguments : {"--clock virtual --jobs 2", "--clock real --jobs 5"}) {
    EXPECT_THAT(findings("VERSION=3.6.1", arguments, "skipped-after-restart"), testing::ElementsAre("at-least-once"));
  }
  EXPECT_THAT(findings("VERSION=3.7.1", "--jobs 1"), testing::IsEmpty());
}

TEST_F(RealSlowKafkaLibrary, DebeziumSkipsTheRestOfACopyWithNoProxy) {
  take("examples/drill/debezium");
  // The connector is stopped in the middle of a large COPY, whose rows share their positions in groups.
  const auto events_published_by = [this](const std::string& version) {
    return std::stoi(
        on_kafka_without_proxy(fmt::format(R"sh(
        export VERSION={} DRILL_DATA_DIR=$(mktemp -dp .)
        {{ {}
        psql -qf schema.sql -c "CREATE ROLE postgres LOGIN SUPERUSER PASSWORD 'any'"; }} >&2
        connect() {{ exec {} >>log 2>&1; }}
        ids() {{ kcat -C -q -b "$KAFKA_BROKERS" -t outbox.event.order -o beginning "$@"; }}
        connect &
        until psql -Atc 'SELECT state FROM pg_stat_replication' | grep -q streaming; do sleep 1; done
        seq 40000 | sed 's/.*/&,order,a,&/' | psql -qc 'COPY outbox FROM STDIN (FORMAT csv)'
        until ids -c 1 >&2; do sleep 0.1; done; kill $!; wait $! || true
        psql -qc "INSERT INTO outbox VALUES ('last', 'order', 'a', 'last')"
        connect &
        until ids -e | grep -q last; do sleep 2; done; ids -e | sort -u | wc -l)sh",
                                           version, in_drill_file("build"), in_drill_file("programs.connect.run")))
            .at(0));
  };
  EXPECT_LT(events_published_by("3.6.1"), 40'001);
  EXPECT_EQ(events_published_by("3.7.1"), 40'001);
}

}  // namespace
}  // namespace outboxlab::tests
