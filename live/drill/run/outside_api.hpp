#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>

namespace httplib {
class Server;
}

namespace outboxlab::live::drill {

/// An HTTP stand-in for an outside API, on loopback. Each POST or PUT acts, unless its Idempotency-Key has been seen;
/// each DELETE undoes an action.
class outside_api {
 public:
  /// Hears, on any thread, of each request that acts or undoes, as its path and body.
  using listener = std::function<void(const std::string& request, bool acts)>;

  explicit outside_api(listener tell);
  outside_api(const outside_api&) = delete;
  outside_api& operator=(const outside_api&) = delete;
  ~outside_api();

  [[nodiscard]] int port() const { return port_; }

 private:
  std::unique_ptr<httplib::Server> server_;
  int port_;
  std::thread serving_;
};

}  // namespace outboxlab::live::drill
