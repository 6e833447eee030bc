#pragma once

#include "live/postgres/schema.hpp"
#include "live/runtime/channel.hpp"
#include "model/database/client.hpp"

namespace outboxlab::live::postgres {

/// The results of a call's statements, from which a port reads its return value.
struct answer {
  /// The rows of each statement.
  std::vector<rows> results;
  /// The message that the call is about. A poll sets it to the first message that it finds.
  message_id& about;
  /// Events to record once the transaction has committed.
  sim::history& at_commit;
};

template <class Value>
using reader = std::function<Value(answer)>;

/// A connection from a live node to PostgreSQL, which behaves as `model::connection` says.
class client {
 public:
  client(const link& via, const schema& tables, const database::ending_operations& endings);

  void begin() { in_transaction_ = true; }
  awaitable<result<done>> commit(message_id about);
  awaitable<result<done>> rollback(message_id about);

  template <class Value>
  awaitable<result<Value>> execute(const sim::operation& what, message_id about, queries statements,
                                   reader<Value> read) {
    return channel_.ask<Value>(
        what, about,
        [on = current(), within = in_transaction_, statements = std::move(statements),
         read = std::move(read)](call& made) { return perform(*on, within, statements, read, made.about); });
  }

  [[nodiscard]] sim::node& host() const { return channel_.client(); }

 private:
  /// The server's side of the connection. It connects to PostgreSQL at its first statement.
  class server_process {
   public:
    server_process(sim::node& host, const schema& tables) : host_(host), tables_(tables) {}
    server_process(const server_process&) = delete;
    server_process& operator=(const server_process&) = delete;
    ~server_process() { record_end(false); }

    awaitable<std::optional<std::vector<rows>>> run(queries statements, bool in_transaction);
    awaitable<result<done>> end(bool keep);
    void record_end(bool kept);

    sim::history at_commit;

   private:
    sim::node& host_;
    const schema& tables_;
    std::unique_ptr<session> session_;
    bool begun_ = false;
  };

  template <class Value>
  static awaitable<result<Value>> perform(server_process& on, bool in_transaction, const queries& statements,
                                          const reader<Value>& read, message_id& about) {
    std::optional<std::vector<rows>> results = co_await on.run(statements, in_transaction);
    if (!results) {
      co_return failure::error;
    }
    Value value = read({std::move(*results), about, on.at_commit});
    if (!in_transaction) {
      on.record_end(true);
    }
    co_return value;
  }

  const std::shared_ptr<server_process>& current();
  std::shared_ptr<void> give_up_connection();

  channel channel_;
  const schema& tables_;
  const database::ending_operations& endings_;
  std::shared_ptr<server_process> process_;
  bool in_transaction_ = false;
};

/// The base class of all connection ports on real PostgreSQL.
template <class Port>
class real : public Port {
 public:
  real(const link& via, const schema& tables, const database::ending_operations& endings)
      : client_(via, tables, endings) {}

  void begin() final { client_.begin(); }
  awaitable<result<done>> commit(message_id about) final { return client_.commit(about); }
  awaitable<result<done>> rollback(message_id about) final { return client_.rollback(about); }

 protected:
  template <class Value>
  awaitable<result<Value>> execute(const sim::operation& what, message_id about, queries statements,
                                   reader<Value> read) {
    return client_.template execute<Value>(what, about, std::move(statements), std::move(read));
  }

  /// Runs statements that return no value.
  awaitable<result<done>> execute(const sim::operation& what, message_id about, queries statements,
                                  sim::history at_commit = {}) {
    return execute<done>(what, about, std::move(statements), [at_commit = std::move(at_commit)](answer given) {
      std::ranges::copy(at_commit, std::back_inserter(given.at_commit));
      return done{};
    });
  }

  [[nodiscard]] sim::node& host() const { return client_.host(); }

 private:
  client client_;
};

template <class Id>
std::string text_of(Id id) {
  return std::to_string(static_cast<std::uint64_t>(id));
}

inline std::string text_of(duration length) { return std::to_string(length / 1us) + " microseconds"; }

template <class Id>
std::string text_of(const std::vector<Id>& ids) {
  std::string items;
  for (const Id each : ids) {
    items += (items.empty() ? "" : ",") + text_of(each);
  }
  return "{" + items + "}";
}

}  // namespace outboxlab::live::postgres
