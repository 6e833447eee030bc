// Checks what docs/libraries.md says about the libraries on Kafka. Each finding is also reproduced without the drill.

#include <fmt/format.h>
#include <toml++/toml.h>

#include "servers/kafka/server.hpp"
#include "servers/postgres/server.hpp"
#include "servers/process/ports.hpp"
#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

class RealSlowKafkaLibrary : public DrillingOnKafka {
 protected:
  /// Runs drill.toml's setup and then a script on new servers, with no proxy. Returns the lines that the script prints.
  [[nodiscard]] std::vector<std::string> without_proxy(const std::string& script) const {
    const auto silently = [](const std::string& /*doing*/) {};
    const servers::postgres_server database(silently);
    const servers::kafka_server broker(silently);
    write("direct.sh", fmt::format(R"sh(set -e
      trap 'kill -9 $(jobs -p)' EXIT
      export DATABASE_URL='{}?sslmode=disable' KAFKA_BROKERS={} PORT={}
      IFS='/:@?' read -r _ _ _ PGUSER PGPASSWORD PGHOST PGPORT PGDATABASE _ <<<"$DATABASE_URL"
      export PGUSER PGPASSWORD PGHOST PGPORT PGDATABASE
      export JDBC_URL="jdbc:postgresql://$PGHOST:$PGPORT/$PGDATABASE?user=$PGUSER&password=$PGPASSWORD"
      post() {{ curl -sf --noproxy '*' --retry 60 --retry-delay 1 --retry-connrefused -X POST "127.0.0.1:$PORT$1"; }}
      published() {{ kcat -C -q -b "$KAFKA_BROKERS" -t orders -o beginning "$@"; }}
      {{ {}
      }} >&2
      {})sh",
                                   database.url(), broker.address(), servers::free_ports(1).front(),
                                   in_drill_file("setup"), script));
    const ran result = shell("timeout 300 bash direct.sh");
    EXPECT_EQ(result.exit_code, 0) << result.err;
    return split(result.out, '\n');
  }

  [[nodiscard]] std::string in_drill_file(const std::string& path) const {
    return toml::parse(read("drill.toml")).at_path(path).value_or("");
  }
};

TEST_F(RealSlowKafkaLibrary, WatermillKeepsItsClaimsIfTheKeyIsLockedBeforeAnyWrite) {
  take("examples/drill/watermill-sql");
  expect_no_finding();
}

TEST_F(RealSlowKafkaLibrary, WatermillReordersAKeyIfAWriteComesBeforeItsLock) {
  take("examples/drill/watermill-sql");
  expect_found("key-order", "--set programs.service.env.WRITE_FIRST=1 --set faults.kinds=delay");
}

TEST_F(RealSlowKafkaLibrary, WatermillPublishesByTransactionIdWithNoProxy) {
  take("examples/drill/watermill-sql");
  const auto lines = without_proxy(R"sh(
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
  expect_found("at-least-once", "--jobs 2 --set faults.kinds=crash");
  const ran fixed = drill("outboxlab-out/drill.at-least-once.toml --json --jobs 1 --set programs.shop.env.RESUBMIT=1");
  EXPECT_EQ(nlohmann::json::parse(fixed.out)["claims"]["at-least-once"]["verdict"], "holds") << fixed.err;
}

TEST_F(RealSlowKafkaLibrary, SpringModulithSendsNothingAgainAfterACrashWithNoProxy) {
  take("examples/drill/spring-modulith");
  // The first start gets a broker address where nothing listens, so the crash comes before the send.
  const auto lines = without_proxy(fmt::format(R"sh(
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
  const auto lines = without_proxy(fmt::format(R"sh(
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

}  // namespace
}  // namespace outboxlab::tests
