#pragma once

#include <set>

#include "drill/proxy/proxy.hpp"
#include "files/input/input_error.hpp"
#include "servers/process/child.hpp"

namespace outboxlab::drill {

using clock = std::chrono::steady_clock;
using files::input_error;
using files::located;
using servers::environment;

/// What a server is to the programs. Stories call a server by its role.
enum class server_role : std::uint8_t { database, broker, external };

/// The proxies of one program to one server, and what their codecs report to.
struct program_link {
  /// One for each of `endpoint::addresses`.
  std::vector<std::uint16_t> proxy_ports;
  tracker& messages;
  traffic_notes& notes;
};

/// All that one program needs in order to use a server through its proxies.
struct attachment {
  /// The environment variables that lead to the proxies.
  environment variables;
  /// Makes the codec for one connection.
  std::function<std::unique_ptr<codec>()> make_codec;
  /// Variables that the program must not inherit, as they would lead it past the proxies.
  std::vector<std::string> unset = {};
};

/// How programs reach a server.
struct endpoint {
  server_role role;
  /// A cluster has an address for each of its nodes.
  std::vector<server_address> addresses;
  std::function<attachment(const program_link&)> attach;
};

/// Work that is still to be done, and so keeps a run from ending.
struct backlog {
  std::string what;
  /// How long a timer of the server may hold the work back; 0 if no timer does.
  sim::duration timer{};
};

/// One worker's part of a server, such as a database or a virtual host. It serves one run after another.
class server_part {
 public:
  virtual ~server_part() = default;

  /// Puts the part back as `setup` left it. It is called before each run.
  virtual void reset() = 0;
  /// The endpoint is valid until the next reset.
  virtual endpoint open_endpoint() = 0;
  /// What the programs have yet to consume, or may still be delivered to them.
  virtual std::optional<backlog> work_left() { return std::nullopt; }
};

/// A change to one row, by a transaction that has committed.
struct logged_change {
  enum class action : std::uint8_t { insert, update, remove, truncate };

  action is;
  /// Empty for a TRUNCATE, which may be of several tables.
  std::string table;
  /// The row's values as text. The old ones are complete only if the table `logs_old_rows`.
  std::string old_row = {};
  std::string new_row = {};
  /// Whether the new row lacks a large value, which an UPDATE has left as it was.
  bool lacks_value = false;
  clock::time_point committed_at = {};
};

/// A table that [observe] names.
struct observed_table {
  /// The name as SQL takes it.
  std::string name;
  /// The names under which the log shows the table and its partitions.
  std::set<std::string> logged_names = {};
  /// Whether the log gives the whole old row for every UPDATE and DELETE in all of those.
  bool logs_old_rows = true;
};

using query_rows = std::vector<std::vector<std::string>>;

class database_part : public server_part {
 public:
  /// The changes that have been committed since the last call or reset, in order.
  virtual std::vector<logged_change> read_log() = 0;
  /// Waits until the log shows every commit that the server has answered.
  virtual void flush_log() = 0;
  /// Looks a table up. Throws `input_error` if there is no such table.
  virtual observed_table find(const located& table) = 0;
  /// Like `find`, but first makes the log show all of the table.
  virtual observed_table observe(const located& table) = 0;
  /// Each row as one text. Throws if the table cannot be read.
  virtual std::vector<std::string> rows_of(const observed_table& table) = 0;
  /// Runs a query from the drill file. Returns nothing if it has waited too long for a lock, and throws `input_error`
  /// if it is wrong.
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

/// "Queue" stands for a topic too.
class broker_part : public server_part {
 public:
  /// Makes a durable queue, unless it exists.
  virtual void ensure(const std::string& queue) = 0;
  /// Returns once the broker has the message. Any thread may call it. Throws if the broker refuses.
  virtual void publish(const outgoing_message& message) = 0;
  /// Takes all messages that are ready in a queue, each as the text of all its parts.
  virtual std::vector<std::string> drain(const std::string& queue) = 0;
  /// The queues that no program consumes from.
  virtual std::vector<std::string> unread_queues() = 0;
};

/// A request to the outside API that has acted, or has asked for an action to be undone.
struct outside_call {
  /// The request's path, headers and body.
  std::string text;
  bool acts;
  clock::time_point at;
};

class outside_api_part : public server_part {
 public:
  /// The calls that have arrived since it was last asked, in order.
  virtual std::vector<outside_call> take_calls() = 0;
};

/// A part of each of the drill's servers. Each worker makes one run at a time, so several workers let runs go side by
/// side.
struct worker {
  std::vector<std::unique_ptr<server_part>> parts;

  /// Null if the worker has no part of that sort.
  template <class Part>
  [[nodiscard]] Part* find() const {
    const auto is_wanted = [](const auto& each) { return dynamic_cast<Part*>(each.get()) != nullptr; };
    const auto found = std::ranges::find_if(parts, is_wanted);
    return found != parts.end() ? dynamic_cast<Part*>(found->get()) : nullptr;
  }
  [[nodiscard]] database_part& database() const { return *find<database_part>(); }
  [[nodiscard]] broker_part& broker() const { return *find<broker_part>(); }
};

}  // namespace outboxlab::drill
