#pragma once

#include <chrono>

#include "servers/kafka/cluster.hpp"

// Kafka calls that librdkafka 2.0 does not offer. Each function blocks, and throws on failure.
namespace outboxlab::servers::kafka {

/// Removes a member from a group, by sending LeaveGroup in the member's name.
void leave_for(const std::string& member, const std::string& group, const broker_node& coordinator);

/// Describes a group that uses Kafka 4's protocol "consumer" (KIP-848). For any other group, the result has no members.
group_state describe_consumer_group(const std::string& group, const broker_node& coordinator);

/// The open transactions that a broker coordinates. A transaction stays open until its commit or abort is complete.
std::vector<open_transaction> open_transactions_at(const broker_node& coordinator);

/// Starts a new producer with that transactional id, which makes the broker abort the old one's transaction.
void fence(const std::string& transactional_id, const broker_node& coordinator);

/// Adds "delete" to a topic's cleanup.policy, as a topic that is only compacted refuses to delete records.
void allow_deletion(const std::string& topic, const broker_node& broker);

}  // namespace outboxlab::servers::kafka
