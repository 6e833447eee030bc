#pragma once

#include "servers/kafka/cluster.hpp"

namespace outboxlab::servers::kafka {

/// Reads topics as a consumer of no group.
class log_reader {
 public:
  log_reader(const std::string& brokers, bool committed_only);

  /// The records from these offsets on, or from the start where there is none, in each partition's order. It moves the
  /// offsets past them.
  std::vector<record> read(const std::set<partition_id>& partitions, offsets& next);
  /// The same, for a whole topic.
  std::vector<record> read(const std::string& topic, offsets& next);

 private:
  client client_;
};

}  // namespace outboxlab::servers::kafka
