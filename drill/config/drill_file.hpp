#pragma once

#include <filesystem>

#include "files/input/entry.hpp"
#include "scenarios/file/scenario.hpp"

namespace outboxlab::live::drill {

/// The values of `sim::request::kind`.
enum class request_kind : std::uint8_t { commit, rollback, poison };
inline const files::words request_kinds{"commit", "rollback", "poison"};

/// A plan's requests go in waves. A request's `at` is the number of earlier waves, times this.
inline constexpr sim::duration one_wave = std::chrono::seconds(1);
inline constexpr std::size_t most_requests = 16;

/// The wire shows no alert to a person, no outcome of a system, and not which publishes the broker has kept.
inline const files::words claims_beyond_a_drill{"dead-letters-seen", "consistent", "publish-once"};

/// A value of the file, and the place to blame if it turns out to be wrong.
struct located {
  std::string text;
  std::string where;

  explicit operator bool() const { return !text.empty(); }
};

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
  bool has_external = false;
  /// Set if the broker is Kafka, and not RabbitMQ: the topics to make, with how many partitions.
  std::optional<std::map<std::string, int>> kafka;
  sim::fault_bounds bounds;
  sim::plan script;
  /// For each of `drill_claims`, as [expect] has it.
  std::vector<scenarios::expectation> stated;
  /// Set in a saved finding.
  std::optional<scenarios::recording> recorded;
  /// With the overrides applied.
  std::shared_ptr<toml::table> document;
};

/// The name of the program that `send.run` stands for, and of the one that runs `setup`.
inline constexpr const char* sender_name = "sender";
inline constexpr const char* setup_name = "setup";

/// Throws `input_error`.
drill_file read_drill_file(const std::string& path, const std::vector<std::string>& overrides);

/// A drill file that runs just this plan, which breaks the claim, to be saved in `folder`.
std::string finding_text(const drill_file& from, const sim::plan& planned, const std::string& story,
                         const std::filesystem::path& folder, std::size_t claim);

}  // namespace outboxlab::live::drill
