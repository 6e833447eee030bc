#include "live/reproduce/server_set.hpp"

#include "files/input/input_error.hpp"
#include "live/postgres/session.hpp"
#include "servers/kafka/cluster.hpp"
#include "servers/rabbitmq/connection.hpp"

namespace outboxlab::live {
namespace {

void require_kafka(const addresses& given) {
  if (!given.kafka.empty()) {
    const kafka::cluster trial(given.kafka);
  } else if (!given.amqp.empty()) {
    throw files::input_error(
        "--amqp", "the broker is a log, and RabbitMQ has queues; give --kafka, or try --set broker.kind=queue");
  } else {
    kafka_server::require_installed();
  }
}

void require_rabbitmq(const addresses& given) {
  if (!given.amqp.empty()) {
    const rabbitmq::connection trial(given.amqp);
  } else if (!given.kafka.empty()) {
    throw files::input_error("--kafka", "the broker has queues, and Kafka is a log; give --amqp");
  } else if (!rabbitmq_server::installed()) {
    throw files::input_error("--amqp", "give a URL, or install Debian's package rabbitmq-server");
  }
}

}  // namespace

server_set::server_set(addresses given, broker_kind kind, const progress& report) : where_(std::move(given)) {
  // Check every server before starting any, because starting a server is slow.
  if (!where_.postgres.empty()) {
    const postgres::session trial(where_.postgres, "public");
  } else if (!postgres_server::installed()) {
    throw files::input_error("--postgres", "give a URL, or install Debian's package postgresql");
  }
  kind == broker_kind::log ? require_kafka(where_) : require_rabbitmq(where_);

  if (where_.postgres.empty()) {
    where_.postgres = postgres_.emplace(report).url();
  }
  if (kind == broker_kind::log && where_.kafka.empty()) {
    where_.kafka = kafka_.emplace(report).address();
  } else if (kind == broker_kind::queue && where_.amqp.empty()) {
    where_.amqp = rabbitmq_.emplace(report).url();
  }
}

}  // namespace outboxlab::live
