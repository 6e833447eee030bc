#pragma once

#include "live/kafka/member.hpp"
#include "live/runtime/real_broker.hpp"
#include "model/broker/producing.hpp"
#include "servers/kafka/log_reader.hpp"

namespace outboxlab::live::kafka {

/// A Kafka topic with the design's partitions. Each group gets a Kafka consumer group and a dead-letter topic.
class topic final : public real_broker {
 public:
  /// Throws `input_error` if the cluster cannot be reached, or refuses.
  topic(std::string brokers, const design& config);
  topic(const topic&) = delete;
  topic& operator=(const topic&) = delete;
  ~topic() override { remove_all(); }

  std::unique_ptr<producer> connect_producer(const link& via, const sim::operation& publish) override;
  std::unique_ptr<subscription> subscribe(const link& via, std::uint16_t group) override;
  /// Makes each subscription join its group, and waits for the rebalances.
  void warm_up() override;
  [[nodiscard]] bool has_work() override { return !pending().empty(); }
  sim::history take_facts() override;

 private:
  friend class log_producer;
  friend class log_subscription;

  [[nodiscard]] std::string group_name(std::uint16_t group) const {
    return fmt::format("{}.group-{}", name_, group + 1);
  }
  [[nodiscard]] std::string dead_letters_of(std::uint16_t group) const { return group_name(group) + ".dead"; }
  [[nodiscard]] topic_sizes all_topics() const;
  sim::history pending();
  void remove_all();

  const design& design_;
  std::string brokers_;
  std::string name_;
  cluster cluster_;
  log_reader every_copy_;
  /// A reader that uses the consumers' isolation level.
  log_reader as_consumers_;
  partitioner partitioner_;
  /// For each partition, the offset after the last record that Kafka has confirmed to a producer.
  std::map<std::int32_t, std::int64_t> ends_;
  /// The records that have been delivered at least once, as group, partition and offset.
  std::set<std::tuple<std::uint16_t, std::uint32_t, std::uint64_t>> ever_offered_;
  std::uint32_t generations_ = 0;
  /// For each subscription, a function that returns its member. The function first joins the group if needed.
  std::vector<std::function<member&()>> members_;
};

}  // namespace outboxlab::live::kafka
