#pragma once

#include "drill/protocols/kafka/codec.hpp"
#include "drill/protocols/parts.hpp"
#include "servers/kafka/cluster.hpp"
#include "servers/kafka/server.hpp"

namespace outboxlab::drill::kafka {

/// Returns how programs reach a cluster. Each program gets its own copy of `memory`.
endpoint endpoint_of(const std::vector<broker_node>& brokers, const kafka_memory& memory = {});

/// The topics that every worker's cluster must have, so that all runs start alike. Any thread may use it.
class shared_topics {
 public:
  explicit shared_topics(topic_sizes topics) : topics_(std::move(topics)) {}

  void add(topic_sizes more) {
    const std::scoped_lock lock(guard_);
    topics_.merge(more);
  }

  [[nodiscard]] topic_sizes all() const {
    const std::scoped_lock lock(guard_);
    return topics_;
  }

 private:
  mutable std::mutex guard_;
  topic_sizes topics_;
};

/// Opens a worker's cluster, and creates the topics. Workers cannot share a cluster, because the programs choose the
/// topic names, and the names would clash. `throwaway` is null if the cluster is the user's.
std::unique_ptr<broker_part> open_cluster(const std::string& address, shared_topics& topics,
                                          servers::kafka_server* throwaway);

}  // namespace outboxlab::drill::kafka
