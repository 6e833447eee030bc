// Uses only the simulator's kernel, with no outbox. The protocol under test is a client that retries an increment.

#include <gtest/gtest.h>

#include <outboxlab/lab.hpp>
#include <outboxlab/protocol.hpp>
#include <set>

namespace {

using namespace outboxlab;
using namespace std::chrono_literals;

const operation increment("client.increment", "increment for {message}", operation::transport::datagram);
constexpr event_kind counted{"counted", "counts {message}"};

/// The state that survives crashes: the channel to the server, and the data on the server's disk.
struct counter {
  node& client;
  node& server;
  bool remembers_ids;
  channel wire{{client, server, 1ms, 1s}};
  std::set<message_id> seen = {};
};

awaitable<void> count_once(counter& at, message_id id) {
  const auto serve = [&at, id](const reply<done>& answer) {
    if (at.seen.insert(id).second || !at.remembers_ids) {
      at.server.changed();
      at.server.record({&counted, id});
    }
    answer.send(done{});
  };
  for (cycle retries;;) {
    const result<done> answer = co_await at.wire.ask<done>(increment, id, 0s, serve);
    if (answer) {
      co_return;
    }
    co_await at.client.idle(retries, 100ms);
  }
}

std::optional<breach> counted_once(const history& events) {
  std::set<message_id> seen;
  for (std::size_t index = 0; index < events.size(); ++index) {
    if (events[index].is(counted) && !seen.insert(events[index].message).second) {
      return breach{"{message} is counted twice", events[index].message, index};
    }
  }
  return std::nullopt;
}

lab counter_lab(bool remembers_ids, const std::string& replay_file = "") {
  const auto build = [remembers_ids](simulation& world) {
    const auto state = std::make_shared<counter>(counter{world.at(node_id{0}), world.at(node_id{1}), remembers_ids});
    return [state](const request& work) { state->client.spawn(count_once(*state, work.id)); };
  };
  return lab({{"client", "server"}, {&increment}, {1s}, build}, replay_file).with_claim("counted-once", counted_once);
}

TEST(Counter, ABlindRetryCountsTwice) {
  const findings found = counter_lab(false).check();
  std::cout << found;
  ASSERT_FALSE(found.passed);
  EXPECT_FALSE(counter_lab(false, found.claims.at("counted-once").replay_file).replay().passed);
}

TEST(Counter, RememberingIdsMendsIt) {
  const findings found = counter_lab(true).check();
  EXPECT_TRUE(found.passed) << found;
}

}  // namespace
