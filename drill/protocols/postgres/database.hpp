#pragma once

#include "drill/protocols/postgres/tables.hpp"

namespace outboxlab::drill::postgres {

/// Where a database is, and how the lab logs in to it.
struct database_login {
  /// The server's URL or connection string.
  std::string server;
  std::string database;

  [[nodiscard]] plain_connection connect() const { return plain_connection(server, database); }
};

/// A worker's database, with the lab's own connection to it, and a replication slot that shows its commits.
class logged_database final : public observed_database {
 public:
  /// `time` is the server's clock. It must outlive this object.
  logged_database(database_login login, const worker_clock& time) : login_(std::move(login)), time_(time) {}

  /// Makes the slot. A temporary slot ends with the connection, and any other survives a restart of the server.
  void start_log(bool is_temporary);
  void reconnect() { connection_ = login_.connect(); }
  [[nodiscard]] plain_connection& connection() { return connection_; }
  [[nodiscard]] const std::string& slot() const { return slot_; }

  std::vector<logged_change> read_log() override;
  void flush_log() override;
  observed_table find(const located& table) override { return find_table(connection_, table); }
  observed_table observe(const located& table) override;
  std::vector<std::string> rows_of(const observed_table& table) override;
  table_contents contents_of(const located& table) override;
  void advance_sequences() override;
  std::optional<query_rows> ask(const located& query) override;
  void execute(const std::string& sql) const override {
    login_.connect().run("SET statement_timeout = '1min'; " + sql);
  }

 private:
  database_login login_;
  const worker_clock& time_;
  plain_connection connection_ = login_.connect();
  std::string slot_;
  /// The position of the last commit that was read. After a crash, a slot may show earlier commits again.
  std::uint64_t last_commit_ = 0;
};

/// Prepares the tables that [observe] names, while no program can hold a lock. A table that is missing is skipped, as
/// the programs may make it later.
void prepare_tables(plain_connection& database, const std::vector<located>& observed);

/// Returns how programs reach a database, as this user and with this password.
endpoint endpoint_of(const plain_connection& server, const std::string& user, const std::string& password,
                     const std::string& database);

}  // namespace outboxlab::drill::postgres
