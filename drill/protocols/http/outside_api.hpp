#pragma once

#include <functional>
#include <memory>
#include <string>

namespace outboxlab::drill::http {

/// An HTTP stand-in for an outside API, on loopback. Each POST, PUT or PATCH acts, unless its Idempotency-Key has been
/// seen; each DELETE undoes an action. It takes any body, and waits for a request however long that takes.
class outside_api {
 public:
  /// Hears, on the API's thread, of each request that acts or undoes, as the text of its path, headers and body.
  using listener = std::function<void(const std::string& request, bool acts)>;

  explicit outside_api(listener on_call);
  outside_api(const outside_api&) = delete;
  outside_api& operator=(const outside_api&) = delete;
  ~outside_api();

  [[nodiscard]] int port() const;

 private:
  class server;
  std::unique_ptr<server> server_;
};

}  // namespace outboxlab::drill::http
