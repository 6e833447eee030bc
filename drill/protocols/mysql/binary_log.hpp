#pragma once

#include <mutex>

#include "drill/protocols/mysql/log_listing.hpp"
#include "servers/mysql/server.hpp"

namespace outboxlab::drill::mysql {

/// The binary log of one server, from its start on a fresh copy of its data. All databases of the server share it.
class binary_log {
 public:
  /// The server and its clock must outlive this object.
  binary_log(const servers::mysql::private_server& server, const worker_clock& time) : server_(server), time_(time) {}

  /// Records how far the log has grown by now. The log's own times are whole seconds, so a commit is dated by the first
  /// such record that covers it. Any thread may call it.
  void note_growth();

  /// The changes to a database that have been committed since the last call for it, in order.
  std::vector<logged_change> take(const std::string& database);

 private:
  /// A file of the log, and a position in it.
  using place = std::pair<std::filesystem::path, std::uint64_t>;

  [[nodiscard]] std::set<place> ends_of_files() const;
  void read_up_to(const place& end);
  moment time_of(const place& commit);

  const servers::mysql::private_server& server_;
  const worker_clock& time_;
  log_listing listing_{servers::mysql::installation::find().is_mariadb};
  /// The end of the log when it was last read.
  place read_to_;
  std::vector<listed_change> changes_;
  /// For each database: how many of `changes_` it has been given or has passed over.
  std::map<std::string, std::size_t> taken_;

  std::mutex guard_;
  std::map<place, moment> growth_;
};

}  // namespace outboxlab::drill::mysql
