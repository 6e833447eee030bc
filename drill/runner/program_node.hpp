#pragma once

#include "drill/config/nodes.hpp"
#include "drill/runner/program_life.hpp"

namespace outboxlab::drill {

/// The current state of one copy of a program.
struct node_status {
  traffic_notes traffic;
  std::string port;
  bool running = false;
  /// How often the program has exited by itself, and its last exit code.
  int exits = 0;
  int exit_code = 0;
};

/// One copy of a program, with its own proxies. Like a supervisor, the node restarts the program when it ends.
class program_node {
 public:
  /// Makes the proxy hooks for one server, given the server's index among the endpoints.
  using hook_maker = std::function<proxy_hooks(std::size_t)>;

  /// Opens a proxy to each address of each endpoint. The node sets `make_codec` in the hooks itself.
  program_node(asio::io_context& io, const node_table::program_copy& role, std::filesystem::path folder,
               const std::vector<endpoint>& endpoints, token_book& tokens, const hook_maker& hooks_for);

  void start(const std::string& command);
  /// Notices exits, and restarts the program when due. Call it every few milliseconds. Returns true after a restart.
  bool supervise();

  /// Kills all processes of the program. Returns false if none was running.
  bool kill();
  /// Sends SIGTERM, and SIGKILL if the program still runs after `grace`. Returns false if SIGTERM could not be sent.
  bool terminate(loopback_connection active, sim::duration grace);
  /// The program's current processes; null while the program is down.
  [[nodiscard]] const std::shared_ptr<program_life>& life() const { return life_; }
  /// What the program has printed, across all its restarts.
  [[nodiscard]] const capped_output& output() const { return *output_; }

  /// The program's proxies to one server: one for each of the server's addresses.
  [[nodiscard]] const std::vector<std::unique_ptr<proxy>>& proxies_to(std::size_t server) const {
    return proxies_[server];
  }
  /// Whether the program has been sent SIGTERM and has not yet ended.
  [[nodiscard]] bool is_leaving() const { return grace_ends_.has_value(); }
  [[nodiscard]] bool has_untied_message() const { return tracker_.has_untied_message(); }
  [[nodiscard]] const node_status& status() const { return status_; }

 private:
  /// The program's exit code; nullopt while it runs.
  std::optional<int> exit_code();
  [[nodiscard]] bool has_open_connection() const;
  void note_end(sim::duration restart_after);

  const node_table::program_copy& role_;
  std::filesystem::path folder_;
  std::shared_ptr<capped_output> output_ = std::make_shared<capped_output>();
  node_status status_;
  tracker tracker_;
  /// The attachments and the proxies are indexed by server.
  std::vector<attachment> attachments_;
  std::vector<std::vector<std::unique_ptr<proxy>>> proxies_;
  environment variables_;
  std::shared_ptr<program_life> life_;
  /// Whether the start command has exited, and left the program running in the background.
  bool is_in_background_ = false;
  std::optional<clock::time_point> restart_at_;
  std::optional<clock::time_point> grace_ends_;
};

}  // namespace outboxlab::drill
