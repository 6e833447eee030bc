#include "servers/rabbitmq/management_api.hpp"

#include <amqp.h>
#include <fmt/format.h>
#include <httplib.h>

#include "files/input/input_error.hpp"
#include "servers/process/addresses.hpp"

namespace outboxlab::servers::rabbitmq {
namespace {

constexpr int port_offset = 10'000;

httplib::Client api_of(const broker_login& server) {
  httplib::Client client(server.host, server.port + port_offset);
  client.set_basic_auth(server.user, server.password);
  client.set_connection_timeout(5);
  client.set_read_timeout(60);
  return client;
}

void put(const broker_login& server, const std::string& path, const std::string& body) {
  const httplib::Result answer = api_of(server).Put(path, body, "application/json");
  if (!answer) {
    throw files::input_error("--amqp",
                             fmt::format("a drill works in virtual hosts of its own, and needs RabbitMQ's "
                                         "management API at http://{}:{} to make them; "
                                         "run `rabbitmq-plugins enable rabbitmq_management`, or leave out --amqp",
                                         server.host, server.port + port_offset));
  }
  if (answer->status >= 300) {
    throw files::input_error("--amqp", fmt::format("a drill works in virtual hosts of its own, and the user {} may "
                                                   "not make one (HTTP {}); it needs the tag administrator",
                                                   server.user, answer->status));
  }
}

}  // namespace

broker_login::broker_login(std::string url) {
  require_clear_password("--amqp", url);
  amqp_connection_info parts{};
  if (amqp_parse_url(url.data(), &parts) != AMQP_STATUS_OK || parts.ssl != 0) {
    throw files::input_error("--amqp", "not a URL such as amqp://user:password@host:5672 (there is no TLS)");
  }
  user = parts.user;
  password = parts.password;
  host = parts.host;
  port = parts.port;
}

std::string broker_login::url(const std::string& other_host, int other_port, const std::string& vhost) const {
  const bool is_ipv6 = other_host.find(':') != std::string::npos;
  return fmt::format("amqp://{}:{}@{}:{}/{}", percent_encoded(user), percent_encoded(password),
                     is_ipv6 ? "[" + other_host + "]" : other_host, other_port, percent_encoded(vhost));
}

void make_vhost(const broker_login& server, const std::string& name) {
  put(server, "/api/vhosts/" + name, "{}");
  put(server, fmt::format("/api/permissions/{}/{}", name, server.user),
      R"({"configure": ".*", "write": ".*", "read": ".*"})");
}

bool remove_vhost(const broker_login& server, const std::string& name) {
  const httplib::Result answer = api_of(server).Delete("/api/vhosts/" + name);
  return answer && answer->status < 300;
}

}  // namespace outboxlab::servers::rabbitmq
