#pragma once

#include "drill/programs/program_life.hpp"
#include "drill/programs/program_links.hpp"

namespace outboxlab::drill {

/// The current state of one copy of a program.
struct node_status {
  traffic_notes traffic;
  /// The port in the program's variable PORT.
  std::string port;
  bool running = false;
  /// Whether the program has opened its port since it last started. It is checked only if something calls that port.
  bool listens = false;
  /// How often the program has exited by itself, and its last exit code.
  int exits = 0;
  int exit_code = 0;
  /// Whether a restart has taken much longer than it needs, because the machine was busy.
  bool has_starved_in_restart = false;
};

/// Where and how one copy of a program runs.
struct node_place {
  const drill_file& file;
  worker_clock& time;
  /// Null if the program uses the machine's network.
  std::shared_ptr<private_network> network;
  /// The folder for the variable DRILL_DATA_DIR; empty for a command that runs only once.
  std::filesystem::path data_folder;
  /// The signal that stops the program when the run ends.
  int stop_signal;
  /// Whether a port on the machine's loopback belongs to the run. Any thread may call it.
  std::function<bool(std::uint16_t)> is_own_port;
};

/// One copy of a program, with its own proxies. Like a supervisor, the node restarts the program when it ends.
class program_node {
 public:
  program_node(const program& runs, node_place place, std::unique_ptr<tracker> messages);

  /// Opens the proxies, unless they are open. Returns their ports.
  std::vector<std::uint16_t> connect(const program_links::setting& links);
  /// Starts the program. The proxies must be open.
  void start(const std::string& command);
  /// Notices exits and an open port, and restarts the program when due. Call it often. Returns true after a restart.
  bool supervise();

  /// Kills all processes of the program. Returns false if none was running.
  bool kill();
  /// Sends SIGTERM, and SIGKILL if the program still runs after `grace`. Returns false if SIGTERM could not be sent.
  bool terminate(client_socket active, sim::duration grace);
  /// The program's current processes; null while the program is down.
  [[nodiscard]] const std::shared_ptr<program_life>& life() const { return life_; }
  /// What the program has printed, across all its restarts.
  [[nodiscard]] const capped_output& output() const { return *output_; }

  [[nodiscard]] std::vector<proxy*> proxies_for(const route& way) const {
    return links_ ? links_->proxies_for(way) : std::vector<proxy*>();
  }
  [[nodiscard]] client_socket socket_of(servers::loopback_connection connection) const;
  /// Where a proxy must connect in order to reach the program's port.
  [[nodiscard]] destination entrance() const;
  /// Runs some work in the program's network, and waits for it.
  void in_own_network(const std::function<void()>& work) const;

  /// Whether the program has been sent SIGTERM and has not yet ended.
  [[nodiscard]] bool is_leaving() const { return grace_ends_.has_value(); }
  [[nodiscard]] tracker& messages() const { return *tracker_; }
  [[nodiscard]] const node_status& status() const { return status_; }

 private:
  [[nodiscard]] environment variables() const;
  /// The program's exit code; nullopt while it runs.
  std::optional<int> exit_code();
  [[nodiscard]] bool has_open_connection() const;
  [[nodiscard]] sim::duration pause_after_exit() const;
  void note_end(sim::duration restart_after);

  const program& runs_;
  node_place place_;
  std::shared_ptr<capped_output> output_ = std::make_shared<capped_output>();
  node_status status_;
  std::unique_ptr<tracker> tracker_;
  std::optional<program_links> links_;
  std::shared_ptr<program_life> life_;
  /// Whether the start command has exited, and left the program running in the background.
  bool is_in_background_ = false;
  /// Whether the program has been started again, and has not yet used a server or opened its port.
  bool is_restarting_ = false;
  std::optional<moment> restart_at_;
  std::optional<moment> grace_ends_;
};

/// Whether other programs or the lab call this program, so that it must listen on its port.
bool takes_requests(const program& runs, const drill_file& file);

}  // namespace outboxlab::drill
