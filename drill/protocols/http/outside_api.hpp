#pragma once

#include <functional>
#include <memory>
#include <string>

namespace outboxlab::drill::http {

/// A fake outside API, over HTTP on loopback. Each POST, PUT or PATCH performs an action, unless its Idempotency-Key
/// has been seen before. Each DELETE undoes an action. The API accepts any body, and has no read timeout.
class outside_api {
 public:
  /// A callback for each request that acts or undoes. It runs on the API's thread, and gets the path, headers and body.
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
