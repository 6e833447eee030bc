#pragma once

#include <filesystem>
#include <string>

#include "servers/process/descriptor.hpp"

namespace outboxlab::servers {

/// A blocking connection to a server's Unix socket. Each function throws `std::system_error` on failure.
class local_socket {
 public:
  explicit local_socket(const std::filesystem::path& address);

  void send(std::string_view bytes) const;
  /// Waits for more bytes, for up to a minute. Returns an empty text once the server has closed the connection.
  [[nodiscard]] std::string receive() const;

 private:
  descriptor socket_;
};

}  // namespace outboxlab::servers
