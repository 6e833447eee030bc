#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <thread>

#include "drill/runner/server_list.hpp"
#include "files/input/input_error.hpp"
#include "servers/kafka/cluster.hpp"

namespace outboxlab::live::drill {
namespace {

using files::input_error;
using namespace std::chrono_literals;

void drop_databases(const std::string& address, const std::string& prefix) {
  postgres::plain_connection server(address);
  const std::string ours = "starts_with(datname, " + server.literal(prefix) + ")";
  const std::string slots = "FROM pg_replication_slots JOIN pg_database ON datname = database WHERE " + ours;
  // A database cannot be dropped while a slot in it is in use.
  for (int attempt = 0;
       attempt < 50 && !server.run("SELECT pg_terminate_backend(active_pid) " + slots + " AND active").empty();
       ++attempt) {
    std::this_thread::sleep_for(100ms);
  }
  for (const postgres::row& each : server.run("SELECT quote_ident(datname) FROM pg_database WHERE " + ours)) {
    server.run("DROP DATABASE " + each[0] + " WITH (FORCE)");
  }
}

void remove_all_made(const addresses& users, const std::string& name) {
  // They were made in order, from 0.
  for (int lane = 0; !users.amqp.empty() && remove_vhost(amqp_login(users.amqp), fmt::format("{}_{}", name, lane));
       ++lane) {
  }
  if (!users.postgres.empty()) {
    drop_databases(users.postgres, name + "_");
  }
}

/// Returns how many replication slots are free.
std::size_t require_rights(postgres::plain_connection& server) {
  const postgres::row found =
      server
          .run(R"(SELECT rolsuper OR rolcreatedb, rolsuper OR rolreplication, current_setting('wal_level'),
      current_setting('max_replication_slots')::int - (SELECT count(*) FROM pg_replication_slots) FROM pg_roles WHERE rolname = current_user)")
          .at(0);
  std::vector<std::string> lacking;
  const auto need = [&lacking](bool has, const std::string& what) { lacking.insert(lacking.end(), has ? 0 : 1, what); };
  need(found[0] == "t", "the right CREATEDB for the role " + server.user() + ", to work in databases of its own");
  need(found[1] == "t", "the right REPLICATION for the role " + server.user() + ", to read commits from the log");
  need(found[2] == "logical", "wal_level = logical on the server");
  need(std::stol(found[3]) > 0, "a free replication slot (max_replication_slots)");
  if (!lacking.empty()) {
    throw input_error("--postgres", fmt::format("a drill needs {}", fmt::join(lacking, "; ")));
  }
  return std::stoul(found[3]);
}

void require_broker(const addresses& given, bool on_kafka) {
  if (on_kafka && !given.amqp.empty()) {
    throw input_error("--amqp", "the file has a table [kafka], so its programs do not use RabbitMQ");
  }
  if (!on_kafka && !given.kafka.empty()) {
    throw input_error("--kafka", "the file has no table [kafka], so its programs use RabbitMQ");
  }
  if (!given.amqp.empty()) {
    const amqp_login trial(given.amqp);
  } else if (on_kafka && given.kafka.empty()) {
    kafka_server::require_installed();
  } else if (!on_kafka && !rabbitmq_server::installed()) {
    throw input_error("--amqp", "give a URL, or install Debian's package rabbitmq-server");
  }
}

/// Checks the servers before anything is made, and returns how many lanes they allow.
std::size_t usable_lanes(const addresses& given, bool on_kafka, std::size_t wanted) {
  require_broker(given, on_kafka);
  wanted = given.kafka.empty() ? wanted : 1;
  if (given.postgres.empty() && !postgres_server::installed()) {
    throw input_error("--postgres", "give a URL, or install Debian's package postgresql");
  }
  if (given.postgres.empty()) {
    return wanted;
  }
  postgres::plain_connection server(given.postgres);
  return std::min(wanted, require_rights(server));
}

}  // namespace

drill_servers::drill_servers(const drill_file& file, const addresses& given, std::size_t lanes, const progress& report)
    : name_(unique_name()),
      where_(given),
      lanes_(usable_lanes(given, file.kafka.has_value(), lanes)),
      guardian_(name_, [&] { remove_all_made(given, name_); }) {
  file.kafka ? open_kafka(file.bounds.longest, report) : open_rabbitmq(report);
  open_database_server(report);
}

void drill_servers::open_database_server(const progress& report) {
  if (where_.postgres.empty()) {
    where_.postgres = postgres_.emplace(report).url();
  }
  postgres::plain_connection server(where_.postgres);
  if (postgres_) {
    // No drill crashes the server.
    server.run("ALTER SYSTEM SET fsync = off");
    server.run("ALTER SYSTEM SET full_page_writes = off");
    server.run("SELECT pg_reload_conf()");
  }
  database_user = server.user();
  database_password = server.password();
  database_address = wire::address_of(server.host(), server.port());
  server.run("CREATE DATABASE " + name_of(0) + " TEMPLATE template0");
}

void drill_servers::open_rabbitmq(const progress& report) {
  std::vector<std::string> vhosts;
  for (std::size_t lane = 0; lane <= lanes_; ++lane) {
    vhosts.push_back(name_of(lane));
  }
  broker.emplace(where_.amqp.empty() ? rabbitmq_.emplace(report, vhosts).url() : where_.amqp);
  for (const std::string& each : rabbitmq_ ? std::vector<std::string>() : vhosts) {
    report("making virtual hosts");
    make_vhost(*broker, each);
  }
  rabbitmq_address_[0] = wire::address_of(broker->host, std::to_string(broker->port));
}

void drill_servers::open_kafka(sim::duration longest_fault, const progress& report) {
  // Shorter than a fault, so that a member that is paused or cut off is evicted.
  const auto session = std::clamp<std::chrono::milliseconds>(
      std::chrono::duration_cast<std::chrono::milliseconds>(longest_fault / 2), 1500ms, 45s);
  while (clusters_.size() < lanes_) {
    kafka_cluster& next = clusters_.emplace_back();
    next.address = where_.kafka.empty() ? kafka_.emplace_back(report, session).address() : where_.kafka;
    for (const kafka::broker_node& each : kafka::cluster(next.address).nodes()) {
      next.brokers[each.id] = wire::address_of(each.host, std::to_string(each.port));
    }
  }
}

void drill_servers::copy_databases(const progress& report) const {
  postgres::plain_connection server(where_.postgres);
  for (std::size_t lane = 1; lane <= lanes_; ++lane) {
    report("making databases");
    server.run(fmt::format("CREATE DATABASE {} TEMPLATE {}", name_of(lane), name_of(0)));
  }
}

std::string drill_servers::name_of(std::size_t lane) const { return fmt::format("{}_{}", name_, lane); }

std::string drill_servers::without_passwords(std::string text) const {
  for (const std::string& each : {database_password, broker ? broker->password : ""}) {
    if (!each.empty()) {
      boost::replace_all(text, percent_encoded(each), "***");
      boost::replace_all(text, each, "***");
    }
  }
  return text;
}

}  // namespace outboxlab::live::drill
