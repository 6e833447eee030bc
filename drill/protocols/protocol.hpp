#pragma once

#include "drill/protocols/compose_server.hpp"
#include "drill/protocols/parts.hpp"
#include "files/input/entry.hpp"
#include "servers/process/progress.hpp"

namespace outboxlab::drill {

using servers::progress;

/// A server that lasts for the whole drill: either the user's own or a throwaway one. Part 0 of the server is for
/// `setup`, and each worker gets a copy of that part. If `server_settings::is_per_worker` is set, each part is a whole
/// throwaway server.
class server {
 public:
  virtual ~server() = default;

  /// The names of the server's databases.
  [[nodiscard]] virtual std::vector<std::string> databases() const { return {}; }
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
  /// The server's name in [servers], which is also its host name. Without [servers], it is the name of the server's
  /// role.
  std::string name = {};
  /// Whether the server is in [servers]. Its programs then have their own users, passwords and database names.
  bool is_declared = false;
  /// The values that the file gives for `protocol::keys`.
  std::map<std::string_view, files::entry> given = {};
  /// The folder that the file's paths start from.
  std::filesystem::path folder = {};
  /// The queues and the database tables that [send] and [observe] name.
  std::vector<located> queues = {};
  std::vector<located> observed_tables = {};
  sim::duration longest_fault{};
  /// The address given with the protocol's command-line flag; empty for a throwaway server.
  std::string address = {};
  /// A name that no other drill has.
  std::string unique_name = {};
  /// Whether each worker needs a server of its own, because the server has fixed names, a virtual clock or restarts.
  bool is_per_worker = false;
  /// The clock of each worker.
  std::vector<worker_clock*> clocks = {};

  /// The value of one of `protocol::keys`, or null if the file does not give it.
  [[nodiscard]] const files::entry* operator[](std::string_view key) const {
    const auto found = given.find(key);
    return found != given.end() ? &found->second : nullptr;
  }
  [[nodiscard]] std::string text_of(std::string_view key, const std::string& usual) const {
    return (*this)[key] != nullptr ? (*this)[key]->text() : usual;
  }
  /// What the server of one worker must join. Worker numbers start at 1.
  [[nodiscard]] servers::confinements confinements_for(std::size_t worker, bool is_punctual = false) const {
    return clocks.at(worker - 1)->confinements_for({.name = name, .is_punctual = is_punctual});
  }

  [[nodiscard]] std::string name_of_part(std::size_t number) const {
    return unique_name + "_" + std::to_string(number);
  }
};

/// Makes `count` throwaway servers at the same time. `make` gets each one's number, which starts at 1, and a way to
/// report progress.
template <class Make>
auto start_together(std::size_t count, const progress& report, Make make) {
  std::vector<std::invoke_result_t<Make, std::size_t, const progress&>> made;
  std::vector<std::future<typename decltype(made)::value_type>> others;
  while (others.size() + 1 < count) {
    others.push_back(std::async(std::launch::async, make, others.size() + 2, [](const std::string& /*doing*/) {}));
  }
  made.push_back(make(1, report));
  std::ranges::transform(others, std::back_inserter(made), [](auto& each) { return each.get(); });
  return made;
}

template <class Server>
std::unique_ptr<server> make(const server_settings& settings) {
  return std::make_unique<Server>(settings);
}

/// Describes one kind of server to the rest of the drill. Each subfolder defines one protocol; registry.cpp lists them.
struct protocol {
  /// The server product's name, as printed in error messages.
  std::string_view title;
  server_role role;
  /// The server's `kind` in [servers]; empty if it cannot be declared there.
  std::string_view kind = {};
  std::uint16_t usual_port = 0;
  /// The keys that the server's table may have, apart from those that every server has.
  files::words keys = {};
  /// In a file without [servers]: whether this server is the default for its role, or else the table that selects it.
  bool is_default = false;
  std::string_view table = {};
  /// For `drill --init`: the names of the server's container images, and a function that turns such a container's
  /// variables into keys for [servers], such as `user`.
  files::words images = {};
  toml::table (*keys_for)(const compose_server&) = nullptr;
  /// The command-line flag that gives the address of the user's own server.
  std::string_view flag = {};
  /// For advice to the user: the variables that hold the server's address, and how a client turns TLS off.
  std::string_view variables = {};
  std::string_view without_tls = {};
  /// The fixes that a diagnosis gives. They say how a client waits until this server has a message, how it gets one
  /// again after an error or after its own restart, and how the server is made to keep messages over a restart.
  struct {
    std::string_view confirm = "wait for the reply, and look at its error";
    std::string_view retry = "acknowledge a message only when its work is done, and handle it again until then";
    std::string_view resume = "after a restart, begin at the first message whose work is not done";
    std::string_view persist = "have the broker store a message on disk before it confirms";
  } how_to = {};

  /// For a broker: the key of [observe] that names a queue.
  std::string_view queue_key = {};
  /// The calls that publish and deliver a message. A call's name may have more words after these, such as its queue.
  files::words publish_calls = {};
  files::words delivery_calls = {};
  /// For a database: converts a statement, as typed in [[inject]], to the name that the codec uses for it.
  std::string (*normalise_call)(const std::string&) = nullptr;

  /// Whether workers can share one server. If not, the drill has fewer workers by default.
  bool can_be_shared = true;

  /// Makes the `server` object, without starting or connecting to anything. Throws `input_error` for wrong settings.
  std::unique_ptr<server> (*make_server)(const server_settings&);
};

}  // namespace outboxlab::drill
