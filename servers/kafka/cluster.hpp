#pragma once

#include <chrono>
#include <set>
#include <vector>

#include "servers/kafka/client.hpp"

namespace outboxlab::servers::kafka {

/// A topic's name, and a partition of it.
using partition_id = std::pair<std::string, std::int32_t>;
/// For each partition, the offset of the next record to be read.
using offsets = std::map<partition_id, std::int64_t>;
/// How many partitions each topic has.
using topic_sizes = std::map<std::string, int>;

struct broker_node {
  std::int32_t id;
  std::string host;
  int port;
};

struct group_state {
  bool is_rebalancing = false;
  broker_node coordinator = {};
  std::vector<std::string> members = {};
  std::set<partition_id> assigned = {};
};

struct open_transaction {
  std::string id;
  /// The age at which the broker aborts the transaction.
  std::chrono::milliseconds timeout;
  broker_node coordinator;
};

/// The lab's own client for a Kafka cluster. Its calls block, and throw on failure.
class cluster {
 public:
  /// Throws `input_error` if no broker answers.
  explicit cluster(const std::string& brokers);

  std::vector<broker_node> nodes();

  /// All topics, except Kafka's internal ones.
  topic_sizes topics();
  /// Makes the topics that do not exist yet, and waits until every partition has a leader.
  void make_topics(const topic_sizes& wanted);
  void remove_topics(const topic_sizes& gone);
  /// Deletes every record of every topic. A compacted topic gets "delete" added to its cleanup.policy.
  void empty_topics();
  /// Produces a record, and waits until the broker has acknowledged it.
  void append(const record& sent);

  std::vector<open_transaction> open_transactions();
  void abort_transactions();

  std::vector<std::string> groups();
  group_state describe(const std::string& group);
  offsets committed_by(const std::string& group);
  /// Deletes a group and its offsets. It first evicts all members, as a dead member stays until its session expires.
  void remove_group(const std::string& group);

 private:
  using answer = owned<rd_kafka_event_t, rd_kafka_event_destroy>;
  /// Makes an admin API call, and returns the answer. `call` gets the queue on which the answer must arrive.
  answer ask(const std::function<void(rd_kafka_queue_t*)>& call);
  metadata all_metadata();

  client client_;
};

}  // namespace outboxlab::servers::kafka
