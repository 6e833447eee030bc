#include "live/reproduce/server_set.hpp"

#include "live/postgres/session.hpp"
#include "live/rabbitmq/connection.hpp"
#include "scenarios/file/input_error.hpp"

namespace outboxlab::live {

server_set::server_set(addresses given, const progress& report) : where_(std::move(given)) {
  // All that can be refused is, before anything slow begins.
  if (!where_.postgres.empty()) {
    const postgres::session trial(where_.postgres, "public");
  }
  if (!where_.amqp.empty()) {
    const rabbitmq::connection trial(where_.amqp);
  }
  if (where_.postgres.empty() && !postgres_server::installed()) {
    throw scenarios::input_error("--postgres", "give a URL, or install Debian's package postgresql");
  }
  if (where_.amqp.empty() && !rabbitmq_server::installed()) {
    throw scenarios::input_error("--amqp", "give a URL, or install Debian's package rabbitmq-server");
  }

  if (where_.postgres.empty()) {
    where_.postgres = postgres_.emplace(report).url();
  }
  if (where_.amqp.empty()) {
    where_.amqp = rabbitmq_.emplace(report).url();
  }
}

}  // namespace outboxlab::live
