#pragma once

#include "servers/kafka/cluster.hpp"

namespace outboxlab::servers::kafka {

/// Reads topics without joining a consumer group.
class log_reader {
 public:
  log_reader(const std::string& brokers, bool committed_only);

  /// Reads each partition in order, and advances `next`. A partition with no offset in `next` is read from its start.
  std::vector<record> read(const std::set<partition_id>& partitions, offsets& next);
  /// Reads all partitions of a topic from the offsets in `next`, and advances `next`.
  std::vector<record> read(const std::string& topic, offsets& next);

 private:
  client client_;
};

}  // namespace outboxlab::servers::kafka
