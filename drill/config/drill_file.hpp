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

struct program {
  std::string name;
  located run;
  std::size_t count = 1;
  std::map<std::string, std::string> env = {};
};

struct sending {
  enum class way : std::uint8_t { to, run, sql, publish };

  way by = way::to;
  /// Depending on `by`: the program, the command, the SQL statement, or the routing key or topic.
  located target;
  std::string path = "/";
  std::string exchange;
  std::map<std::string, std::string> headers;
  /// The body, command or SQL statement for each `request_kind`; nullopt for a kind that the file does not define.
  std::array<std::optional<std::string>, 3> texts;
};

struct observing {
  located committed;
  /// The tables that record effects. Each table counts as one consumer group.
  std::vector<located> applied;
  /// The queue or topic that the lab consumes itself, if the file gives no `applied` tables.
  located queue;
  located pending;
  located parked;

  /// All observed tables: the `applied` tables first, and then the `committed` table.
  [[nodiscard]] std::vector<located> tables() const {
    std::vector<located> all = applied;
    if (committed) {
      all.push_back(committed);
    }
    return all;
  }
};

struct server_choice {
  const protocol* kind;
  server_settings settings;
};

struct drill_file {
  std::string name;
  std::string title;
  /// The folder in which the file's commands run.
  std::filesystem::path folder;
  located setup;
  sim::duration setup_timeout = std::chrono::minutes(10);
  std::vector<program> programs;
  sending send;
  observing observe;
  /// The servers that the programs use, in the order of their roles.
  std::vector<server_choice> servers;
  sim::fault_bounds bounds;
  sim::plan script;
  /// What [expect] says about each of `drill_claims`.
  std::vector<scenarios::expectation> stated;
  /// The [recorded] table, which only a saved finding has.
  std::optional<scenarios::recording> recorded;
  /// The parsed file, with the --set overrides applied.
  std::shared_ptr<toml::table> document;

  /// The protocol of the server in that role, or null if the programs have no such server.
  [[nodiscard]] const protocol* server_for(server_role role) const {
    const auto found = std::ranges::find(servers, role, [](const server_choice& each) { return each.kind->role; });
    return found != servers.end() ? found->kind : nullptr;
  }
};

/// The messages of a plan's requests of one kind.
message_set messages_of(const sim::plan& planned, request_kind kind);

/// The program names that the lab gives to the `send.run` command and the `setup` command.
inline constexpr const char* sender_name = "sender";
inline constexpr const char* setup_name = "setup";

/// Reads a drill file, and applies the --set overrides. Throws `input_error`.
drill_file read_drill_file(const std::string& path, const std::vector<std::string>& overrides);

}  // namespace outboxlab::drill
