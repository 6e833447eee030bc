// How the drill learns what has really happened. These tests need no server.

#include "drill/oracle/oracle.hpp"

#include <gmock/gmock.h>

#include <boost/uuid/string_generator.hpp>

#include "drill/protocols/postgres/decoded_log.hpp"

namespace outboxlab::tests {
namespace {

using drill::postgres::change_in;
using testing::HasSubstr;
using testing::Optional;

TEST(DecodedLog, TakesNoPunctuationInANameOrAValueForItsOwn) {
  const auto change = change_in(
      R"(table "a: b"."C": UPDATE: old-key: "x[y]: z"[text]:'it''s new-tuple: ' new-tuple: "x[y]: z"[text[]]:'{1, 2}')");
  ASSERT_TRUE(change);
  EXPECT_EQ(change->table, R"("a: b"."C")");
  EXPECT_EQ(change->old_row, "'it''s new-tuple: ' ");
  EXPECT_EQ(change->new_row, "'{1, 2}' ");
  EXPECT_FALSE(change_in("COMMIT 731"));
}

TEST(DecodedLog, FillsInALargeValueThatAnUpdateHasLeftAlone) {
  const std::string new_row = "n[integer]:2 note[text]:unchanged-toast-datum";
  EXPECT_EQ(change_in("table public.t: UPDATE: old-key: n[integer]:1 note[text]:'long' new-tuple: " + new_row)->new_row,
            "2 'long' ");
  EXPECT_TRUE(change_in("table public.t: UPDATE: " + new_row)->lacks_value);
}

class TableTally : public testing::Test {
 protected:
  void log(const std::string& line) { tally.count(change_in(line).value()); }

  const std::string token = "11111111-aaaa-4bbb-8ccc-0123456789ab";
  const std::string row = "id[text]:'" + token + "'";
  drill::token_book tokens{std::array{boost::uuids::string_generator()(token)}};
  drill::table_tally tally{{"t", {"t"}}, tokens};
};

TEST_F(TableTally, AgreesWithATableWhoseEveryChangeWasLogged) {
  log("table public.t: INSERT: " + row);
  log("table audit.t: INSERT: " + row);
  log("table public.t: UPDATE: old-key: " + row + " new-tuple: " + row);
  EXPECT_EQ(tally.mismatch_with({token}), std::nullopt);
  log("table public.t: DELETE: " + row);
  EXPECT_EQ(tally.mismatch_with({"another row"}), std::nullopt);
}

TEST_F(TableTally, NoticesARowThatTheLogHasMissedOrInvented) {
  log("table public.t: INSERT: " + row);
  EXPECT_THAT(tally.mismatch_with({token, token}), Optional(HasSubstr("more rows")));
  EXPECT_THAT(tally.mismatch_with({}), Optional(HasSubstr("fewer rows")));
  log("table public.t: TRUNCATE: (no-flags)");
  EXPECT_EQ(tally.mismatch_with({}), std::nullopt);
}

TEST_F(TableTally, CannotVouchForAnUpdateWhoseTokenMayBeInAValueThatIsLeftOut) {
  log("table public.t: UPDATE: id[text]:unchanged-toast-datum n[integer]:2");
  EXPECT_THAT(tally.mismatch_with({}), Optional(HasSubstr("logged in full")));
}

/// A fake database, which returns the log and the rows that a test has put in it.
struct pretended_database final : drill::database_part {
  std::vector<drill::logged_change> log;
  std::map<std::string, std::vector<std::string>> tables;

  void insert(const std::string& table, const std::string& row) {
    log.push_back({drill::logged_change::action::insert, table, "", row});
    tables[table].push_back(row);
  }

  void reset() override {}
  drill::endpoint open_endpoint() override { return {}; }
  std::vector<drill::logged_change> read_log() override { return std::exchange(log, {}); }
  void flush_log() override {}
  drill::observed_table find(const files::located& table) override { return {table.text, {table.text}}; }
  drill::observed_table observe(const files::located& table) override { return find(table); }
  std::vector<std::string> rows_of(const drill::observed_table& table) override { return tables[table.name]; }
  std::optional<drill::query_rows> ask(const files::located& /*query*/) override { return std::nullopt; }
  void execute(const std::string& /*sql*/) const override {}
};

struct pretended_broker final : drill::broker_part {
  std::vector<std::string> dead_letters;

  void reset() override {}
  drill::endpoint open_endpoint() override { return {}; }
  void ensure(const std::string& /*queue*/) override {}
  void publish(const drill::outgoing_message& /*message*/) override {}
  std::vector<std::string> drain(const std::string& /*queue*/) override { return std::exchange(dead_letters, {}); }
  std::vector<std::string> unread_queues() override { return {"dead"}; }
};

class Oracle : public TableTally {
 protected:
  Oracle() {
    servers.parts.push_back(std::make_unique<pretended_database>());
    servers.parts.push_back(std::make_unique<pretended_broker>());
    facts.emplace(nodes, file.observe, servers, planned, tokens);
  }

  pretended_database& database() { return *servers.find<pretended_database>(); }
  std::vector<std::string_view> event_names() {
    facts->update();
    return files::names_of(facts->events(), [](const drill::timed_event& each) { return each.what.kind->fact().name; });
  }

  const drill::drill_file file{.observe = {.committed = {"orders"}, .applied = {{"invoices"}}}};
  const drill::node_table nodes{file};
  const sim::plan planned{{{sim::message_id{1}}}};
  drill::worker servers;
  std::optional<drill::oracle> facts;
};

TEST_F(Oracle, CountsOneCommitAndEveryEffect) {
  for (const char* table : {"orders", "orders", "outbox"}) {
    database().insert(table, token);
  }
  EXPECT_THAT(event_names(), testing::ElementsAre("committed"));
  EXPECT_EQ(facts->undelivered(), 1);
  database().insert("invoices", token);
  database().insert("invoices", token);
  EXPECT_THAT(event_names(), testing::ElementsAre("committed", "applied", "applied"));
  EXPECT_EQ(facts->undelivered(), 0);
  EXPECT_EQ(facts->mismatch_with_tables(), std::nullopt);
}

TEST_F(Oracle, NoticesAnEffectThatTheLogHasNotShown) {
  database().tables["invoices"].push_back(token);
  EXPECT_THAT(facts->mismatch_with_tables(), Optional(HasSubstr("invoices has more rows")));
}

TEST_F(Oracle, TakesAnUndeliveredMessageInAnUnreadQueueForADeadLetter) {
  database().insert("orders", token);
  servers.find<pretended_broker>()->dead_letters = {token};
  facts->update();
  facts->note_set_aside({});
  EXPECT_THAT(event_names(), testing::ElementsAre("committed", "dead-lettered"));
}

}  // namespace
}  // namespace outboxlab::tests
