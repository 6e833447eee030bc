#pragma once

#include "drill/programs/machine.hpp"
#include "servers/process/guardian.hpp"

namespace outboxlab::drill {

/// The servers of a drill. All that they create is removed when this object is destroyed, or when the lab is killed.
class server_list {
 public:
  /// Starts the servers. It forks, so call it before any thread starts. Throws `input_error`.
  server_list(const drill_file& file, const machine_setting& machine, std::size_t workers, const progress& report);

  /// The number of workers. It is lower than requested if some server has no room for more.
  [[nodiscard]] std::size_t workers() const { return workers_; }
  /// How `setup` reaches each server; nullopt for a server that it does not use.
  std::vector<std::optional<endpoint>> endpoints_for_setup();
  /// Makes a worker, with a part of each server. Call it after `setup` has ended. The numbers start at 1.
  worker make_worker(std::size_t number);

  [[nodiscard]] std::string without_passwords(std::string text) const;

 private:
  std::size_t workers_;
  /// Whether the passwords are those that the drill file itself gives, in [servers].
  bool are_passwords_in_file_;
  std::vector<std::string> passwords_;
  /// The guardian must outlive the servers, because the servers' folders are inside the guardian's folder.
  std::optional<servers::guardian> guardian_;
  /// The clock of each worker. The servers must end before their clocks do.
  std::vector<std::shared_ptr<worker_clock>> clocks_;
  std::vector<std::unique_ptr<server>> servers_;
};

}  // namespace outboxlab::drill
