#pragma once

#include <gmock/gmock.h>

#include "tests/contract/suite/side.hpp"

namespace outboxlab::tests::contract {

using testing::ElementsAre;
using testing::IsEmpty;

/// Makes the simulated or the real servers for a design. Returns null if the real ones are not installed.
using side_maker = std::unique_ptr<side> (*)(const design&);

/// A fixture that drives the clients A, B and C, one call at a time.
class Ports : public testing::TestWithParam<side_maker> {
 protected:
  void SetUp() override { start_with(plain_design()); }

  void start_with(const design& config) {
    servers = GetParam()(config);
    if (!servers) {
      GTEST_SKIP() << "the servers are not installed";
    }
  }

  [[nodiscard]] const client& a() const { return servers->clients[0]; }
  [[nodiscard]] const client& b() const { return servers->clients[1]; }
  [[nodiscard]] const client& c() const { return servers->clients[2]; }

  /// Sends a statement that must wait for a lock.
  template <class Value>
  pending<Value> blocks(const client& by, awaitable<result<Value>> call) {
    pending<Value> answer = servers->send(by, std::move(call));
    servers->settle();
    EXPECT_FALSE(answer->has_value());
    return answer;
  }

  /// Waits up to 20 s for the result of a call. Throws if no result comes.
  template <class Value>
  result<Value> outcome_of(const pending<Value>& call) {
    for (duration waited{}; !call->has_value() && waited < 20s; waited += 1ms) {
      servers->wait(1ms);
    }
    return call->value();
  }

  template <class Value>
  Value answer_to(const pending<Value>& call) {
    const result<Value> outcome = outcome_of(call);
    EXPECT_TRUE(outcome.has_value());
    return outcome ? *outcome : Value{};
  }

  template <class Value>
  Value run(const client& by, awaitable<result<Value>> call) {
    return answer_to(servers->send(by, std::move(call)));
  }

  void commit(const client& by, connection& on) { run(by, on.commit({})); }

  std::size_t insert(const client& by, key_id key = {}) {
    return number(run(by, by.writer.insert({.id = message_id{1}, .key = key})).id);
  }
  void add_rows(int count) {
    for (; count > 0; --count) {
      insert(c());
    }
  }

  void mark(const client& by, const std::vector<int>& rows, lease_token token = {}, bool check = false) {
    settlement outcome{.token = token, .check_token = check};
    std::ranges::transform(rows, std::back_inserter(outcome.sent), to_id<row_id, int>);
    run(by, by.reader.settle(outcome, {}));
  }

  static std::vector<std::size_t> ids(const batch& found) {
    std::vector<std::size_t> listed;
    std::ranges::transform(found.rows, std::back_inserter(listed),
                           [](const outbox_row& row) { return number(row.id); });
    return listed;
  }
  std::vector<std::size_t> ids(const pending<batch>& found) { return ids(answer_to(found)); }
  std::vector<std::size_t> scan(const client& by, const scan_query& query) {
    return ids(run(by, by.reader.scan(query)));
  }

  /// Client A begins a transaction and locks rows 1 and 2. Client B then begins, asks for the same rows, and waits.
  pending<batch> contend() {
    a().reader.begin();
    EXPECT_THAT(scan(a(), for_update), ElementsAre(1, 2));
    b().reader.begin();
    return blocks(b(), b().reader.scan(for_update));
  }

  void publish(int id, key_id key = {}) { run(c(), c().sender.publish({.id = to_id<message_id>(id), .key = key})); }
  deliveries receive(const client& by, std::size_t most = 10) { return run(by, by.receiver.receive(most)); }
  static std::vector<std::size_t> ids(const deliveries& given) {
    std::vector<std::size_t> listed;
    std::ranges::transform(given, std::back_inserter(listed),
                           [](const delivery& each) { return number(each.payload.id); });
    return listed;
  }

  static constexpr scan_query everything{.limit = 100};
  static constexpr scan_query for_update{.limit = 2, .locking = row_locking::wait};
  static constexpr scan_query skip_locked{.limit = 2, .locking = row_locking::skip};

  std::unique_ptr<side> servers;
};

/// The `Ports` fixture on a log broker, which has one partition unless a test says otherwise.
class LogPorts : public Ports {
 protected:
  void SetUp() override { start_with(log_design()); }

  static design log_design(std::size_t partitions = 1) {
    design config = plain_design();
    config.broker = {.kind = broker_kind::log, .partitions = partitions};
    config.consumer = {.session = 1500ms};
    return config;
  }
};

}  // namespace outboxlab::tests::contract
