// Tests with programs for which the drill could easily give a wrong verdict.

#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

using RealSlowJudging = Drilling;

TEST_F(RealSlowJudging, WaitsForASlowHandlerThatHasAcknowledgedAlready) {
  take_example({confirms,
                {"consumer.py", "consume(\"billing\")", "consume(\"billing\", auto_ack=True)"},
                {"consumer.py", "if sql.rowcount == 1:", "if not __import__('time').sleep(1):"},
                {"consumer.py", "channel.basic_ack(delivery.delivery_tag)", ""}});
  add_fault("relay", "after basic.publish", "crash");
  expect_drill("", 1, "effect-once +VIOLATED");
}

TEST_F(RealSlowJudging, TakesNoCopyInAnAuditQueueForADeadLetter) {
  take_example(
      {confirms,
       {"relay.py", "while True:", "channel.queue_declare('audit')\nwhile True:"},
       {"relay.py", "sql.execute(\"UPDATE", "channel.basic_publish('', 'audit', payload); sql.execute(\"UPDATE"},
       {"consumer.py", "consume(\"billing\")", "consume(\"billing\", auto_ack=True)"},
       {"consumer.py", "channel.basic_ack(delivery.delivery_tag)", ""}});
  add_fault("consumer", "before COMMIT", "crash");
  expect_drill("--set expect.accounted-for=holds", 1, "accounted-for +VIOLATED");
}

TEST_F(RealSlowJudging, FindsATokenThatIsOnlyInAHeader) {
  take_example(
      {confirms,
       {"drill.toml", "[programs.consumer]\nrun = \"/usr/bin/python3 consumer.py\"\n", ""},
       {"drill.toml", "applied = \"invoices\"", "queue = \"billing\""},
       {"relay.py", "payload, pika.BasicProperties(", "'', pika.BasicProperties(headers={'order': payload}, "}});
  expect_drill("--set faults.max=0", 0, "takes m3 from the broker");

  take_example(
      {confirms,
       {"drill.toml", "[faults]", "[external]\n[faults]"},
       {"consumer.py", "import os", "import os\nfrom urllib.request import Request, urlopen"},
       {"consumer.py", "database.commit()",
        "urlopen(Request(os.environ['EXTERNAL_URL'], b'{}', {'Idempotency-Key': order['note']})); database.commit()"}});
  expect_drill("--set faults.max=0", 0, "external-once +holds");
}

TEST_F(RealSlowJudging, LetsAServiceRefuseAllButOneOfTheWritesThatOverlap) {
  take_example({confirms,
                {"service.py", "# This locks",
                 "sql.execute('SELECT pg_try_advisory_xact_lock(hashtext(%s)), pg_sleep(0.2)', [order['customer']])\n"
                 "        if not sql.fetchone()[0]: return False\n        # This locks"}});
  expect_drill("--set faults.max=0", 0, "Result: as expected");
}

TEST_F(RealSlowJudging, IsInconclusiveIfARollbackCommits) {
  take_example({confirms, {"drill.toml", "\"amount\": 0", "\"amount\": 5"}});
  expect_drill("--set faults.max=0", 3, "no rollback was tested");
}

TEST_F(RealSlowJudging, InjectsFaultsAtAPointThatOnlySomeRunsPass) {
  // The relay makes an extra query, except in the eight starts that follow the seven baseline runs.
  take_example({confirms,
                {"relay.py", "while True:", "print(end='.', file=open('lives', 'a'))\nwhile True:"},
                {"relay.py", "        channel.basic_publish",
                 "        if not 7 < os.path.getsize('lives') <= 15:\n"
                 "            sql.execute('SELECT sent_at FROM outbox WHERE id = %s', [row])\n"
                 "        channel.basic_publish"}});
  const ran result = drill("drill.toml --jobs 1 --set faults.kinds=error");
  EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
  EXPECT_THAT(result.out, testing::HasSubstr("1  before SELECT sent_at"));
}

TEST_F(RealSlowJudging, DoesNotPassASweepThatInjectsNothing) {
  take_example({confirms,
                {"drill.toml", "[programs.consumer]\nrun = \"/usr/bin/python3 consumer.py\"\n", ""},
                {"drill.toml", "applied = \"invoices\"", "queue = \"billing\""}});
  expect_drill("--set faults.kinds=duplicate", 3, "no fault was injected");
  add_fault("relay", "before basic.publish", "duplicate");
  expect_drill("", 3, "the fault never fired");
}

}  // namespace
}  // namespace outboxlab::tests
