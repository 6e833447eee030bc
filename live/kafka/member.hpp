#pragma once

#include <deque>
#include <set>

#include "live/runtime/vocabulary.hpp"
#include "servers/kafka/client.hpp"

namespace outboxlab::live::kafka {

/// One process's membership of a consumer group. It lasts while `poll` is called; a member that is not polled for a
/// session leaves its group, and one that is destroyed says no goodbye.
class member {
 public:
  /// `generations` counts assignments, so that a delivery tells to which it belongs.
  member(const std::string& brokers, std::string topic, properties settings, std::uint32_t& generations);
  member(const member&) = delete;
  member& operator=(const member&) = delete;
  ~member();

  /// Takes in what the library has fetched, and serves rebalances.
  void poll();

  [[nodiscard]] bool is_assigned() const { return generation_ != 0 && !revoked_; }
  /// Whether it has fetched each of its partitions up to this offset.
  [[nodiscard]] bool has_reached(const std::map<std::int32_t, std::int64_t>& ends) const;

  /// One from each partition in turn.
  deliveries take(std::size_t most);
  /// Says whether the last that were taken have reached the consumer. If not, they can be taken again.
  void settle_taken(bool arrived);

  /// Commits up to the smallest unfinished offset. False if the partition is no longer its own.
  bool acknowledge(const delivery& handled);

  void leave();

 private:
  struct partition {
    /// From the committed offset on.
    std::deque<delivery> records;
    std::set<std::uint64_t> finished;
    /// How many of the records have been taken, and how many have arrived.
    std::size_t taken = 0;
    std::size_t arrived = 0;
    std::int64_t fetched_to = 0;
  };

  void on_rebalance(rd_kafka_resp_err_t event, const rd_kafka_topic_partition_list_t& given);
  void give_up_partitions();

  std::string topic_;
  std::uint32_t& generations_;
  /// 0 while it has no assignment.
  std::uint32_t generation_ = 0;
  /// The group waits for it to give its partitions up, which it does once it has finished what it has taken.
  bool revoked_ = false;
  std::map<std::int32_t, partition> partitions_;
  std::int32_t last_served_ = -1;
  client client_;
};

}  // namespace outboxlab::live::kafka
