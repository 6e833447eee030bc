#include "scenarios/file/writer.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

struct verdict_row {
  std::size_t line;
  bool core;
  std::string overrides;
  std::string holds;
  std::string violated;
};

void PrintTo(const verdict_row& row, std::ostream* out) { *out << row.overrides; }

std::vector<verdict_row> verdict_rows() {
  std::vector<verdict_row> rows;
  for (const std::string& line : split(text_of_file(source_path("tests/data/verdicts.tsv")), '\n')) {
    std::vector<std::string> cells = split(line, '\t');
    cells.resize(4);
    if (cells[0] != "part") {
      rows.push_back({rows.size() + 2, cells[0] == "core", cells[1], cells[2], cells[3]});
    }
  }
  return rows;
}

/// The fix for each "core" row of verdicts.tsv that breaks a default claim. The map's key is the row's last setting.
const std::map<std::string, std::string> core_remedies{
    {"service.write=commit-then-publish", "service.write=outbox"},
    {"service.write=publish-then-commit", "service.write=outbox"},
    {"service.forget_rate=0.2", "service.forget_rate=0"},
    {"consumer.dedupe=none", "consumer.dedupe=inbox"},
    {"relay.mark=before-publish", "relay.mark=after-confirm"},
    {"relay.mark=after-send", "relay.mark=after-confirm"},
    {"relay.coordination=lease", "relay.head_of_key=true"},
    {"relay.coordination=skip-locked", "relay.coordination=row-lock"},
    {"service.lock_key=after-outbox", "service.lock_key=before-outbox"},
    {"broker.routing=round-robin", "broker.routing=key"},
    {"consumer.dedupe=check-then-insert", "consumer.dedupe=inbox"},
    {"consumer.ack=on-receipt", "consumer.ack=after-commit"}};

void expect_small_and_replayable(const verdict_row& row, const scenarios::scenario& subject, const std::string& claim,
                                 const sim::counterexample& found) {
  EXPECT_LE(found.planned.messages(), 3);
  EXPECT_LE(found.planned.fault_count(), 2);

  const std::string file = replay_text(subject, found, claim_index(subject, claim));
  const scenarios::report again = replay(from_text(file)).summary;
  EXPECT_EQ(claim_in(again, claim).verdict, sim::verdict::violated);
  EXPECT_EQ(again.history_hash, hash_of(found.ran.events));

  if (row.core && claim_in(again, claim).expected) {
    const scenarios::report fixed = replay(from_text(file, core_remedies.at(split(row.overrides).back()))).summary;
    EXPECT_EQ(fixed.overall(), scenarios::standing::as_expected) << file;
  }
}

class Verdicts : public testing::TestWithParam<verdict_row> {};

TEST_P(Verdicts, HoldForEachSeed) {
  const verdict_row& row = GetParam();
  const scenarios::scenario subject = lesson("textbook", row.overrides);
  for (const std::uint64_t seed : seeds()) {
    SCOPED_TRACE(seed);
    const scenarios::report found = check_with_effort(subject, seed, split(row.violated));
    for (const std::string& claim : split(row.holds)) {
      EXPECT_EQ(name_of(claim_in(found, claim).verdict), "holds") << claim;
    }
    for (const std::string& claim : split(row.violated)) {
      ASSERT_EQ(name_of(claim_in(found, claim).verdict), "violated") << claim;
      expect_small_and_replayable(row, subject, claim, claim_in(found, claim).counterexamples.front());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Verdicts, testing::ValuesIn(verdict_rows()), [](const auto& row) {
  return test_name((row.param.core ? "core_" : "full_") + std::to_string(row.param.line) + "_" + row.param.overrides);
});

class HardBug : public testing::TestWithParam<std::pair<std::string, std::string>> {};

TEST_P(HardBug, IsFoundByTheDefaultSearchForEachSeed) {
  const auto& [design, claim] = GetParam();
  const scenarios::scenario subject = lesson("textbook", design);
  for (std::uint64_t seed = 1; seed <= effort(1U, 20U); ++seed) {
    EXPECT_TRUE(default_search_breaks(subject, claim, seed)) << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(
    , HardBug,
    testing::ValuesIn(std::vector<std::pair<std::string, std::string>>{
        {"relay.source=cursor relay.gaps=xmin-guard", "at-least-once"},
        {"relay.count=3 relay.coordination=row-lock external.guard=idempotency-key relay.min_age=1s", "key-order"},
        {"consumer.prefetch=1 relay.batch=100 relay.max_attempts=10", "key-order"},
        {"relay.count=20 relay.in_flight=2 relay.poll=25ms relay.batch=110", "key-order"},
        {"relay.count=20 relay.settle=delete database.durability=async relay.min_age=1s", "no-phantom"},
        {"relay.count=2 database.durability=async consumer.retry=requeue broker.idempotent_producer=true",
         "at-least-once"},
        {"relay.mark=before-publish", "key-order"},
        {"cleanup.deletes=all cleanup.outbox_retention=1s", "key-order"}}),
    [](const auto& row) { return test_name(row.param.first); });

TEST(SlowHardBug, LateMessagesAloneSplitThreePhaseCommit) {
  const scenarios::scenario subject = lesson("3pc", "faults.kinds=delay faults.max=6");
  const std::size_t atomic = claim_index(subject, "atomic");
  const auto holds = [atomic](const sim::outcome& ran) { return ran.claims[atomic].outcome != sim::verdict::violated; };
  EXPECT_GT(run_search(subject, {.runs = 2'000'000, .search = {.go_on_after = holds}}).found.claims[atomic].violated,
            0);
}

TEST(SlowXminGuard, ExhaustiveSearchNeedsTwoFaults) {
  const scenarios::scenario subject =
      lesson("textbook", "relay.source=cursor relay.gaps=xmin-guard faults.kinds=pause workload.messages=2");
  EXPECT_EQ(claim_in(check(subject, {.exhaustive = 1}), "at-least-once").verdict, sim::verdict::holds);
  EXPECT_EQ(claim_in(check(subject, {.exhaustive = 2}), "at-least-once").verdict, sim::verdict::violated);
}

TEST(LongFaults, AnEightDayOutageOutlastsTheInboxAtLittleCost) {
  const std::string design = "relay.poll=100ms cleanup.inbox_retention=7d ";
  const scenarios::check_options options{.runs = runs_for_effort(4000)};
  const scenarios::report outlasted = check(lesson("textbook", design + "faults.longest=8d"), options);
  EXPECT_EQ(claim_in(outlasted, "effect-once").verdict, sim::verdict::violated);
  EXPECT_LT(outlasted.events, 5 * check(lesson("textbook"), options).events);

  const scenarios::report safe = check(lesson("textbook", design + "faults.longest=10m"), options);
  EXPECT_EQ(safe.overall(), scenarios::standing::as_expected);
  EXPECT_THAT(safe.conditions, testing::Contains("no redelivery comes later than 7d"));
}

}  // namespace
}  // namespace outboxlab::tests
