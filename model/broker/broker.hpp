#pragma once

#include <boost/container/deque.hpp>
#include <boost/container/flat_map.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "model/broker/group.hpp"
#include "sim/kernel/resource.hpp"

namespace outboxlab::model {

/// One topic: takes publishes, and gives every consumer group a copy of each message.
class broker {
 public:
  broker(sim::node& host, const topic_config& config);

  [[nodiscard]] sim::node& host() const { return host_; }
  [[nodiscard]] const topic_config& topic() const { return topic_; }
  [[nodiscard]] sim::resource& workers() { return workers_; }
  /// Returns how long one more publish queues and takes.
  duration book_publish() { return workers_.book(topic_.publish_cost, topic_.costs.network); }
  [[nodiscard]] group& group_at(std::size_t index) const { return *groups_[index]; }
  /// Only in a design with a listener.
  [[nodiscard]] group& dead_letters_of(std::size_t index) const { return *dead_letter_queues_[index]; }

  /// `late` if the producer has stopped waiting for the answer.
  result<confirmation> publish(member_id producer, const message& payload, std::optional<sequence> stamp, bool late);
  void commit_half(const message& payload);
  void requeue(std::uint16_t group_index, const delivery& failed, duration after);
  void dead_letter(sim::node& consumer, std::uint16_t group_index, const message& payload);

  void resize();
  void unbind(duration length);
  void redrive();

  void record_pending() const;
  [[nodiscard]] std::vector<std::string> evidence(message_id about) const;

 private:
  struct unflushed_copy {
    instant at;
    stored_message copy;
    member_id producer;
    std::uint64_t sequence_number;
  };

  [[nodiscard]] std::uint32_t route(key_id key);
  bool within_dedupe_window(message_id id);
  void append(const message& payload, std::uint32_t partition, member_id producer, std::uint64_t sequence_number);
  void store(const stored_message& copy, std::uint32_t partition);
  void lose_unflushed();

  sim::node& host_;
  topic_config topic_;
  const broker_config& config_ = topic_.broker;
  sim::resource workers_;
  std::vector<std::unique_ptr<group>> groups_;
  std::vector<std::unique_ptr<group>> dead_letter_queues_;
  bool dead_letters_readable_;
  std::size_t partitions_;
  std::size_t next_partition_ = 0;
  std::uint64_t last_serial_ = 0;
  int unbound_ = 0;
  /// For each idempotent producer, the number that it must send next.
  boost::container::flat_map<member_id, std::uint64_t> expected_;
  boost::unordered_flat_map<message_id, instant> first_stored_;
  boost::container::deque<unflushed_copy> unflushed_;
  /// `bench` keeps neither of these, to save memory.
  std::vector<message> retained_;
  std::vector<message_id> dead_letters_;
  /// Requeued messages whose backoff has not passed, by group.
  std::list<std::pair<std::uint16_t, message_id>> delayed_;
};

std::unique_ptr<producer> connect_producer(sim::node& from, broker& to, const sim::operation& publish);

/// Also keeps up the heartbeat, as a client library does behind its user's back.
std::unique_ptr<subscription> subscribe(sim::node& from, broker& to, std::uint16_t group_index);

std::unique_ptr<subscription> subscribe_to_dead_letters(sim::node& from, broker& to, std::uint16_t group_index);

}  // namespace outboxlab::model
