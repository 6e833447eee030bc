#include "live/postgres/sql.hpp"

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

}  // namespace
}  // namespace outboxlab::live::postgres::sql
