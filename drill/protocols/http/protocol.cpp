#include "drill/protocols/protocol.hpp"

#include <fmt/format.h>

#include <mutex>

#include "drill/protocols/http/codec.hpp"
#include "drill/protocols/http/outside_api.hpp"
#include "drill/protocols/registry.hpp"

namespace outboxlab::drill::http {
namespace {

/// A worker's fake outside API. Each reset starts a new one, so no state carries over between runs.
class stand_in_part final : public outside_api_part {
 public:
  explicit stand_in_part(const worker_clock& time) : time_(time) {}

  void reset() override {
    api_.emplace([this](const std::string& request, bool acts) {
      const std::scoped_lock lock(guard_);
      calls_.push_back({request, acts, time_.now()});
    });
  }

  endpoint open_endpoint() override {
    const auto attach = [](const program_link& link) {
      const std::string url = fmt::format("http://{}:{}", link.host, link.port);
      return attachment{url, {{"EXTERNAL_URL", url}}, [link] { return make_outside_codec(link.messages, link.notes); }};
    };
    return {server_role::external, {address_of("127.0.0.1", std::to_string(api_.value().port()))}, attach};
  }

  std::vector<outside_call> take_calls() override {
    const std::scoped_lock lock(guard_);
    return std::exchange(calls_, {});
  }

 private:
  const worker_clock& time_;
  std::mutex guard_;
  std::vector<outside_call> calls_;
  std::optional<outside_api> api_;
};

class stand_in_server final : public server {
 public:
  explicit stand_in_server(const server_settings& settings) : clocks_(settings.clocks) {}

  std::unique_ptr<server_part> make_part(std::size_t number) override {
    return std::make_unique<stand_in_part>(*clocks_.at(number - 1));
  }

 private:
  std::vector<worker_clock*> clocks_;
};

}  // namespace
}  // namespace outboxlab::drill::http

namespace outboxlab::drill {

bool is_service_call(std::string_view call) {
  return call.starts_with("tcp://") || call.substr(call.find(' ') + 1).starts_with("http://");
}

endpoint endpoint_of_service(const std::string& name, bool is_server) {
  return {server_role::service, {}, [=](const program_link& link) {
            return attachment{fmt::format("{}://{}:{}", is_server ? "tcp" : "http", link.host, link.port), {}, [=] {
                                return http::make_codec(link.messages, link.notes, name);
                              }};
          }};
}

extern const protocol http_protocol{.title = "the outside API",
                                    .role = server_role::external,
                                    .table = "external",
                                    .variables = "EXTERNAL_URL",
                                    .without_tls = "http://, not https://",
                                    .make_server = make<http::stand_in_server>};

}  // namespace outboxlab::drill
