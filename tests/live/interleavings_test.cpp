// Runs random interleavings of three connections on the simulated database and on PostgreSQL, and compares the results.

#include <fmt/format.h>
#include <rapidcheck/state.h>

#include "tests/live/real_side.hpp"
#include "tests/support/property.hpp"

namespace outboxlab::tests::contract {
namespace {

constexpr std::size_t connections = 3;
using reply = awaitable<result<std::string>>;

/// One connection, to either the simulated database or PostgreSQL.
struct caller {
  const client& ports;
  batch fetched = {};
  pending<std::string> last = std::make_shared<std::optional<result<std::string>>>("nothing yet");

  [[nodiscard]] bool waits() const { return !last->has_value(); }
  [[nodiscard]] std::string state() const { return waits() ? "waits" : (**last ? ***last : "fails"); }

  std::string text_of(batch found) {
    fetched = std::move(found);
    std::string text = "rows";
    std::ranges::for_each(fetched.rows, [&](const outbox_row& row) { text += " " + text_of(row); });
    return text;
  }
  static std::string text_of(const outbox_row& row) { return fmt::format("{}/{}", number(row.id), row.attempts); }
  static std::string text_of(std::uint32_t version) { return std::to_string(version); }
  static std::string text_of(novelty found) { return found == novelty::fresh ? "fresh" : "seen"; }
  static std::string text_of(done /*nothing*/) { return "done"; }

  template <class Value>
  reply as_text(awaitable<result<Value>> call) {
    result<Value> answer = co_await std::move(call);
    co_return answer ? result<std::string>(text_of(std::move(*answer))) : answer.error();
  }
};

struct action {
  std::string text;
  std::function<reply(caller&)> send;
};

/// The system under test.
class both_sides {
 public:
  explicit both_sides(const design& config) : sides_{simulated_side(config), real_side(config)} {
    for (std::size_t which = 0; which < sides_.size(); ++which) {
      std::ranges::transform(sides_[which]->clients, std::back_inserter(callers_[which]),
                             [](const client& each) { return caller{each}; });
    }
  }

  void perform(std::size_t on, const action& what) {
    // Skip cases with several waiters. PostgreSQL promises no order among waiters. It also detects a deadlock, while
    // the model waits for a timeout.
    if (callers_[0][on].waits() || std::ranges::count_if(callers_[0], &caller::waits) > 1) {
      return;
    }
    std::array<std::vector<std::string>, 2> answers;
    for (std::size_t which = 0; which < sides_.size(); ++which) {
      caller& by = callers_[which][on];
      by.last = sides_[which]->send(by.ports, what.send(by));
      sides_[which]->settle();
      std::ranges::transform(callers_[which], std::back_inserter(answers[which]), &caller::state);
    }
    const auto& [simulated, real] = answers;
    RC_ASSERT(simulated == real);
  }

 private:
  std::array<std::unique_ptr<side>, 2> sides_;
  std::array<std::vector<caller>, 2> callers_;
};

using open_transactions = std::array<bool, connections>;

struct step final : rc::state::Command<open_transactions, both_sides> {
  step(std::size_t connection, bool leaves_open, action chosen)
      : on(connection), open(leaves_open), what(std::move(chosen)) {}

  void apply(open_transactions& state) const override { state[on] = open; }
  void run(const open_transactions& /*before*/, both_sides& tested) const override { tested.perform(on, what); }
  void show(std::ostream& out) const override { out << static_cast<char>('A' + on) << ": " << what.text; }

  std::size_t on;
  bool open;
  action what;
};

/// Picks a random value from 0 up to, but not including, `count`.
template <class Value = std::size_t>
Value one_of(std::size_t count) {
  return static_cast<Value>(*rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, count)));
}

struct role {
  std::function<connection&(const client&)> port;
  std::function<action()> draw_statement;
};

const role writer{[](const client& ports) -> connection& { return ports.writer; },
                  []() -> action {
                    const auto key = one_of<key_id>(2);
                    if (one_of(3) == 0) {
                      return {fmt::format("change key {}", number(key)),
                              [key](caller& by) { return by.as_text(by.ports.writer.change_key({.key = key})); }};
                    }
                    return {fmt::format("insert for key {}", number(key)), [key](caller& by) {
                              return by.as_text(by.ports.writer.insert({.id = message_id{1}, .key = key}));
                            }};
                  }};

// The model and PostgreSQL differ if rows become free or taken while a scan waits (see docs/live.md). So a test that
// uses waiting scans never uses leases or backoffs.
enum class scanning : std::uint8_t { waits, leases };

action draw_settlement(scanning style) {
  const auto fate = one_of(style == scanning::leases ? 4 : 2);
  const auto position = one_of(2);
  const auto check = one_of<bool>(2);
  const std::array<const char*, 4> verbs{"mark", "park", "retry", "put off"};
  // Update only one row, as PostgreSQL locks the rows of one UPDATE in whatever order its plan finds them.
  return {fmt::format("{} fetched row {}{}", verbs[fate], position, check ? ", checking the token" : ""),
          [=](caller& by) {
            const row_id row = position < by.fetched.rows.size() ? by.fetched.rows[position].id : row_id{1};
            const lease_token token = position < by.fetched.rows.size() ? by.fetched.token : lease_token::none;
            settlement outcome{.token = check ? token : lease_token::none,
                               .check_token = check && token != lease_token::none};
            if (fate < 2) {
              (fate == 0 ? outcome.sent : outcome.parked).push_back(row);
            } else {
              outcome.failed.push_back({row, fate == 2 ? 0h : 1h});
            }
            return by.as_text(by.ports.reader.settle(outcome, {}));
          }};
}

action draw_scan(scanning style) {
  scan_query query{.limit = 1 + one_of(3), .order = one_of<scan_order>(2), .locking = one_of<row_locking>(3)};
  if (style == scanning::leases && query.locking == row_locking::wait) {
    query = {.order = query.order, .locking = row_locking::skip, .lease = 1h};
  }
  query.head_of_key = query.locking != row_locking::wait && one_of<bool>(2);
  return {fmt::format("scan {}: order {}, locking {}, head of key {}, lease {}", query.limit, number(query.order),
                      number(query.locking), query.head_of_key, query.lease > 0s),
          [query](caller& by) { return by.as_text(by.ports.reader.scan(query)); }};
}

connection& reader_of(const client& ports) { return ports.reader; }

role scanner(scanning style) {
  return {reader_of, [style] { return one_of(3) == 0 ? draw_settlement(style) : draw_scan(style); }};
}

reply save_cursor(caller& by, cursor_query query) {
  const outbox_row last = by.fetched.rows.empty() ? outbox_row() : by.fetched.rows.back();
  const position reached{query.by_transaction ? static_cast<std::uint32_t>(last.writer) : 0, last.id};
  const settlement outcome{.reached = reached};
  result<std::string> saved = co_await by.as_text(by.ports.reader.settle(outcome, message_id::none));
  // Commit now: in PostgreSQL, unlike in the model, the relay's own open transaction would hold back its next read.
  if (query.below_open_writers) {
    co_await by.ports.reader.commit(message_id::none);
  }
  co_return saved;
}

/// Reads, and perhaps saves, the cursor in a transaction. A relay that locks the cursor never uses it without the lock.
reply read_locked(caller& by, cursor_query query, bool save) {
  by.ports.reader.begin();
  result<std::string> read = co_await by.as_text(by.ports.reader.read_cursor(query));
  if (save) {
    co_await save_cursor(by, query);
  }
  co_return read;
}

role cursor_reader(const cursor_query& query) {
  return {reader_of, [query]() -> action {
            const bool save = one_of(3) == 0;
            if (query.lock_cursor) {
              return {save ? "lock, read and save" : "lock and read",
                      [=](caller& by) { return read_locked(by, query, save); }};
            }
            return {save ? "save the cursor" : "read on", [=](caller& by) {
                      return save ? save_cursor(by, query) : by.as_text(by.ports.reader.read_cursor(query));
                    }};
          }};
}

const role consumer{
    [](const client& ports) -> connection& { return ports.inbox; },
    []() -> action {
      const auto version = 1 + one_of<std::uint32_t>(4);
      const message about{.id = to_id<message_id>(version), .key = one_of<key_id>(2), .version = version};
      const std::array calls{&consumer_connection::record, &consumer_connection::look_up,
                             &consumer_connection::advance_version};
      const std::array<const char*, 3> verbs{"record", "look up", "advance to"};
      const std::size_t chosen = one_of(calls.size());
      return {fmt::format("{} {} of key {}", verbs[chosen], version, number(about.key)),
              [about, call = calls[chosen]](caller& by) { return by.as_text((by.ports.inbox.*call)(about)); }};
    }};

std::shared_ptr<const step::CommandType> draw_step(const std::array<role, connections>& roles,
                                                   const open_transactions& open) {
  const std::size_t on = one_of(connections);
  const auto port = roles[on].port;
  if (open[on] && one_of(3) == 0) {
    const bool keep = one_of(3) > 0;
    return std::make_shared<step>(
        on, false, action{keep ? "commit" : "roll back", [port, keep](caller& by) {
                            return by.as_text(keep ? port(by.ports).commit({}) : port(by.ports).rollback({}));
                          }});
  }
  const action statement = roles[on].draw_statement();
  if (open[on] || one_of(2) == 0) {
    return std::make_shared<step>(on, open[on], statement);
  }
  return std::make_shared<step>(on, true, action{"begin; " + statement.text, [port, statement](caller& by) {
                                                   port(by.ports).begin();
                                                   return statement.send(by);
                                                 }});
}

class RealInterleavings : public testing::Test {
 protected:
  void SetUp() override {
    if (!servers_installed()) {
      GTEST_SKIP() << "the servers are not installed";
    }
  }

  void expect_same_answers(const std::array<role, connections>& roles) const {
    const property_result result = for_seeded(effort(8, 200), [&] {
      const auto steps = *rc::state::gen::commands(open_transactions{}, [&roles](const open_transactions& open) {
        return rc::gen::exec([&roles, open] { return draw_step(roles, open); });
      });
      both_sides tested(config);
      rc::state::runAll(steps, open_transactions{}, tested);
    });
    EXPECT_TRUE(result.held) << result.message;
  }

  design config = plain_design();
};

TEST_F(RealInterleavings, OfAWriterAndTwoLockingRelays) {
  expect_same_answers({writer, scanner(scanning::waits), scanner(scanning::waits)});
}

TEST_F(RealInterleavings, OfAWriterAndTwoLeasingRelays) {
  expect_same_answers({writer, scanner(scanning::leases), scanner(scanning::leases)});
}

TEST_F(RealInterleavings, OfTwoWritersAndAScanningRelay) {
  expect_same_answers({writer, writer, scanner(scanning::leases)});
}

TEST_F(RealInterleavings, OfTwoWritersAndAnIdCursor) {
  expect_same_answers({writer, writer, cursor_reader({.limit = 2})});
}

TEST_F(RealInterleavings, OfTwoWritersAndAGuardedIdCursor) {
  expect_same_answers({writer, writer, cursor_reader({.limit = 2, .below_open_writers = true})});
}

TEST_F(RealInterleavings, OfTwoWritersAndATransactionCursor) {
  config.relay.gaps = gap_policy::xid_cursor;
  expect_same_answers(
      {writer, writer, cursor_reader({.limit = 2, .below_open_writers = true, .by_transaction = true})});
}

TEST_F(RealInterleavings, OfAWriterAndTwoRelaysThatLockTheCursor) {
  const role relay = cursor_reader({.limit = 2, .lock_cursor = true});
  expect_same_answers({writer, relay, relay});
}

TEST_F(RealInterleavings, OfThreeConsumers) { expect_same_answers({consumer, consumer, consumer}); }

}  // namespace
}  // namespace outboxlab::tests::contract
