#pragma once

#include "drill/protocols/mysql/binary_log.hpp"

namespace outboxlab::drill::mysql {

/// One database of a worker's server, with the lab's own connection to it.
class logged_database final : public observed_database {
 public:
  /// The log must outlive this object.
  logged_database(servers::mysql::login admin, binary_log& log) : login_(std::move(admin)), log_(log) {}

  void reconnect() { connection_ = connect(); }

  std::vector<logged_change> read_log() override { return log_.take(login_.database); }
  // The server writes a commit to its log before it answers.
  void flush_log() override {}
  observed_table find(const located& table) override;
  // The server logs whole rows anyway.
  observed_table observe(const located& table) override { return find(table); }
  std::vector<std::string> rows_of(const observed_table& table) override;
  table_contents contents_of(const located& table) override;
  void advance_sequences() override;
  std::optional<query_rows> ask(const located& query) override;
  void execute(const std::string& sql) const override;

 private:
  [[nodiscard]] servers::mysql::connection connect() const;
  std::string name_of(const located& table);

  servers::mysql::login login_;
  binary_log& log_;
  servers::mysql::connection connection_ = connect();
};

}  // namespace outboxlab::drill::mysql
