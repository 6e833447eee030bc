#include "drill/protocols/protocol.hpp"

#include <mutex>

#include "drill/protocols/http/codec.hpp"
#include "drill/protocols/http/outside_api.hpp"
#include "files/input/keyed_table.hpp"

namespace outboxlab::drill::http {
namespace {

/// A worker's fake outside API. Each reset starts a new one, so no state carries over between runs.
class stand_in_part final : public outside_api_part {
 public:
  void reset() override {
    api_.emplace([this](const std::string& request, bool acts) {
      const std::scoped_lock lock(guard_);
      calls_.push_back({request, acts, clock::now()});
    });
  }

  endpoint open_endpoint() override {
    const auto attach = [](const program_link& link) {
      return attachment{{{"EXTERNAL_URL", "http://127.0.0.1:" + std::to_string(link.proxy_ports.front())}},
                        [link] { return make_codec(link.messages, link.notes); }};
    };
    return {server_role::external, {address_of("127.0.0.1", std::to_string(api_.value().port()))}, attach};
  }

  std::vector<outside_call> take_calls() override {
    const std::scoped_lock lock(guard_);
    return std::exchange(calls_, {});
  }

 private:
  std::mutex guard_;
  std::vector<outside_call> calls_;
  std::optional<outside_api> api_;
};

class stand_in_server final : public server {
 public:
  explicit stand_in_server(const server_settings& settings) {
    const files::keyed_table no_keys(settings.table.value().table(), "[external]", {});
  }

  std::unique_ptr<server_part> make_part(std::size_t /*number*/) override { return std::make_unique<stand_in_part>(); }
};

}  // namespace
}  // namespace outboxlab::drill::http

namespace outboxlab::drill {

extern const protocol http_protocol{.title = "the outside API",
                                    .role = server_role::external,
                                    .table = "external",
                                    .variables = "EXTERNAL_URL",
                                    .without_tls = "http://, not https://",
                                    .make_server = make<http::stand_in_server>};

}  // namespace outboxlab::drill
