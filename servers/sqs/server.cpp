#include "servers/sqs/server.hpp"

#include <fmt/format.h>

#include "files/input/input_error.hpp"
#include "servers/process/local_socket.hpp"

namespace outboxlab::servers::sqs {

std::filesystem::path moto_server::program() {
  std::filesystem::path found = on_path("moto_server");
  if (found.empty()) {
    throw files::input_error("SQS", "no `moto_server` is on the PATH; run: pipx install 'moto[server]'");
  }
  return found;
}

// It runs as the lab's own user, as pip usually installs it in that user's home.
moto_server::moto_server(std::string region, const confinements& confined_by, const progress& report)
    : region_(std::move(region)),
      process_(command{.words = {program(), "--host", "unix://" + socket().string()},
                       .folder = folder_.path(),
                       .variables = {{"PATH", inherited_environment()["PATH"]},
                                     {"HOME", inherited_environment()["HOME"]},
                                     {"MOTO_ACCOUNT_ID", account}},
                       .confined_by = confined_by}) {
  process_.wait_until([&] {
    report("starting moto");
    try {
      return call("ListQueues", "", {}).is_object();
    } catch (const std::system_error& /*not_listening_yet*/) {
      return false;
    }
  });
}

void moto_server::reset() const {
  if (exchange("POST /moto-api/reset HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n").status != 200) {
    throw std::runtime_error("moto has refused to reset itself");
  }
}

http_message moto_server::exchange(std::string_view request) const {
  const local_socket connection(socket());
  connection.send(request);
  http_message response;
  for (std::string bytes; parse_response(bytes, response) == 0;) {
    const std::string more = connection.receive();
    if (more.empty()) {
      throw std::runtime_error("moto has not answered the lab");
    }
    bytes += more;
  }
  return response;
}

nlohmann::json moto_server::call(const std::string& action, const std::string& queue, nlohmann::json arguments) const {
  arguments["QueueUrl"] = fmt::format("http://localhost/{}/{}", account, queue);
  const std::string body = arguments.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  // moto takes the service and the region from the signature, which it does not check.
  const http_message response = exchange(fmt::format(
      "POST / HTTP/1.1\r\nHost: localhost\r\nX-Amz-Target: AmazonSQS.{}\r\nContent-Type: application/x-amz-json-1.0\r\n"
      "Authorization: AWS4-HMAC-SHA256 Credential=test/20250101/{}/sqs/aws4_request, SignedHeaders=host, "
      "Signature=0\r\n"
      "Content-Length: {}\r\n\r\n{}",
      action, region_, body.size(), body));
  if (response.status != 200) {
    throw std::runtime_error(fmt::format("SQS has refused the lab's {}: {:.300}", action, response.body));
  }
  return response.body.empty() ? nlohmann::json::object() : nlohmann::json::parse(response.body);
}

}  // namespace outboxlab::servers::sqs
