#include "live/postgres/sql.hpp"

#include <gmock/gmock.h>

#include <boost/algorithm/string.hpp>
#include <boost/algorithm/string/trim_all.hpp>
#include <nlohmann/json.hpp>

#include "live/postgres/session.hpp"
#include "scenarios/file/families.hpp"
#include "tests/live/real_side.hpp"
#include "tests/support/effort.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::live::postgres::sql {
namespace {

using namespace std::chrono_literals;
using enum model::outbox::row_locking;

TEST(SqlPage, ShowsTheStatementsThatRun) {
  std::vector<std::string> statements = relay_tables();
  statements.insert(statements.end(), {scan({}),
                                       scan({.locking = wait}),
                                       scan({.locking = skip}),
                                       scan({.locking = skip, .lease = 1s, .head_of_key = true}),
                                       scan({.shards = {.count = 2}}),
                                       mark("sent", false),
                                       mark("sent", true),
                                       put_off(false),
                                       renew_lease,
                                       end_lease,
                                       lead,
                                       stay_alive,
                                       give_up_shards,
                                       take_shards,
                                       lock_cursor,
                                       cursor_and_oldest_open,
                                       read_cursor({}),
                                       read_cursor({.below_open_writers = true}),
                                       read_cursor({.below_open_writers = true, .by_transaction = true}),
                                       next_transaction,
                                       save_cursor,
                                       record_in_inbox});
  const std::string page = tests::text_of_file(tests::source_path("docs/sql.md"));
  for (const std::string& each : statements) {
    EXPECT_NE(page.find(each + ";"), std::string::npos) << each << ";";
  }
}

/// The text between each opening mark and the next closing one.
std::vector<std::string> parts_of(const std::string& text, std::string_view opening, std::string_view closing) {
  std::vector<std::string> parts;
  for (std::size_t from = text.find(opening); from != std::string::npos; from = text.find(opening, from)) {
    const std::size_t to = text.find(closing, from += opening.size());
    parts.push_back(text.substr(from, to - from));
    from = to + closing.size();
  }
  return parts;
}

std::vector<std::string> statements_on(const std::string& page) {
  std::vector<std::string> statements;
  for (const std::string& block : parts_of(tests::text_of_file(tests::source_path(page)), "```sql\n", "```")) {
    for (const std::string& each : tests::split(block, ';')) {
      statements.push_back(boost::trim_all_copy(boost::replace_all_copy(each, "\n", " ")));
    }
  }
  std::erase(statements, "");
  return statements;
}

TEST(SqlPage, HasEveryFragmentThatAdviceQuotes) {
  const std::vector<std::string> statements = statements_on("docs/sql.md");
  for (const model::family* family : scenarios::families()) {
    for (const model::setting& declared : family->settings) {
      for (const model::setting::remedy& remedy : declared.remedies) {
        std::string prose(remedy.in_practice);
        for (const std::string& fragment : parts_of(prose, "`", "`")) {
          EXPECT_THAT(statements, testing::Contains(testing::HasSubstr(fragment))) << declared.path;
          boost::erase_first(prose, "`" + fragment + "`");
        }
        EXPECT_THAT(prose, testing::Not(testing::ContainsRegex("SELECT|INSERT|UPDATE|DELETE|WHERE|ORDER BY")));
      }
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the plan
double most_rows_read(const nlohmann::json& step) {
  double most =
      (step.value("Actual Rows", 0.0) + step.value("Rows Removed by Filter", 0.0)) * step.value("Actual Loops", 0.0);
  for (const nlohmann::json& each : step.value("Plans", nlohmann::json::array())) {
    most = std::max(most, most_rows_read(each));
  }
  return most;
}

class RealSql : public testing::Test {
 protected:
  void SetUp() override {
    if (!tests::contract::servers_installed()) {
      GTEST_SKIP();
    }
    const std::string name = unique_name();
    database_.emplace(tests::contract::shared_postgres(), name).run({{"CREATE SCHEMA " + name}});
  }

  rows run(const std::string& statement) {
    const std::map<std::string, std::string> arguments{
        {"batch", "100"}, {"rows", "{1,2}"}, {"backoff", "1s"},     {"id", "5"},      {"lease", "5s"},
        {"token", "1"},   {"relay", "0"},    {"shards", "4"},       {"held", "{0}"},  {"writer", "0"},
        {"message", "1"}, {"group", "0"},    {"business_key", "a"}, {"payload", "x"}, {"retention", "1 day"}};
    return database_->run({{"BEGIN"}, {statement, arguments}});
  }

  void commit(const std::string& statement) {
    run(statement);
    run("COMMIT");
  }

  void add_rows(int count, std::string_view state, int keys) {
    commit(
        fmt::format("INSERT INTO outbox (key, payload, state) SELECT n % {}, 'x', '{}' FROM generate_series(1, {}) n",
                    keys, state, count));
  }

  void expect_few_rows_read(const std::vector<std::string>& statements) {
    for (const std::string& each : statements) {
      if (each.starts_with("LOCK")) {
        run(each);
      } else {
        const std::string plan = run("EXPLAIN (ANALYZE, FORMAT JSON) " + each).at(0).at(0);
        EXPECT_LE(most_rows_read(nlohmann::json::parse(plan).at(0).at("Plan")), 20'000) << each << "\n" << plan;
      }
      run("ROLLBACK");
    }
  }

 private:
  std::optional<session> database_;
};

TEST_F(RealSql, EveryStatementRunsAndReadsFewRowsUnderABacklog) {
  std::vector<std::string> statements;
  for (const std::string& each : statements_on("docs/sql.md")) {
    const bool sets_up =
        each.starts_with("CREATE") || each.starts_with("INSERT INTO shards") || each.starts_with("INSERT INTO relays");
    if (sets_up) {
      commit(each);
    } else {
      statements.push_back(each);
    }
  }
  EXPECT_THAT(run(lead), testing::SizeIs(4));
  run("ROLLBACK");
  add_rows(tests::effort(40'000, 1'000'000), "sent", 1000);
  commit("ANALYZE outbox");
  for (const int keys : {10, 100'000}) {
    SCOPED_TRACE(keys);
    add_rows(tests::effort(25'000, 100'000), "unsent", keys);
    expect_few_rows_read(statements);
    commit("ANALYZE outbox");
    expect_few_rows_read(statements);
    commit("DELETE FROM outbox WHERE state = 'unsent'");
    commit("ANALYZE outbox");
  }
}

TEST_F(RealSql, TheExportForAuditGivesALineForEachRowEvenIfItWasDeleted) {
  commit(
      "CREATE TABLE outbox (id int, aggregate_id text DEFAULT 'a', version int, created_at timestamptz DEFAULT now())");
  commit(
      "CREATE TABLE inbox AS SELECT 0 AS message_id, 'billing' AS consumer_group, now() - interval '1 day' AS "
      "processed_at");
  const std::vector<std::string> blocks =
      parts_of(tests::text_of_file(tests::source_path("docs/audit.md")), "```sql\n", "```");
  ASSERT_EQ(blocks.size(), 2);
  for (const std::string& each :
       parts_of("\n\n" + boost::replace_all_copy(blocks[0], "\n\n", "\n\n\n\n") + "\n\n", "\n\n", "\n\n")) {
    commit(each);
  }
  commit("INSERT INTO outbox (id) VALUES (1)");
  commit("INSERT INTO inbox VALUES (1, 'billing', clock_timestamp())");
  commit("DELETE FROM outbox");

  std::vector<std::string> events;
  for (const std::string& each : tests::split(boost::trim_copy(blocks[1]), ';')) {
    for (const row& line : run(each)) {
      events.push_back(nlohmann::json::parse(line.at(0)).at("event"));
    }
  }
  EXPECT_THAT(events, testing::ElementsAre("committed", "applied", "end"));
}

TEST_F(RealSql, TheHashPutsEveryKeyInAShard) {
  EXPECT_EQ(run("SELECT min((hashtext(n::text) & 2147483647) % :shards) FROM generate_series(1, 1000) n").at(0).at(0),
            "0");
}

}  // namespace
}  // namespace outboxlab::live::postgres::sql
