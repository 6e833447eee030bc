#pragma once

#include "live/drill/file/cast.hpp"
#include "live/drill/lanes/venue.hpp"
#include "live/servers/child.hpp"
#include "live/wire/kafka_tap.hpp"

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
  program_node(wire::asio::io_context& io, const cast::member& role, const venue& where, std::filesystem::path log,
               wire::token_book& tokens, const hook_maker& hooks_for);

  void start(const std::string& command);
  /// Call it every few milliseconds. True if it has restarted the program.
  bool supervise();

  void kill();
  /// SIGTERM, and SIGKILL if it has not ended after the grace.
  void terminate(sim::duration grace);
  /// Returns the function that lets it go on.
  std::function<void()> freeze();

  /// Kafka has one for each broker.
  [[nodiscard]] const std::vector<std::unique_ptr<wire::proxy>>& proxies_to(server_kind server) const {
    return proxies_.at(sim::number(server));
  }
  /// Whether it is on its way out, after SIGTERM.
  [[nodiscard]] bool is_leaving() const { return grace_ends_.has_value(); }
  [[nodiscard]] const node_status& status() const { return status_; }

 private:
  void note_end(sim::duration restart_after);

  const cast::member& role_;
  std::filesystem::path folder_;
  std::filesystem::path log_;
  node_status status_;
  wire::recogniser recogniser_;
  wire::kafka_memory kafka_;
  std::array<std::vector<std::unique_ptr<wire::proxy>>, 3> proxies_;
  environment variables_;
  std::shared_ptr<child> process_;
  std::optional<clock::time_point> restart_at_;
  std::optional<clock::time_point> grace_ends_;
};

}  // namespace outboxlab::live::drill
