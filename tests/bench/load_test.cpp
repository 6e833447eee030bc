#include "bench/load/load.hpp"

#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

using namespace std::chrono_literals;
using bench::seconds;

const std::string roomy =
    "workload.keys=1000 workload.writers=16 workload.rollback_rate=0 broker.partitions=16 consumer.count=16 ";

bench::capacities capacities_of(const std::string& overrides) {
  const scenarios::scenario subject = lesson("textbook", roomy + overrides);
  return bench::measure_capacities(*bench::outbox_of(subject));
}

/// The expected rows per second of one relay, from the default costs in microseconds. In each cycle, the relay fetches
/// a batch, publishes each row, and commits the rows as sent.
double relay_rate(double batch) {
  const double round_trip = 200;
  const double cycle =
      (round_trip + 100 + 5 * batch) + batch * (round_trip + 50) + (round_trip + 100 + 5 * batch + 500);
  return batch / cycle * 1e6;
}

TEST(Load, OneRelaySaturatesAtItsBatchOverItsCycleTime) {
  for (const int batch : {1, 10, 100}) {
    const std::string design = "relay.batch=" + std::to_string(batch);
    const double expected = relay_rate(batch);
    const bench::load_result flooded =
        bench::run_load(lesson("textbook", roomy + design + " workload.rate=5000 workload.duration=4s relay.poll=1ms"));
    EXPECT_NEAR(flooded.throughput_per_s, expected, 0.02 * expected) << batch;
    EXPECT_NEAR(capacities_of(design).rate_of("relay").value(), expected, 0.01 * expected) << batch;
    EXPECT_EQ(capacities_of(design).bottleneck().stage, "relay");
    // The longest batch takes one cycle, minus the time to reach the fetch and the time to commit the mark.
    EXPECT_NEAR(seconds(capacities_of(design).longest_batch), batch / expected - (800 + 5 * batch) / 1e6, 1e-6);
  }
}

TEST(Load, HandlersHoldTheirConnectionsForTheWholeTransaction) {
  const auto pool_rate = [](const std::string& design) {
    const bench::load_result run = bench::run_load(
        lesson("textbook", roomy +
                               "workload.rate=100 workload.duration=20s consumer.threads=8 consumer.dispatch=by-key "
                               "database.connections=4 external.guard=idempotency-key costs.external=300ms " +
                               design));
    EXPECT_EQ(run.read.applied, run.read.committed) << design;
    return std::ranges::find(run.server_capacities, "consumer-pool", &bench::stage_capacity::stage)->messages_per_s;
  };
  EXPECT_NEAR(pool_rate("external.call=in-transaction"), 4 / 0.3, 0.3);
  // Here the outside call comes before the transaction's first statement.
  EXPECT_NEAR(pool_rate("external.call=in-transaction consumer.dedupe=none"), 4 / 0.3, 0.3);
  EXPECT_GT(pool_rate("external.call=after-commit"), 1000);
}

TEST(Load, ACrashedConsumerGivesBackItsConnectionsAndItsPlacesInTheQueue) {
  const bench::load_result run = bench::run_load(
      from_text("inject = [{ do = 'crash', node = 'consumer-1', time = '1s' }, { do = 'crash', node = "
                "'consumer-database', time = '3s' }]",
                "workload.rate=100 workload.duration=4s workload.keys=100 consumer.threads=8 consumer.dispatch=by-key "
                "database.connections=2 costs.handler=100ms"));
  EXPECT_EQ(run.read.applied, run.read.committed);
}

TEST(Load, DebeziumHasABatchInFlightAndNotOneRecord) {
  EXPECT_GT(capacities_of("like=debezium").rate_of("relay").value(), 10'000);
  EXPECT_LT(capacities_of("like=debezium relay.sends_batches=false").rate_of("relay").value(), 5'000);
}

TEST(Load, KeepsLittlesLaw) {
  const bench::load_result run =
      bench::run_load(lesson("textbook", roomy + "workload.rate=1000 workload.duration=20s relay.batch=500"));
  const double mean_backlog = run.read.backlog_area / 20;
  EXPECT_GT(mean_backlog, 50);
  EXPECT_NEAR(mean_backlog, run.throughput_per_s * run.read.commit_to_publish.mean_seconds(), 0.03 * mean_backlog);
}

TEST(Load, DrainsInBacklogOverSpareCapacity) {
  const bench::readings read = bench::run_load(lesson("broker-outage")).read;
  const double backlog = 1000 * 60;
  // The relay comes back at its next retry, which is up to a timeout and a backoff away.
  EXPECT_NEAR(static_cast<double>(read.backlog_peak), backlog + 1500, 1700);
  EXPECT_NEAR(seconds(read.drain.value()), backlog / (relay_rate(100) - 1000) + 2, 2.5);
  EXPECT_NEAR(seconds(read.oldest_unsent), 61.5, 1.7);
  EXPECT_EQ(read.applied, 180'000);
}

TEST(Load, HasTheShapeOfARelayMeasuredOnPostgres) {
  // The measured rows per second of a SKIP LOCKED relay with pipelined publishes, by batch size. The database was
  // PostgreSQL 15 and the broker Redis 7, over loopback. The costs below come from single operations in the same setup.
  const std::map<int, double> measured{{1, 560}, {10, 5534}, {100, 26931}, {1000, 76095}};
  const std::string design =
      "relay.coordination=skip-locked relay.in_flight=1000 broker.connections=1 costs.network=100us "
      "costs.statement=150us "
      "costs.row=3.5us costs.commit=430us costs.publish=4.5us relay.batch=";
  for (const auto& [batch, rate] : measured) {
    EXPECT_NEAR(capacities_of(design + std::to_string(batch)).rate_of("relay").value() / rate, 1, 0.35) << batch;
  }
}

TEST(Load, NamesTheStageThatIsShort) {
  EXPECT_EQ(capacities_of("relay.batch=100 consumer.count=1").bottleneck().stage, "consumer");
  EXPECT_EQ(capacities_of("relay.batch=100 workload.writers=1").bottleneck().stage, "service");
  EXPECT_EQ(capacities_of("relay.batch=100 workload.keys=1").rate_of("service") < 1000, true);
}

TEST(Load, CountsTheCostOfUncoordinatedAndBlockingRelays) {
  const std::string two = roomy + "workload.rate=1000 workload.duration=3s relay.count=2 relay.coordination=";
  EXPECT_GT(bench::run_load(lesson("textbook", two + "none")).read.duplicates, 1000);
  EXPECT_EQ(bench::run_load(lesson("textbook", two + "skip-locked")).read.duplicates, 0);
  EXPECT_GT(bench::run_load(lesson("textbook", two + "row-lock")).lock_waits, 100);
  EXPECT_NEAR(
      static_cast<double>(bench::run_load(lesson("textbook", "workload.rate=1 relay.poll=100ms")).read.wasted_polls),
      545, 15);
}

TEST(Load, EndsAndWarnsWhenTheRelaysGetNowhere) {
  const bench::load_result run = bench::run_load(lesson("brighter-2193", "workload.duration=5s"));
  EXPECT_THAT(run.warnings, testing::Contains(testing::HasSubstr("never took effect")));
  EXPECT_FALSE(run.read.drain);
}

TEST(Load, EveryWayOfRelayingAndConsumingFinishesItsWork) {
  for (const char* design :
       {"relay.source=log", "relay.source=cursor relay.gaps=xid-cursor",
        "relay.source=cursor relay.gaps=wait-for-writers", "service.fast_path=true",
        "service.write=commit-then-publish", "broker.kind=queue consumer.threads=4",
        "consumer.ack=after-store consumer.groups=2", "cleanup.inbox_retention=1s", "database.durability=async",
        "relay.count=2 relay.coordination=partition workload.per_transaction=3"}) {
    const bench::readings read =
        bench::run_load(lesson("textbook", std::string("workload.rate=300 workload.duration=5s ") + design)).read;
    EXPECT_GT(read.committed, 1200) << design;
    EXPECT_EQ(read.applied, read.committed) << design;
  }
}

TEST(Histogram, GivesPercentilesToWithinOnePercent) {
  bench::histogram lengths;
  for (int count = 1; count <= 1000; ++count) {
    lengths.add(count * 1ms);
  }
  EXPECT_NEAR(seconds(lengths.percentile(0.5)), 0.5, 0.005);
  EXPECT_NEAR(seconds(lengths.percentile(0.99)), 0.99, 0.0099);
  EXPECT_EQ(lengths.percentile(1), 1s);
}

}  // namespace
}  // namespace outboxlab::tests
