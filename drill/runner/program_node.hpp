#pragma once

#include "drill/config/nodes.hpp"
#include "drill/runner/venue.hpp"
#include "drill/runner/program_life.hpp"
#include "drill/protocols/kafka/codec.hpp"

namespace outboxlab::live::drill {

using clock = std::chrono::steady_clock;

/// A program's servers.
enum class server_kind : std::uint8_t { database, broker, external };

/// How a program stands.
struct node_status {
  wire::traffic_notes traffic;
  std::string port;
  bool running = false;
  /// How often it has ended by itself, and with what code the last time.
  int exits = 0;
  int exit_code = 0;
};

/// One copy of a program, behind proxies of its own. It is restarted when it ends, as a supervisor would.
class program_node {
 public:
  using hook_maker = std::function<wire::proxy_hooks(server_kind)>;

  /// The node adds the taps to the hooks.
  program_node(wire::asio::io_context& io, const cast::member& role, const venue& where, wire::token_book& tokens,
               const hook_maker& hooks_for);

  void start(const std::string& command);
  /// Call it every few milliseconds. True if it has restarted the program.
  bool supervise();

  /// Kills all its processes. False if none was running.
  bool kill();
  /// Sends SIGTERM, and SIGKILL if it has not ended after the grace. False if it could not be sent.
  bool terminate(loopback_connection active, sim::duration grace);
  /// Null while the program is down.
  [[nodiscard]] const std::shared_ptr<program_life>& life() const { return life_; }
  /// What it has printed, in all its lives.
  [[nodiscard]] const capped_output& output() const { return *output_; }

  /// Kafka has one for each broker.
  [[nodiscard]] const std::vector<std::unique_ptr<wire::proxy>>& proxies_to(server_kind server) const {
    return proxies_.at(sim::number(server));
  }
  /// Whether it is on its way out, after SIGTERM.
  [[nodiscard]] bool is_leaving() const { return grace_ends_.has_value(); }
  [[nodiscard]] bool has_untied_message() const { return recogniser_.has_untied_message(); }
  [[nodiscard]] const node_status& status() const { return status_; }

 private:
  /// Nothing while the program runs.
  std::optional<int> exit_code();
  [[nodiscard]] bool has_open_connection() const;
  void note_end(sim::duration restart_after);

  const cast::member& role_;
  std::filesystem::path folder_;
  std::shared_ptr<capped_output> output_ = std::make_shared<capped_output>();
  node_status status_;
  wire::recogniser recogniser_;
  wire::kafka_memory kafka_;
  std::array<std::vector<std::unique_ptr<wire::proxy>>, 3> proxies_;
  environment variables_;
  std::shared_ptr<program_life> life_;
  /// Whether the command has ended, and left the program running.
  bool is_in_background_ = false;
  std::optional<clock::time_point> restart_at_;
  std::optional<clock::time_point> grace_ends_;
};

}  // namespace outboxlab::live::drill
