#pragma once

#include "drill/protocols/kafka/codec.hpp"
#include "drill/protocols/parts.hpp"
#include "servers/kafka/cluster.hpp"

namespace outboxlab::drill::kafka {

/// How programs reach a cluster. Each gets its own copy of `memory`.
endpoint endpoint_of(const std::vector<broker_node>& brokers, const kafka_memory& memory = {});

/// A worker's cluster, in which it makes these topics. Programs name their own topics, so workers cannot share a
/// cluster.
std::unique_ptr<broker_part> open_cluster(const std::string& address, const topic_sizes& topics);

}  // namespace outboxlab::drill::kafka
