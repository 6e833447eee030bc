#include "servers/redis/server.hpp"

#include "files/input/input_error.hpp"
#include "servers/process/local_socket.hpp"

namespace outboxlab::servers::redis {

std::filesystem::path private_server::program() {
  std::filesystem::path found = on_path("redis-server").empty() ? on_path("valkey-server") : on_path("redis-server");
  if (found.empty()) {
    throw files::input_error("Redis", "no `redis-server` is on the PATH; run: sudo apt-get install redis-server");
  }
  return found;
}

void private_server::start(const private_server* stopped) {
  process_.reset();
  if (stopped != nullptr) {
    folder_.copy_from(stopped->folder_, "data");
  } else {
    folder_.make_folder("data");
  }
  std::vector<std::string> words{program(), "--port", "0", "--unixsocket", socket(), "--dir", folder_.path() / "data"};
  words.insert(words.end(), {"--requirepass", password_});
  words.insert(words.end(), options_.begin(), options_.end());
  process_.emplace(folder_, words, environment(), SIGKILL, confined_by_);
  process_->wait_until([this] { return is_up(); });
}

void private_server::stop() {
  run({"SHUTDOWN", "SAVE"});
  process_->finish([] {});
  process_.reset();
}

bool private_server::is_up() const try {
  return run({"DBSIZE"}).type == ':';
} catch (const std::runtime_error& /*not_listening_or_still_loading*/) {
  return false;
}

value private_server::run(const std::vector<std::string>& command, const std::string& database) const {
  const local_socket connection(socket());
  connection.send((password_.empty() ? encoded({"PING"}) : encoded({"AUTH", password_})) +
                  encoded({"SELECT", database}) + encoded(command));
  // Read the three replies as one list. SHUTDOWN has no reply.
  std::string replies = "*3\r\n";
  while (parse(replies) == 0) {
    const std::string more = connection.receive();
    replies += more.empty() ? "_\r\n" : more;
  }
  value all;
  parse(replies, &all);
  if (all.at(2).is_error()) {
    throw std::runtime_error("Redis has refused the lab's " + command.front() + ": " + all.at(2).text);
  }
  return all.at(2);
}

}  // namespace outboxlab::servers::redis
