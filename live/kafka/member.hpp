#pragma once

#include <deque>
#include <set>

#include "live/runtime/vocabulary.hpp"
#include "servers/kafka/client.hpp"

namespace outboxlab::live::kafka {

/// One process's membership of a consumer group. A member that is not polled for a session timeout leaves its group. A
/// member that is destroyed does not tell the group, as if its process had crashed.
class member {
 public:
  /// `generations` counts partition assignments. Each delivery carries the number of its assignment.
  member(const std::string& brokers, std::string topic, properties settings, std::uint32_t& generations);
  member(const member&) = delete;
  member& operator=(const member&) = delete;
  ~member();

  /// Buffers the records that librdkafka has fetched, and handles rebalances.
  void poll();

  [[nodiscard]] bool is_assigned() const { return generation_ != 0 && !revoked_; }
  /// Whether the member has fetched each of its partitions up to that partition's offset in `ends`.
  [[nodiscard]] bool has_reached(const std::map<std::int32_t, std::int64_t>& ends) const;

  /// Takes up to `most` buffered records, one from each partition in turn.
  deliveries take(std::size_t most);
  /// Notes whether the records from the last `take` have reached the consumer. If not, they can be taken again.
  void settle_taken(bool arrived);

  /// Commits up to the smallest unfinished offset. Returns false if the member has lost the partition.
  bool acknowledge(const delivery& handled);

  void leave();

 private:
  struct partition {
    /// The fetched records, from the committed offset on.
    std::deque<delivery> records;
    std::set<std::uint64_t> finished;
    /// How many of the records have been taken, and how many of those have reached the consumer.
    std::size_t taken = 0;
    std::size_t arrived = 0;
    std::int64_t fetched_to = 0;
  };

  void on_rebalance(rd_kafka_resp_err_t event, const rd_kafka_topic_partition_list_t& given);
  void give_up_partitions();

  std::string topic_;
  std::uint32_t& generations_;
  /// The number of the current assignment, or 0 while the member has none.
  std::uint32_t generation_ = 0;
  /// Whether a rebalance waits for this member's partitions. The member releases them when its taken records are done.
  bool revoked_ = false;
  std::map<std::int32_t, partition> partitions_;
  std::int32_t last_served_ = -1;
  client client_;
};

}  // namespace outboxlab::live::kafka
