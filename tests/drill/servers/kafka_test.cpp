#include <fmt/format.h>

#include "servers/kafka/server.hpp"
#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class RealSlowKafkaDrill : public DrillingOnKafka {
 protected:
  void expect_early_commit_found_and_fix_passed(const std::string& folder) const {
    take(folder);
    expect_found("at-least-once", "acked-before-commit", "--set programs.consumer.env.BUG=1");
    EXPECT_THAT(read("told"), HasSubstr("sends `OffsetCommit` before"));
    expect_no_finding();
  }
};

TEST_F(RealSlowKafkaDrill, FindsAnEarlyCommitThroughLibrdkafka) {
  expect_early_commit_found_and_fix_passed("tests/drill/programs/librdkafka");
}

TEST_F(RealSlowKafkaDrill, FindsAnEarlyCommitThroughTheJavaClient) {
  expect_early_commit_found_and_fix_passed("tests/drill/programs/kafka-java");
}

TEST_F(RealSlowKafkaDrill, InjectsFaultsIntoAConsumerWhoseEventsHoldOnlyAnId) {
  take("tests/drill/programs/librdkafka",
       {{"billing.py", R"(" ".join([note[:8]] * 50 + [note]))", "str(row)"},
        {"billing.py", "INTO invoices VALUES (%s)", "INTO invoices SELECT note FROM orders WHERE id = %s"},
        {"schema.sql", "inbox (note uuid", "orders (id serial, note uuid); CREATE TABLE inbox (note int"},
        {"drill.toml", "INSERT INTO outbox", "INSERT INTO orders (note) VALUES ('{token}'); INSERT INTO outbox"}});
  expect_found("at-least-once", "acked-before-commit", "--set programs.consumer.env.BUG=1 --set faults.kinds=crash");
  expect_no_finding("--set faults.kinds=crash");
}

TEST_F(RealSlowKafkaDrill, FollowsTwoConsumersOfTheNewGroupProtocol) {
  take("tests/drill/programs/kafka-java",
       {{"Billing.java", R"("session.timeout.ms", 1500, "heartbeat.interval.ms", 300)",
         R"("group.protocol", "consumer")"},
        {"drill.toml", "[send]", "count = 2\n[send]"}});
  expect_found("at-least-once", "acked-before-commit", "--set programs.consumer.env.BUG=1 --set faults.kinds=crash");
  expect_no_finding("--set faults.kinds=crash");
}

/// Edits that make the relay send each row in a transaction, with a new transactional id after each restart.
const std::vector<edit> with_transactions{
    {"billing.py", R"({"compression.type")",
     R"({"transactional.id": str(os.getpid()), "transaction.timeout.ms": 9000, "compression.type")"},
    {"billing.py", "reports: list", "producer.init_transactions(); reports: list"},
    {"billing.py", "producer.produce(", "producer.begin_transaction(); producer.produce("},
    {"billing.py", "producer.flush()", "producer.commit_transaction()"}};

TEST_F(RealSlowKafkaDrill, WaitsForARecordBehindAnOpenTransaction) {
  take("tests/drill/programs/librdkafka", with_transactions);
  add_fault("relay", "before EndTxn", "crash");
  expect_drill("", 0, "CRASHES.* has committed the effect of m1");
}

TEST_F(RealSlowKafkaDrill, DeliversNoRecordOfAnAbortedTransactionAgain) {
  std::vector<edit> edits = with_transactions;
  edits.push_back({"billing.py", "# Repeated",
                   "producer.begin_transaction(); producer.produce('orders', note + ' not-a-uuid', customer); "
                   "producer.flush(); producer.abort_transaction()  # Repeated"});
  take("tests/drill/programs/librdkafka", edits);
  expect_no_finding("--set faults.kinds=duplicate");
}

TEST_F(RealSlowKafkaDrill, FindsTokensInEveryCodecOnADisposableCluster) {
  const servers::kafka_server given([](const std::string& /*doing*/) {});
  take("tests/drill/programs/librdkafka");
  for (const char* codec : {"gzip", "snappy", "lz4", "zstd"}) {
    const ran result =
        drill(fmt::format("drill.toml --set faults.max=0 --set programs.relay.env.CODEC={} --kafka {} --disposable",
                          codec, given.address()));
    EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
    EXPECT_THAT(result.out,
                testing::AllOf(HasSubstr("before Produce"), HasSubstr("after Fetch"), HasSubstr("after OffsetCommit")))
        << codec;
  }
}

}  // namespace
}  // namespace outboxlab::tests
