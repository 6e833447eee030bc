#pragma once

#include <optional>

#include "servers/process/server_process.hpp"

namespace outboxlab::servers {

/// A throwaway server from Debian's package, on loopback, with a random password. The constructor waits until it is up.
class postgres_server {
 public:
  static bool installed();
  /// The folder of the newest version's programs; empty if there is none.
  static std::filesystem::path programs();

  explicit postgres_server(const progress& report, const confinements& confined_by = {});
  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  scratch_folder folder_;
  std::optional<server_process> server_;
  std::string url_;
};

}  // namespace outboxlab::servers
