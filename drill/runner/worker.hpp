#pragma once

#include "drill/protocols/parts.hpp"
#include "drill/protocols/postgres/database.hpp"
#include "drill/runner/venue.hpp"
#include "servers/kafka/cluster.hpp"

namespace outboxlab::live::drill {

/// All that one run at a time needs of the servers. Lanes let runs go side by side.
struct lane {
  lane(const drill_file& file, const drill_servers& servers, std::size_t number, const wire::traffic_notes& setup)
      : where{file, servers, number},
        database(servers.connect(number), file.observe),
        broker(file.kafka ? kafka_lane(servers.kafka_address(number), topics_for(file, servers))
                          : rabbitmq_lane(servers.amqp_url(number), setup)) {}

  venue where;
  lane_database database;
  std::unique_ptr<lane_broker> broker;

 private:
  /// Those that the file names, and those that `setup` has made.
  static kafka::topic_sizes topics_for(const drill_file& file, const drill_servers& servers) {
    kafka::topic_sizes topics = *file.kafka;
    topics.merge(kafka::cluster(servers.kafka_address(0)).topics());
    return topics;
  }
};

}  // namespace outboxlab::live::drill
