#pragma once

#include "live/drill/lane_broker.hpp"
#include "live/drill/lane_database.hpp"
#include "live/drill/program_node.hpp"

namespace outboxlab::live::drill {

/// All that one run at a time needs of the servers. Lanes let runs go side by side.
struct lane {
  lane(const drill_file& file, const drill_servers& servers, std::size_t number, const wire::traffic_notes& setup)
      : where{file, servers, number, logs.path()},
        database(servers.connect(number)),
        broker(servers.amqp_url(number), setup) {}

  scratch_folder logs;
  venue where;
  lane_database database;
  lane_broker broker;
};

}  // namespace outboxlab::live::drill
