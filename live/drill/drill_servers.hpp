#pragma once

#include "live/drill/guardian.hpp"
#include "live/drill/management_api.hpp"
#include "live/postgres/plain_connection.hpp"
#include "live/servers/addresses.hpp"
#include "live/servers/throwaway.hpp"
#include "live/wire/proxy.hpp"

namespace outboxlab::live::drill {

/// The servers of a drill, the user's or throwaway ones, with a numbered database and virtual host for each lane.
/// Number 0 is for `setup`. All that it makes has a unique name, and goes with this object or with the program.
class drill_servers {
 public:
  /// It may make fewer lanes than asked for, if the server has too few slots. Throws `input_error`.
  drill_servers(const addresses& given, std::size_t lanes, const progress& report);

  /// Gives each lane a copy of the database of `setup`.
  void copy_databases(const progress& report) const;

  [[nodiscard]] std::size_t lanes() const { return lanes_; }
  /// Of both the database and the virtual host.
  [[nodiscard]] std::string name_of(std::size_t lane) const;
  [[nodiscard]] postgres::plain_connection connect(std::size_t lane) const {
    return postgres::plain_connection(where_.postgres, name_of(lane));
  }
  [[nodiscard]] std::string amqp_url(std::size_t lane) const {
    return broker->url(broker->host, broker->port, name_of(lane));
  }
  /// The text with the servers' passwords blotted out.
  [[nodiscard]] std::string without_passwords(std::string text) const;

  std::string database_user;
  std::string database_password;
  wire::server_address database_address;
  std::optional<amqp_login> broker;
  wire::server_address broker_address;

 private:
  void open_database_server(const progress& report);
  void open_broker(const progress& report);

  std::string name_;
  addresses where_;
  std::size_t lanes_;
  guardian guardian_;
  std::optional<postgres_server> postgres_;
  std::optional<rabbitmq_server> rabbitmq_;
};

}  // namespace outboxlab::live::drill
