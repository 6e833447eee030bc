#pragma once

#include <filesystem>

#include "drill/protocols/protocol.hpp"
#include "scenarios/file/scenario.hpp"

namespace outboxlab::drill {

/// The values of `sim::request::kind`.
enum class request_kind : std::uint8_t { commit, rollback, poison };
inline const files::words request_kinds{"commit", "rollback", "poison"};

/// Requests are sent in groups, called waves. A request's `at` is `one_wave` times the number of earlier waves.
inline constexpr sim::duration one_wave = std::chrono::seconds(1);
inline constexpr std::size_t most_requests = 16;

/// The claims that a drill cannot judge. Network traffic does not show whether a person was alerted, what the outcome
/// of a multi-service system was, or which publishes the broker has kept.
inline const files::words claims_beyond_a_drill{"dead-letters-seen", "consistent", "publish-once"};

/// The fixed address of a server or a program. Its name is its host name.
struct host {
  std::string name;
  /// Empty if it has no fixed address. A program listens on the first port.
  std::vector<std::uint16_t> ports = {};
  /// More ports on `localhost` that lead to it, as Compose's `ports` makes them.
  std::vector<std::uint16_t> published = {};
  /// Where the file gives the port, or else the host.
  std::string where = {};
};

struct program {
  /// A *server* is in [servers], and has `run`. The *workload* is `send.run`. A *tool* is `setup`, or an invariant's
  /// `run`.
  enum class purpose : std::uint8_t { application, server, workload, tool };

  std::string name;
  located run;
  std::size_t count = 1;
  std::map<std::string, std::string> env = {};
  host address = {};
  purpose is = purpose::application;

  /// Whether the program is started only on demand, and never restarted.
  [[nodiscard]] bool runs_once() const { return is == purpose::workload || is == purpose::tool; }
};

struct sending {
  enum class way : std::uint8_t { to, run, sql, publish };

  way by = way::to;
  /// Depending on `by`: the program, the command, the SQL statement, or the routing key or topic.
  located target;
  std::string method = "POST";
  std::string path = "/";
  std::string exchange;
  std::map<std::string, std::string> headers;
  /// The body, command or SQL statement for each `request_kind`; nullopt for a kind that the file does not define.
  std::array<std::optional<std::string>, 3> texts;
};

/// A table or a query, and the position of its database in `drill_file::databases`.
struct in_database : located {
  std::size_t database = 0;
};

struct observing {
  in_database committed;
  /// The tables that record effects. Each table counts as one consumer group.
  std::vector<in_database> applied;
  /// The queue or topic that the lab consumes itself, if the file gives no `applied` tables.
  located queue;
  std::vector<in_database> pending;
  std::vector<in_database> parked;
  /// The tables for the claim `same-outcome`, and the columns that it must not compare, each as "TABLE.COLUMN".
  std::vector<in_database> state;
  std::vector<in_database> except;
  /// The limit for the claim `recovers-in-time`.
  std::optional<sim::duration> within;

  /// Whether the drill follows each request by its token. If not, only the state at the end of a run is judged.
  [[nodiscard]] bool follows_tokens() const { return !applied.empty() || queue; }

  /// The tables in which the drill looks for tokens: the `applied` tables first, and then the `committed` table.
  [[nodiscard]] std::vector<in_database> tables() const {
    std::vector<in_database> all = applied;
    if (committed) {
      all.push_back(committed);
    }
    return all;
  }
};

/// A claim of the user's own, about the state in which a run ends.
struct invariant {
  /// `same`: all queries give equal rows. `none`: no query gives a row. `run`: the command exits with code 0.
  enum class test : std::uint8_t { same, none, run };

  std::string name;
  test by;
  std::vector<in_database> queries = {};
  located command = {};
};

struct server_choice {
  const protocol* kind;
  server_settings settings;
  host address = {};
};

struct declared_database {
  std::string name;
  /// The position of its server in `drill_file::servers`.
  std::size_t server;
};

struct drill_file {
  std::string name;
  std::string title;
  /// The folder in which the file's commands run.
  std::filesystem::path folder;
  located build;
  located setup;
  sim::duration setup_timeout = std::chrono::minutes(10);
  /// The tables of [programs], and those of [servers] that have `run`.
  std::vector<program> programs;
  sending send;
  observing observe;
  std::vector<invariant> invariants;
  /// The servers whose protocols the lab knows.
  std::vector<server_choice> servers;
  std::vector<declared_database> databases;
  bool has_servers_table = false;
  sim::fault_bounds bounds;
  bool gives_longest = false;
  /// The programs at whose calls the sweep injects no fault.
  std::set<std::string> spared;
  sim::plan script;
  /// `drill_claims`, followed by a claim for each invariant.
  std::vector<sim::claim> claims;
  /// What [expect] says about each claim.
  std::vector<scenarios::expectation> stated;
  std::vector<scenarios::acceptance> accepted;
  /// The [recorded] table, which only a saved finding has.
  std::optional<scenarios::recording> recorded;
  /// The parsed file, with the --set overrides applied.
  std::shared_ptr<toml::table> document;

  /// The protocol of the server in that role, or null if the programs have no such server.
  [[nodiscard]] const protocol* server_for(server_role role) const {
    const auto found = std::ranges::find(servers, role, [](const server_choice& each) { return each.kind->role; });
    return found != servers.end() ? found->kind : nullptr;
  }

  /// The servers and programs that have fixed addresses. If there are any, each program runs in a private network.
  [[nodiscard]] std::vector<const host*> hosts() const;
};

/// The messages of a plan's requests of one kind.
message_set messages_of(const sim::plan& planned, request_kind kind);

/// The program names that the lab gives to the `send.run` command and the `setup` command.
inline constexpr const char* sender_name = "sender";
inline constexpr const char* setup_name = "setup";

/// The start of a value that `drill --init` could not know. A file that still has one is refused.
inline constexpr std::string_view blank_mark = "FILL IN";

/// Reads a drill file, and applies the --set overrides. Throws `input_error`.
drill_file read_drill_file(const std::string& path, const std::vector<std::string>& overrides);

}  // namespace outboxlab::drill
