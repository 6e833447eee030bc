#pragma once

#include "drill/config/drill_file.hpp"
#include "servers/process/guardian.hpp"

namespace outboxlab::drill {

/// Maps a command-line flag to the address of the user's own server. An address may hold a password.
using given_servers = std::map<std::string, std::string, std::less<>>;

/// The servers of a drill. All that they create is removed when this object is destroyed, or when the lab is killed.
class server_list {
 public:
  /// Starts the servers. It forks, so call it before any thread starts. Throws `input_error`.
  server_list(const drill_file& file, const given_servers& given, std::size_t workers, const progress& report);

  /// The number of workers. It is lower than requested if some server has no room for more.
  [[nodiscard]] std::size_t workers() const { return workers_; }
  std::vector<endpoint> endpoints_for_setup();
  /// Makes a worker, with a part of each server. Call it after `setup` has ended. The numbers start at 1.
  worker make_worker(std::size_t number);

  [[nodiscard]] std::string without_passwords(std::string text) const;

 private:
  std::size_t workers_;
  /// The guardian must outlive the servers, because the servers' folders are inside the guardian's folder.
  std::optional<servers::guardian> guardian_;
  std::vector<std::unique_ptr<server>> servers_;
};

}  // namespace outboxlab::drill
