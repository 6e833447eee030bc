#include <fmt/format.h>
#include <sched.h>

#include <list>

#include "servers/process/child.hpp"
#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {

namespace {

const std::string publish =
    R"(channel.basic_publish("", "billing", payload, pika.BasicProperties(message_id=str(row), delivery_mode=2)))";
const std::string mark = R"(sql.execute("UPDATE outbox SET sent_at = now() WHERE id = %s", [row]))";
const std::string poll = R"(sql.execute("SELECT id, payload FROM outbox WHERE sent_at IS NULL ORDER BY id LIMIT 10"))";
const std::string bill =
    R"py(sql.execute("INSERT INTO invoices VALUES (%s, %s)", [order["customer"], order["note"]]))py";
const std::string remember =
    R"(sql.execute("INSERT INTO inbox VALUES (%s) ON CONFLICT DO NOTHING", [int(properties.message_id)]))";
const std::string acknowledge = "channel.basic_ack(delivery.delivery_tag)";

/// Variants of the Python example. Each has the example's own bug fixed, and another bug added.
using RealSlowVariant = Drilling;

TEST_F(RealSlowVariant, MarksBeforeTheConfirm) {
  take_example({confirms, {"relay.py", publish + "\n        " + mark, mark + "; " + publish}});
  expect_found("at-least-once", "marked-before-confirm");
}

TEST_F(RealSlowVariant, AcknowledgesBeforeTheCommit) {
  take_example(
      {confirms, {"consumer.py", "database.commit()\n    " + acknowledge, acknowledge + "; database.commit()"}});
  expect_found("at-least-once", "acked-before-commit");
}

TEST_F(RealSlowVariant, MakesADualWrite) {
  take_example({{"drill.toml", "[programs.relay]\nrun = \"/usr/bin/python3 relay.py\"\n", ""},
                {"service.py", R"py(sql.execute("INSERT INTO outbox (payload) VALUES (%s)", [body]))py",
                 R"py(sql.execute("SELECT nextval('outbox_id_seq')"); row, payload = sql.fetchone()[0], body)py"},
                {"service.py", "import psycopg2", "import psycopg2, pika"},
                {"service.py", "return True",
                 R"(with pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"])) as broker:
            channel = broker.channel(); channel.confirm_delivery(); )" +
                     publish + "\n        return True"}});
  expect_found("at-least-once", "dual-write");
}

TEST_F(RealSlowVariant, ChecksAndThenInserts) {
  take_example({confirms,
                {"consumer.py", remember,
                 R"(sql.execute("SELECT FROM inbox WHERE message_id = %s", [int(properties.message_id)]))"},
                {"consumer.py", "rowcount == 1", "rowcount == 0"},
                {"consumer.py", bill, bill + "; " + remember}});
  expect_found("effect-once", "check-then-insert", "--set programs.consumer.count=2 --set expect.effect-once=holds");
}

TEST_F(RealSlowVariant, KeepsAnIdCursor) {
  take_example(
      {confirms,
       {"schema.sql", "CREATE TABLE inbox", "CREATE TABLE position AS SELECT 0::bigint AS id; CREATE TABLE inbox"},
       {"relay.py", "sent_at IS NULL", "id > (SELECT id FROM position)"},
       {"relay.py", "UPDATE outbox SET sent_at = now() WHERE id = %s", "UPDATE position SET id = %s"},
       {"drill.toml", "sent_at IS NULL", "id > (SELECT id FROM position)"}});
  expect_found("at-least-once", "cursor-skips");
}

const std::vector<edit> leases_for_a_second{
    confirms,
    {"schema.sql", "sent_at timestamptz", "sent_at timestamptz, lease timestamptz DEFAULT '-infinity'"},
    {"relay.py", poll, R"py(sql.execute("""UPDATE outbox SET lease = now() + interval '1s' WHERE id = (
        SELECT id FROM outbox WHERE sent_at IS NULL AND lease < now() ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING id, payload"""))py"}};

TEST_F(RealSlowVariant, LeasesRowsWhateverTheirKey) {
  take_example(leases_for_a_second);
  expect_found("key-order", "passed-over");
}

// The relay shares a core with 24 busy loops, so its lease has run out before it has restarted.
TEST_F(RealSlowVariant, DoesNotPassIfABusyMachineHidesTheLease) {
  take_example(leases_for_a_second);
  write("drill.toml", read("drill.toml") + "[[request]]\nkey = 'a'\n[[request]]\nkey = 'a'\nwave = 2\n" +
                          "[[inject]]\nnode = 'relay'\nat = 'before basic.publish'\ndo = 'crash'\n");
  expect_drill("", 1, "key-order +VIOLATED");

  const std::string on_one_core = fmt::format("taskset -c {} ", ::sched_getcpu());
  std::list<servers::child> loops;
  while (loops.size() < 24) {
    loops.emplace_back(
        servers::in_shell(on_one_core + "sh -c 'while :; do :; done'", "/", servers::inherited_environment()),
        std::make_shared<servers::capped_output>());
  }
  expect_drill(
      fmt::format("--set faults.longest=10s --set 'programs.relay.run={}/usr/bin/python3 relay.py'", on_one_core), 3,
      "so busy that relay restarted");
}

TEST_F(RealSlowVariant, SwallowsAnError) {
  take_example(
      {confirms, {"consumer.py", bill, "try: " + bill + "\n        except psycopg2.Error as error: print(error)"}});
  expect_found("at-least-once", "acked-after-failure");
}

TEST_F(RealSlowVariant, RepeatsAnOutsideCallThatHasNoKey) {
  const std::string call =
      R"(__import__("urllib.request").request.urlopen(os.environ["EXTERNAL_URL"] + "/charges", body); )";
  take_example({confirms, {"consumer.py", bill, call + bill}, {"drill.toml", "[faults]", "[external]\n[faults]"}});
  expect_found("external-once", "retry-without-key");
}

class RealSlowSoundVariant : public Drilling, public testing::WithParamInterface<int> {};

TEST_P(RealSlowSoundVariant, GivesNoFinding) {
  take_example({confirms});
  expect_no_finding();
}

INSTANTIATE_TEST_SUITE_P(RealFiveSweeps, RealSlowSoundVariant, testing::Range(0, 5));

}  // namespace

}  // namespace outboxlab::tests
