#pragma once

#include "drill/protocols/kafka/codec.hpp"
#include "drill/protocols/parts.hpp"
#include "servers/kafka/cluster.hpp"

namespace outboxlab::drill::kafka {

/// Returns how programs reach a cluster. Each program gets its own copy of `memory`.
endpoint endpoint_of(const std::vector<broker_node>& brokers, const kafka_memory& memory = {});

/// Opens a worker's cluster, and creates the topics. Workers cannot share a cluster, because the programs choose the
/// topic names, and the names would clash.
std::unique_ptr<broker_part> open_cluster(const std::string& address, const topic_sizes& topics);

}  // namespace outboxlab::drill::kafka
