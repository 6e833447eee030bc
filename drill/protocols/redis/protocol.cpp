#include "drill/protocols/protocol.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <nlohmann/json.hpp>

#include "drill/protocols/redis/codec.hpp"
#include "drill/protocols/redis/commands.hpp"
#include "drill/protocols/server_options.hpp"
#include "servers/process/addresses.hpp"
#include "servers/redis/server.hpp"

namespace outboxlab::drill::redis {
namespace {

using servers::redis::private_server;

const files::words reserved_options{"port",    "bind",    "unixsocket",  "dir",     "daemonize",
                                    "logfile", "pidfile", "requirepass", "tls-port"};

endpoint endpoint_of(const private_server& server, const std::string& password, reader_book& readers) {
  const auto attach = [password, &readers](const program_link& link) {
    const std::string url =
        fmt::format("redis://{}{}:{}", password.empty() ? "" : ":" + servers::percent_encoded(password) + "@",
                    link.host, link.port);
    const auto memory = std::make_shared<redis_memory>(redis_memory{readers, link.host, link.is_application});
    return attachment{
        url, {{"REDIS_URL", url}}, [link, memory] { return make_codec(link.messages, link.notes, *memory); }};
  };
  return {server_role::broker, {asio::local::stream_protocol::endpoint(server.socket())}, attach};
}

/// One worker's own server. A reset starts it anew, on a copy of the files that `setup` left. The queues that the lab
/// itself publishes to and consumes from are streams.
class own_server final : public broker_part {
 public:
  own_server(const private_server& model, std::vector<std::string> options, const std::string& password,
             servers::confinements confined_by, reader_book& readers)
      : model_(model),
        server_(std::move(options), password, std::move(confined_by)),
        password_(password),
        readers_(readers) {}

  void reset() override {
    server_.start(&model_);
    drained_to_.clear();
  }

  endpoint open_endpoint() override { return endpoint_of(server_, password_, readers_); }
  [[nodiscard]] bool can_restart() const override { return true; }
  void restart() override { server_.crash_and_restart(); }
  bool is_back() override { return server_.is_up(); }

  void ensure(const std::string& /*queue*/) override {}

  // A JSON object gives the entry's fields. Any other text is the field "body".
  void publish(const outgoing_message& message) override {
    std::vector<std::string> words{"XADD", message.queue, "*"};
    const auto body = nlohmann::ordered_json::parse(message.body, nullptr, false);
    const nlohmann::ordered_json fields = body.is_object() ? body : nlohmann::ordered_json{{"body", message.body}};
    for (const auto& each : fields.items()) {
      words.insert(words.end(),
                   {each.key(), each.value().is_string() ? each.value().get<std::string>() : each.value().dump()});
    }
    server_.run(words);
  }

  std::vector<std::string> drain(const std::string& queue) override {
    std::string& last = drained_to_.try_emplace(queue, "0-0").first->second;
    std::vector<std::string> messages;
    for (const value& entry : server_.run({"XRANGE", queue, "(" + last, "+"}).items) {
      last = entry.at(0).text;
      messages.push_back(fmt::format("{}", fmt::join(strings_in(entry), " ")));
    }
    return messages;
  }

  std::vector<std::string> unread_queues() override {
    const known_readers known = readers_.look();
    const value found = server_.run({"SCAN", "0", "COUNT", "1000000", "TYPE", "stream"});
    std::vector<std::string> unread;
    for (const value& each : found.at(1).items) {
      unread.insert(unread.end(), known.streams.contains({"0", each.text}) ? 0 : 1, each.text);
    }
    return unread;
  }

  std::optional<backlog> work_left() override {
    const known_readers known = readers_.look();
    for (const auto& [database, name] : known.lists) {
      if (server_.run({"TYPE", name}, database).text == "list") {
        return backlog{"the list " + name + " is not empty"};
      }
    }
    for (const auto& [stream, group] : known.groups) {
      if (std::optional<backlog> left = work_left_for(stream, group, known.longest_idle)) {
        return left;
      }
    }
    return std::nullopt;
  }

 private:
  /// A pending entry is work only while a program may still claim it. After that, nothing will deliver it again.
  std::optional<backlog> work_left_for(const known_readers::key& stream, const std::string& group,
                                       sim::duration longest_idle) {
    const auto run = [&](const std::vector<std::string>& words) { return server_.run(words, stream.database); };
    for (const value& each :
         (run({"TYPE", stream.name}).text == "stream" ? run({"XINFO", "GROUPS", stream.name}) : value()).items) {
      if (each.field("name").text != group) {
        continue;
      }
      if (!run({"XRANGE", stream.name, "(" + each.field("last-delivered-id").text, "+", "COUNT", "1"}).items.empty()) {
        return backlog{fmt::format("the group {} has not read all of the stream {}", group, stream.name)};
      }
      for (const value& pending : run({"XPENDING", stream.name, group, "-", "+", "1000"}).items) {
        if (std::chrono::milliseconds(std::stoll(pending.at(2).text)) < 2 * longest_idle) {
          return backlog{fmt::format("an entry of the stream {} is pending in the group {}", stream.name, group),
                         2 * longest_idle};
        }
      }
    }
    return std::nullopt;
  }

  const private_server& model_;
  private_server server_;
  std::string password_;
  reader_book& readers_;
  /// The id of the last entry that the lab has consumed from each stream.
  std::map<std::string, std::string> drained_to_;
};

/// Runs `setup` on one server, the model, and then gives each worker a server with a copy of its files.
class redis_server final : public server {
 public:
  explicit redis_server(const server_settings& settings)
      : settings_(settings), password_(settings.text_of("password", "")) {
    for (const auto& [name, given] : options_in(settings, reserved_options)) {
      // A value may have several words, as in save = "60 1".
      std::vector<std::string> words;
      boost::split(words, given, boost::is_space(), boost::token_compress_on);
      std::ranges::replace(words, "true", "yes");
      std::ranges::replace(words, "false", "no");
      options_.push_back("--" + name);
      options_.insert(options_.end(), words.begin(), words.end());
    }
  }

  [[nodiscard]] std::string password() const override { return password_; }

  std::size_t check(std::size_t workers) override {
    private_server::program();
    return workers;
  }

  void start(std::size_t /*workers*/, const progress& /*report*/) override {
    start_with_options(settings_, [this] { model_.emplace(options_, password_).start(nullptr); });
  }

  std::optional<endpoint> endpoint_for_setup() override { return endpoint_of(*model_, password_, readers_); }

  std::unique_ptr<server_part> make_part(std::size_t number) override {
    if (number == 1) {
      model_->stop();
    }
    return std::make_unique<own_server>(*model_, options_, password_, settings_.confinements_for(number, true),
                                        readers_);
  }

 private:
  server_settings settings_;
  std::string password_;
  std::vector<std::string> options_;
  reader_book readers_;
  std::optional<private_server> model_;
};

toml::table keys_for(const compose_server& service) {
  toml::table keys;
  std::string password = service.first_of({"REDIS_PASSWORD", "VALKEY_PASSWORD"}, "");
  for (const auto& [name, given] : service.options()) {
    password = name == "requirepass" ? given : password;
  }
  if (!password.empty()) {
    keys.insert("password", password);
  }
  add_settings(
      service, [](const std::string& name) { return std::ranges::count(reserved_options, name) == 0; }, keys);
  return keys;
}

}  // namespace
}  // namespace outboxlab::drill::redis

namespace outboxlab::drill {

extern const protocol redis_protocol{
    .title = "Redis",
    .role = server_role::broker,
    .kind = "redis",
    .usual_port = 6379,
    .keys = {"password", "settings"},
    .images = {"redis", "valkey"},
    .keys_for = redis::keys_for,
    .variables = "REDIS_URL",
    .without_tls = "redis://, not rediss://",
    .how_to = {.retry = "leave the entry pending, and claim it again with XAUTOCLAIM",
               .resume = "read a stream in a group, claim all pending entries with XAUTOCLAIM, and delete no consumer "
                         "that has some",
               .persist = "set appendonly yes in production, and in the server's `settings`"},
    .queue_key = "stream",
    .publish_calls = redis::publish_calls,
    .delivery_calls = redis::delivery_calls,
    .make_server = make<redis::redis_server>};

}  // namespace outboxlab::drill
