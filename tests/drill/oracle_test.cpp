// How the drill reads the database's log, and checks it against the tables. These tests need no server.

#include <gmock/gmock.h>

#include <boost/uuid/string_generator.hpp>

#include "drill/oracle/table_tally.hpp"

namespace outboxlab::tests {
namespace {

using live::drill::change_in;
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
  live::wire::token_book tokens{std::array{boost::uuids::string_generator()(token)}};
  live::drill::table_tally tally{{"t", {"public.t"}}, tokens};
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
  EXPECT_THAT(tally.mismatch_with({}), Optional(HasSubstr("REPLICA IDENTITY FULL")));
}

}  // namespace
}  // namespace outboxlab::tests
