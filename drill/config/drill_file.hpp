#pragma once

#include <filesystem>

#include "drill/protocols/protocol.hpp"
#include "scenarios/file/scenario.hpp"

namespace outboxlab::drill {

/// The values of `sim::request::kind`.
enum class request_kind : std::uint8_t { commit, rollback, poison };
inline const files::words request_kinds{"commit", "rollback", "poison"};

/// A plan's requests go in waves. A request's `at` is the number of earlier waves, times this.
inline constexpr sim::duration one_wave = std::chrono::seconds(1);
inline constexpr std::size_t most_requests = 16;

/// The wire shows no alert to a person, no outcome of a system, and not which publishes the broker has kept.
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
  /// The program, the command, the statement, or the routing key or topic.
  located target;
  std::string path = "/";
  std::string exchange;
  std::map<std::string, std::string> headers;
  /// For each kind of request: a body, or else a command or a statement. None for a kind that the file does not have.
  std::array<std::optional<std::string>, 3> texts;
};

struct observing {
  located committed;
  /// A group for each.
  std::vector<located> applied;
  /// In place of those, a queue or a topic: the lab is the consumer.
  located queue;
  located pending;
  located parked;

  /// Those of `applied`, and then that of `committed`.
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
  /// Where commands run.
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
  /// For each of `drill_claims`, as [expect] has it.
  std::vector<scenarios::expectation> stated;
  /// Set in a saved finding.
  std::optional<scenarios::recording> recorded;
  /// With the overrides applied.
  std::shared_ptr<toml::table> document;

  /// Null if the programs have no server in that role.
  [[nodiscard]] const protocol* server_for(server_role role) const {
    const auto found = std::ranges::find(servers, role, [](const server_choice& each) { return each.kind->role; });
    return found != servers.end() ? found->kind : nullptr;
  }
};

/// The messages of a plan's requests of one kind.
message_set messages_of(const sim::plan& planned, request_kind kind);

/// The name of the program that `send.run` stands for, and of the one that runs `setup`.
inline constexpr const char* sender_name = "sender";
inline constexpr const char* setup_name = "setup";

/// Throws `input_error`.
drill_file read_drill_file(const std::string& path, const std::vector<std::string>& overrides);

}  // namespace outboxlab::drill
