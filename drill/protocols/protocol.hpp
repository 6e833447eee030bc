#pragma once

#include "drill/protocols/parts.hpp"
#include "files/input/entry.hpp"
#include "servers/process/progress.hpp"

namespace outboxlab::drill {

using servers::progress;

/// A server, from the start of a drill to its end. It is the user's own, or else a throwaway one. It has a part for
/// `setup`, with the number 0, and a copy of that for each worker.
class server {
 public:
  virtual ~server() = default;

  /// Checks that the server can be used, and makes nothing. Returns how many of the workers it has room for. Throws
  /// `input_error`.
  virtual std::size_t check(std::size_t workers) { return workers; }
  /// Starts the server if it is a throwaway one, and makes the part for `setup`.
  virtual void start(std::size_t /*workers*/, const progress& /*report*/) {}
  /// Nothing if `setup` is not to use this server.
  virtual std::optional<endpoint> endpoint_for_setup() { return std::nullopt; }
  /// Makes a worker's part, once `setup` has ended. The numbers start at 1.
  virtual std::unique_ptr<server_part> make_part(std::size_t number) = 0;
  /// Removes all parts from a user's server. It runs in another process, which is forked before `start`.
  virtual void remove_parts() const {}
  /// The password that programs are given, which must not appear in any output.
  [[nodiscard]] virtual std::string password() const { return ""; }
};

/// What the drill file and the command line say about one server.
struct server_settings {
  /// The protocol's own table in the file, if it has one.
  std::optional<files::entry> table = {};
  /// The queues and the database tables that [send] and [observe] name.
  std::vector<located> queues = {};
  std::vector<located> observed_tables = {};
  sim::duration longest_fault{};
  /// The value of the protocol's flag; empty for a throwaway server.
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

/// All that the rest of the drill knows about one kind of server. Each folder here defines one, and registry.cpp lists
/// it.
struct protocol {
  /// The product's name, for messages.
  std::string_view title;
  server_role role;
  /// The table by which a drill file asks for this server. If empty, the server is used unless the file asks for
  /// another one in its role.
  std::string_view table = {};
  /// The flag that names a server of the user's.
  std::string_view flag = {};
  /// For advice to the user: the variables that hold the server's address, and how a client turns TLS off.
  std::string_view variables = {};
  std::string_view without_tls = {};

  /// For a broker: the key of [observe] that names a queue, and the calls that publish and deliver a message.
  std::string_view queue_key = {};
  std::string_view publish_call = {};
  std::string_view delivery_call = {};
  /// Brings a call's name, as a user has typed it in [[inject]], into the form that the codec gives it.
  std::string (*normalise_call)(const std::string&) = nullptr;

  /// Runs mostly wait, so there are more workers than cores. A server that is costly for each worker lowers these.
  unsigned workers_per_core = 6;
  unsigned most_workers = 16;

  /// Starts nothing and connects to nothing. Throws `input_error` if the settings are wrong.
  std::unique_ptr<server> (*make_server)(const server_settings&);
};

}  // namespace outboxlab::drill
