#pragma once

#include "drill/protocols/parts.hpp"
#include "files/input/entry.hpp"
#include "servers/process/progress.hpp"

namespace outboxlab::drill {

using servers::progress;

/// A server that lasts for the whole drill: either the user's own or a throwaway one. Part 0 of the server is for
/// `setup`, and each worker gets a copy of that part.
class server {
 public:
  virtual ~server() = default;

  /// Checks that the server can be used, without changing it. Returns how many of the workers it has room for. Throws
  /// `input_error`.
  virtual std::size_t check(std::size_t workers) { return workers; }
  /// Starts the server if it is a throwaway one, and makes the part for `setup`.
  virtual void start(std::size_t /*workers*/, const progress& /*report*/) {}
  /// Returns how `setup` reaches the server, or nullopt if `setup` does not use it.
  virtual std::optional<endpoint> endpoint_for_setup() { return std::nullopt; }
  /// Makes a worker's part. Call it after `setup` has ended. Worker numbers start at 1.
  virtual std::unique_ptr<server_part> make_part(std::size_t number) = 0;
  /// Removes all parts from a user's server. It runs in another process, which is forked before `start`.
  virtual void remove_parts() const {}
  /// The password that programs are given, which must not appear in any output.
  [[nodiscard]] virtual std::string password() const { return ""; }
};

/// What the drill file and the command line say about one server.
struct server_settings {
  /// The protocol's own TOML table in the drill file, if it has one.
  std::optional<files::entry> table = {};
  /// The queues and the database tables that [send] and [observe] name.
  std::vector<located> queues = {};
  std::vector<located> observed_tables = {};
  sim::duration longest_fault{};
  /// The address given with the protocol's command-line flag; empty for a throwaway server.
  std::string address = {};
  /// A name that no other drill has.
  std::string unique_name = {};

  [[nodiscard]] std::string name_of_part(std::size_t number) const {
    return unique_name + "_" + std::to_string(number);
  }
};

template <class Server>
std::unique_ptr<server> make(const server_settings& settings) {
  return std::make_unique<Server>(settings);
}

/// Describes one kind of server to the rest of the drill. Each subfolder defines one protocol; registry.cpp lists them.
struct protocol {
  /// The server product's name, as printed in error messages.
  std::string_view title;
  server_role role;
  /// The TOML table that selects this server in a drill file. If empty, this server is the default for its role.
  std::string_view table = {};
  /// The command-line flag that gives the address of the user's own server.
  std::string_view flag = {};
  /// For advice to the user: the variables that hold the server's address, and how a client turns TLS off.
  std::string_view variables = {};
  std::string_view without_tls = {};

  /// For a broker: the key of [observe] that names a queue, and the calls that publish and deliver a message.
  std::string_view queue_key = {};
  std::string_view publish_call = {};
  std::string_view delivery_call = {};
  /// Converts a call's name, as typed in [[inject]], to the name that the codec uses for that call.
  std::string (*normalise_call)(const std::string&) = nullptr;

  /// Limits on the default number of workers. Runs mostly wait, so there are more workers than cores. A protocol lowers
  /// these limits if each worker needs a costly server.
  unsigned workers_per_core = 6;
  unsigned most_workers = 16;

  /// Makes the `server` object, without starting or connecting to anything. Throws `input_error` for wrong settings.
  std::unique_ptr<server> (*make_server)(const server_settings&);
};

}  // namespace outboxlab::drill
