#pragma once

#include "drill/protocols/protocol.hpp"

namespace outboxlab::drill {

/// The keys that every kind of database server has in [servers].
struct database_settings {
  /// Throws `input_error`. A server that is not in [servers] gets a random password, and one database named after its
  /// role.
  database_settings(const server_settings& settings, const std::string& usual_user);

  std::string user;
  /// Empty if the server accepts any password.
  std::string password;
  std::vector<std::string> databases;
  /// The files that `init` names, with each folder replaced by its .sql and .sh files in the order of their names.
  std::vector<located> scripts;
};

/// Runs a script of `init`: a .sh file with bash, and any other with the command line `client`. `error` must match the
/// client's report of a failed statement, with the line and the cause as its groups. Throws `input_error`.
void run_init_script(const located& script, servers::command client, const std::string& error, const progress& report);

}  // namespace outboxlab::drill
