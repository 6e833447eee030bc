#pragma once

#include <set>

#include "drill/proxy/proxy.hpp"
#include "drill/sandbox/private_network.hpp"
#include "drill/sandbox/worker_clock.hpp"
#include "files/input/input_error.hpp"
#include "servers/process/child.hpp"

namespace outboxlab::drill {

using files::input_error;
using files::located;
using servers::environment;

/// What the programs use a server for. A service is another program, or a server whose protocol the lab does not know.
enum class server_role : std::uint8_t { database, broker, external, service };

/// One program's proxies to one server, with the tracker and the notes that their codecs update.
struct program_link {
  /// The proxy's port for each of `endpoint::addresses`.
  std::vector<std::uint16_t> proxy_ports;
  tracker& messages;
  traffic_notes& notes;
  /// The host and port that the program should use. They lead to the first proxy.
  std::string host;
  std::uint16_t port;
  /// Whether the program is part of the application. What only a test or a tool consumes is no backlog.
  bool is_application = true;
};

/// Everything that one program needs to use a server through the proxies.
struct attachment {
  /// The server's address, as the variable NAME_URL gives it.
  std::string url;
  /// The usual environment variables for this kind of server. Programs get them if there is only one such server.
  environment variables;
  /// Makes the codec for one connection.
  std::function<std::unique_ptr<codec>()> make_codec;
  /// Environment variables to remove, because the program would use them to bypass the proxies.
  std::vector<std::string> unset = {};
};

/// How programs reach a server.
struct endpoint {
  server_role role;
  /// The server's address, or for a cluster, the address of each node.
  std::vector<server_address> addresses;
  std::function<attachment(const program_link&)> attach;
};

/// Work that is still to be done, and so keeps a run from ending.
struct backlog {
  std::string what;
  /// How long a server-side timer, such as a TTL, may delay the work; 0 if no timer does.
  sim::duration timer{};
  /// Whether the work is rows that the file's `pending` query has found.
  bool is_in_database = false;
};

class observed_database;

/// One worker's part of a server, such as a database or a virtual host. It serves one run after another.
class server_part {
 public:
  virtual ~server_part() = default;

  /// Restores the part to its state after `setup`. It is called before each run.
  virtual void reset() = 0;
  /// Returns how programs reach this part. The endpoint is valid until the next reset.
  virtual endpoint open_endpoint() = 0;
  /// Returns the work that the programs have not yet consumed, including work that the server will deliver later.
  virtual std::optional<backlog> work_left() { return std::nullopt; }
  /// The part's databases, in the order of `server::databases`. They are valid until the next reset.
  virtual std::vector<observed_database*> databases() { return {}; }

  /// Whether the part is a whole throwaway server, which no other worker uses.
  [[nodiscard]] virtual bool can_restart() const { return false; }
  /// Kills the server, and starts it again on its own data. It does not wait for the start.
  virtual void restart() {}
  /// After `restart`: whether the server answers again. No other function may be called until it does.
  virtual bool is_back() { return true; }
};

/// A change to one row, by a transaction that has committed.
struct logged_change {
  enum class action : std::uint8_t { insert, update, remove, truncate };

  action is;
  /// The table's name. It is empty for a TRUNCATE, which may affect several tables.
  std::string table;
  /// The row's values as text, before and after. `old_row` is complete only if `observed_table::logs_old_rows` is set.
  std::string old_row = {};
  std::string new_row = {};
  /// Whether `new_row` lacks a value. The log omits a large value if an UPDATE did not change it.
  bool lacks_value = false;
  moment committed_at = {};
};

/// A table that [observe] names.
struct observed_table {
  /// The table's name, in a form that can be used in SQL.
  std::string name;
  /// The names under which the log shows the table and its partitions.
  std::set<std::string> logged_names = {};
  /// Whether the log has the whole old row for every UPDATE and DELETE, in the table and all its partitions.
  bool logs_old_rows = true;
};

using query_rows = std::vector<std::vector<std::string>>;

/// All rows of a table, for comparing the outcomes of two runs.
struct table_contents {
  struct column {
    std::string name;
    /// Whether the column holds a time, or gets its default from a sequence, a clock or a random generator.
    bool is_generated = false;
  };

  std::vector<column> columns;
  /// Each value is an SQL literal, such as 'paid' or NULL.
  query_rows rows;
};

/// A database, as the lab itself reads it.
class observed_database {
 public:
  virtual ~observed_database() = default;

  /// The changes that have been committed since the last call or reset, in order.
  virtual std::vector<logged_change> read_log() = 0;
  /// Waits until the log shows every commit that the server has answered.
  virtual void flush_log() = 0;
  /// Looks a table up. Throws `input_error` if there is no such table.
  virtual observed_table find(const located& table) = 0;
  /// Like `find`, but first alters the table so that the log shows every change to it in full.
  virtual observed_table observe(const located& table) = 0;
  /// Returns each row of the table as one string. Throws if the table cannot be read.
  virtual std::vector<std::string> rows_of(const observed_table& table) = 0;
  /// Throws `input_error` if there is no such table.
  virtual table_contents contents_of(const located& table) = 0;
  /// Moves every sequence far ahead. Comparing such a run with a normal one shows which values come from a sequence.
  virtual void advance_sequences() = 0;
  /// Runs a query from the drill file. Returns nullopt on a lock timeout. Throws `input_error` if the query fails.
  virtual std::optional<query_rows> ask(const located& query) = 0;
  /// Runs `send.sql` on a connection of its own. Any thread may call it. Throws if the server refuses.
  virtual void execute(const std::string& sql) const = 0;
};

/// A request that the lab publishes itself, for `send.publish`.
struct outgoing_message {
  std::string exchange;
  std::string queue;
  std::string key;
  std::string id;
  std::string body;
};

/// One worker's part of a message broker. Here, "queue" also means a topic.
class broker_part : public server_part {
 public:
  /// Makes a durable queue, unless it exists.
  virtual void ensure(const std::string& queue) = 0;
  /// Publishes a message, and waits until the broker has it. Any thread may call it. Throws if the broker refuses.
  virtual void publish(const outgoing_message& message) = 0;
  /// Consumes all messages that are ready in a queue. Returns each as one string, with its key, headers and body.
  virtual std::vector<std::string> drain(const std::string& queue) = 0;
  /// The queues that no program consumes from.
  virtual std::vector<std::string> unread_queues() = 0;
};

/// A request to the outside API that has performed an action, or has asked to undo one.
struct outside_call {
  /// The request's path, headers and body.
  std::string text;
  bool acts;
  moment at;
};

class outside_api_part : public server_part {
 public:
  /// Returns the calls that have arrived since the previous `take_calls`, in order.
  virtual std::vector<outside_call> take_calls() = 0;
};

/// A worker owns one part of each server, and makes one run at a time. Several workers make runs in parallel.
struct worker {
  std::shared_ptr<worker_clock> time = std::make_shared<worker_clock>();
  /// The network of each copy of a program, by node id. The list is empty if the programs use the machine's network.
  std::vector<std::shared_ptr<private_network>> networks = {};
  /// The parts, in the order of `drill_file::servers`.
  std::vector<std::unique_ptr<server_part>> parts = {};

  /// The worker's parts of one type.
  template <class Part>
  [[nodiscard]] std::vector<Part*> all() const {
    std::vector<Part*> found;
    for (const auto& each : parts) {
      if (auto* wanted = dynamic_cast<Part*>(each.get())) {
        found.push_back(wanted);
      }
    }
    return found;
  }

  /// The databases of all servers, in the order of `drill_file::databases`.
  [[nodiscard]] std::vector<observed_database*> databases() const {
    std::vector<observed_database*> found;
    std::ranges::for_each(
        parts, [&found](const auto& each) { std::ranges::copy(each->databases(), std::back_inserter(found)); });
    return found;
  }

  /// The first broker. `send.publish` and `observe.queue` use it.
  [[nodiscard]] broker_part& broker() const { return *all<broker_part>().at(0); }
};

}  // namespace outboxlab::drill
