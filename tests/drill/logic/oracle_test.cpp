// How the drill learns what has really happened. These tests need no server.

#include "drill/oracle/oracle.hpp"

#include <gmock/gmock.h>

#include <boost/uuid/string_generator.hpp>

#include "drill/oracle/invariants.hpp"
#include "drill/oracle/usual_outcome.hpp"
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
struct pretended_database final : drill::server_part, drill::observed_database {
  std::vector<drill::logged_change> log;
  std::map<std::string, std::vector<std::string>> tables;
  std::map<std::string, drill::query_rows> answers;

  void insert(const std::string& table, const std::string& row) {
    log.push_back({drill::logged_change::action::insert, table, "", row});
    tables[table].push_back(row);
  }

  void reset() override {}
  drill::endpoint open_endpoint() override { return {}; }
  std::vector<observed_database*> databases() override { return {this}; }
  drill::table_contents contents_of(const files::located& /*table*/) override { return {}; }
  void advance_sequences() override {}
  std::vector<drill::logged_change> read_log() override { return std::exchange(log, {}); }
  void flush_log() override {}
  drill::observed_table find(const files::located& table) override { return {table.text, {table.text}}; }
  drill::observed_table observe(const files::located& table) override { return find(table); }
  std::vector<std::string> rows_of(const drill::observed_table& table) override { return tables[table.name]; }
  std::optional<drill::query_rows> ask(const files::located& query) override { return answers[query.text]; }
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

  pretended_database& database() { return *servers.all<pretended_database>().front(); }
  std::vector<std::string_view> event_names() {
    facts->update();
    return files::names_of(facts->events(), [](const drill::timed_event& each) { return each.what.kind->fact().name; });
  }

  const drill::drill_file file{.observe = {.committed = {{"orders"}}, .applied = {drill::in_database{{"invoices"}}}},
                               .databases = {{"shop", 0}}};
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
  servers.all<pretended_broker>().front()->dead_letters = {token};
  facts->update();
  facts->note_set_aside({});
  EXPECT_THAT(event_names(), testing::ElementsAre("committed", "dead-lettered"));
}

TEST_F(Oracle, ComparesTheQueriesOfAnInvariantInAnyOrderAndAnyFormOfNumber) {
  using enum drill::invariant::test;
  const drill::invariant equal{"paid", same, {{{"first"}}, {{"second"}}}};
  database().answers = {{"first", {{"a", "30"}, {"b", "1.5"}}}, {"second", {{"b", "1.50"}, {"a", "30.00"}}}};
  EXPECT_EQ(violation_of(equal, file, servers.databases()), std::nullopt);
  database().answers["second"][1][1] = "300";
  EXPECT_THAT(violation_of(equal, file, servers.databases()),
              Optional(HasSubstr("gives (a, 30), but query 2 on shop gives (a, 300)")));
  EXPECT_THAT(violation_of({"empty", none, {{{"first"}}}}, file, servers.databases()),
              Optional(HasSubstr("must give no row")));
  EXPECT_EQ(violation_of({"empty", none, {{{"third"}}}}, file, servers.databases()), std::nullopt);
}

class UsualOutcome : public testing::Test {
 protected:
  static drill::final_state state(drill::query_rows rows) {
    return {{{{"id", true}, {"reference"}, {"amount"}, {"sent_at", true}, {"tries"}}, std::move(rows)}};
  }

  const drill::drill_file file{
      .observe = {.state = {drill::in_database{{"t"}}}, .except = {drill::in_database{{"t.tries"}}}}};
  const drill::usual_outcome usual{
      file, {state({{"1", "'x'", "30", "'noon'", "1"}}), state({{"1", "'y'", "30", "'noon'", "1"}})}};
};

TEST_F(UsualOutcome, LeavesOutWhatIsGeneratedOrVariesOrIsExcepted) {
  EXPECT_EQ(usual.difference_in(state({{"2", "'z'", "30", "'night'", "NULL"}})), std::nullopt);
  EXPECT_THAT(usual.columns_left_out(), testing::ElementsAre("t.id", "t.reference", "t.sent_at", "t.tries"));
}

TEST_F(UsualOutcome, NoticesAValueARowAndATimeThatWasNeverSet) {
  const std::vector<std::string> row{"1", "'x'", "30", "'noon'", "1"};
  EXPECT_EQ(usual.difference_in(state({{"1", "'x'", "60", "'noon'", "1"}})), "t has amount 60 in place of amount 30");
  EXPECT_EQ(usual.difference_in(state({row, row})), "t has an extra amount 30");
  EXPECT_EQ(usual.difference_in(state({})), "t lacks amount 30");
  EXPECT_THAT(usual.difference_in(state({{"1", "'x'", "30", "NULL", "1"}})), Optional(HasSubstr("sent_at NULL")));
}

TEST_F(UsualOutcome, RefusesATableWhoseRowsVaryWithNoFault) {
  EXPECT_THROW(drill::usual_outcome(file, {state({}), state({{"1", "'x'", "30", "NULL", "1"}})}), files::input_error);
}

}  // namespace
}  // namespace outboxlab::tests
