#pragma once

#include "drill/config/drill_file.hpp"
#include "servers/process/guardian.hpp"

namespace outboxlab::drill {

/// The addresses of the user's own servers, by the flag that gave each. They may hold passwords.
using given_servers = std::map<std::string, std::string, std::less<>>;

/// The servers of a drill. All that they make goes with this object, or with the lab if that is killed.
class server_list {
 public:
  /// Starts the servers. Make it while the lab has one thread. Throws `input_error`.
  server_list(const drill_file& file, const given_servers& given, std::size_t workers, const progress& report);

  /// Fewer than were asked for, if some server has no room for more.
  [[nodiscard]] std::size_t workers() const { return workers_; }
  std::vector<endpoint> endpoints_for_setup();
  /// Call it once `setup` has ended. The numbers start at 1.
  worker make_worker(std::size_t number);

  [[nodiscard]] std::string without_passwords(std::string text) const;

 private:
  std::size_t workers_;
  /// It must outlive the servers, whose folders lie in its own.
  std::optional<servers::guardian> guardian_;
  std::vector<std::unique_ptr<server>> servers_;
};

}  // namespace outboxlab::drill
