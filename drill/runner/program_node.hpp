#pragma once

#include "drill/config/nodes.hpp"
#include "drill/runner/program_life.hpp"

namespace outboxlab::drill {

/// How a program stands.
struct node_status {
  traffic_notes traffic;
  std::string port;
  bool running = false;
  /// How often it has ended by itself, and with what code the last time.
  int exits = 0;
  int exit_code = 0;
};

/// One copy of a program, behind proxies of its own. It is restarted when it ends, as a supervisor would.
class program_node {
 public:
  /// Gets the position of a server among the endpoints.
  using hook_maker = std::function<proxy_hooks(std::size_t)>;

  /// The node adds the codecs to the hooks.
  program_node(asio::io_context& io, const node_table::program_copy& role, std::filesystem::path folder,
               const std::vector<endpoint>& endpoints, token_book& tokens, const hook_maker& hooks_for);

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

  /// One for each address of the server.
  [[nodiscard]] const std::vector<std::unique_ptr<proxy>>& proxies_to(std::size_t server) const {
    return proxies_[server];
  }
  /// Whether it is on its way out, after SIGTERM.
  [[nodiscard]] bool is_leaving() const { return grace_ends_.has_value(); }
  [[nodiscard]] bool has_untied_message() const { return tracker_.has_untied_message(); }
  [[nodiscard]] const node_status& status() const { return status_; }

 private:
  /// Nothing while the program runs.
  std::optional<int> exit_code();
  [[nodiscard]] bool has_open_connection() const;
  void note_end(sim::duration restart_after);

  const node_table::program_copy& role_;
  std::filesystem::path folder_;
  std::shared_ptr<capped_output> output_ = std::make_shared<capped_output>();
  node_status status_;
  tracker tracker_;
  /// Both have an element for each server.
  std::vector<attachment> attachments_;
  std::vector<std::vector<std::unique_ptr<proxy>>> proxies_;
  environment variables_;
  std::shared_ptr<program_life> life_;
  /// Whether the command has ended, and left the program running.
  bool is_in_background_ = false;
  std::optional<clock::time_point> restart_at_;
  std::optional<clock::time_point> grace_ends_;
};

}  // namespace outboxlab::drill
