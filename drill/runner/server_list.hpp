#pragma once

#include <list>

#include "drill/config/drill_file.hpp"
#include "drill/proxy/proxy.hpp"
#include "servers/kafka/server.hpp"
#include "servers/postgres/plain_connection.hpp"
#include "servers/postgres/server.hpp"
#include "servers/process/addresses.hpp"
#include "servers/process/guardian.hpp"
#include "servers/rabbitmq/management_api.hpp"
#include "servers/rabbitmq/server.hpp"

namespace outboxlab::live::drill {

using broker_addresses = std::map<std::int32_t, wire::server_address>;

/// The servers of a drill, the user's or throwaway ones, with a numbered database for each lane, and a virtual host or
/// a whole Kafka cluster. Number 0 is for `setup`. All that it makes has a unique name, and goes with this object or
/// with the program.
class drill_servers {
 public:
  /// It may make fewer lanes than asked for, if the server has too few slots. Throws `input_error`.
  drill_servers(const drill_file& file, const addresses& given, std::size_t lanes, const progress& report);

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
  /// Programs name their own topics, so lanes cannot share a cluster. `setup` has the first lane's.
  [[nodiscard]] const std::string& kafka_address(std::size_t lane) const { return kafka_of(lane).address; }
  /// The brokers of a lane, by their ids. RabbitMQ is one.
  [[nodiscard]] const broker_addresses& brokers_of(std::size_t lane) const {
    return broker ? rabbitmq_address_ : kafka_of(lane).brokers;
  }

  /// The text with the servers' passwords blotted out.
  [[nodiscard]] std::string without_passwords(std::string text) const;

  std::string database_user;
  std::string database_password;
  wire::server_address database_address;
  /// None on Kafka.
  std::optional<amqp_login> broker;

 private:
  struct kafka_cluster {
    std::string address;
    broker_addresses brokers;
  };

  [[nodiscard]] const kafka_cluster& kafka_of(std::size_t lane) const {
    return clusters_.at(std::max<std::size_t>(lane, 1) - 1);
  }
  void open_database_server(const progress& report);
  void open_rabbitmq(const progress& report);
  void open_kafka(sim::duration longest_fault, const progress& report);

  std::string name_;
  addresses where_;
  std::size_t lanes_;
  guardian guardian_;
  std::optional<postgres_server> postgres_;
  std::optional<rabbitmq_server> rabbitmq_;
  broker_addresses rabbitmq_address_;
  std::list<kafka_server> kafka_;
  std::vector<kafka_cluster> clusters_;
};

}  // namespace outboxlab::live::drill
