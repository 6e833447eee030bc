#include "live/drill/run/outside_api.hpp"

#include <httplib.h>

#include <mutex>
#include <set>

namespace outboxlab::live::drill {

outside_api::outside_api(listener tell)
    : server_(std::make_unique<httplib::Server>()), port_(server_->bind_to_any_port("127.0.0.1")) {
  struct memory {
    std::mutex guard;
    std::set<std::string> keys;
  };
  const auto serve = [tell = std::move(tell), seen = std::make_shared<memory>()](const httplib::Request& asked,
                                                                                 httplib::Response& answer) {
    const std::scoped_lock lock(seen->guard);
    const std::string key = asked.get_header_value("Idempotency-Key");
    if (key.empty() || seen->keys.insert(asked.method + key).second) {
      std::string parts = asked.target + " " + asked.body;
      std::ranges::for_each(asked.headers, [&parts](const auto& header) { parts += " " + header.second; });
      tell(parts, asked.method != "DELETE");
    }
    answer.set_content(R"({"status": "ok"})", "application/json");
  };
  server_->Post(".*", serve).Put(".*", serve).Delete(".*", serve);
  serving_ = std::thread([this] { server_->listen_after_bind(); });
  // Stopping it has no effect before then.
  while (!server_->is_running()) {
    std::this_thread::yield();
  }
}

outside_api::~outside_api() {
  server_->stop();
  serving_.join();
}

}  // namespace outboxlab::live::drill
