#pragma once

#include "live/servers/throwaway.hpp"

namespace outboxlab::live {

/// The user's servers, and a throwaway one for each address that is empty.
class server_set {
 public:
  /// Throws `input_error` if a server cannot be reached, or is not installed.
  server_set(addresses given, const progress& report);
  [[nodiscard]] const addresses& where() const { return where_; }

 private:
  addresses where_;
  std::optional<postgres_server> postgres_;
  std::optional<rabbitmq_server> rabbitmq_;
};

}  // namespace outboxlab::live
