#pragma once

#include <optional>

#include "live/runtime/vocabulary.hpp"
#include "live/servers/addresses.hpp"
#include "live/servers/process.hpp"

namespace outboxlab::live {

/// A throwaway server from Debian's package, on loopback, with a random password. The constructor waits until it is up.
class postgres_server {
 public:
  static bool installed();
  explicit postgres_server(const progress& report);
  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  scratch_folder folder_;
  std::optional<process> server_;
  std::string url_;
};

/// Likewise.
class rabbitmq_server {
 public:
  static bool installed();
  explicit rabbitmq_server(const progress& report);
  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  scratch_folder folder_;
  std::optional<process> port_mapper_;
  std::optional<process> server_;
  std::string url_;
};

/// The user's servers, and a throwaway one for each address that is empty.
class servers {
 public:
  /// Throws `input_error` if a server cannot be reached, or is not installed.
  servers(addresses given, const progress& report);
  [[nodiscard]] const addresses& where() const { return where_; }

 private:
  addresses where_;
  std::optional<postgres_server> postgres_;
  std::optional<rabbitmq_server> rabbitmq_;
};

}  // namespace outboxlab::live
