#pragma once

#include <boost/container/deque.hpp>
#include <boost/container/flat_map.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <list>

#include "model/broker/dead_letter_queue.hpp"
#include "model/broker/group.hpp"
#include "model/broker/producing.hpp"
#include "model/broker/transaction_coordinator.hpp"

namespace outboxlab::model {

/// Identifies one client object of one process. After a restart, the client counts as a new producer.
struct producer_id {
  member_id process;
  std::uint32_t client = 0;

  friend auto operator<=>(const producer_id&, const producer_id&) = default;
};

/// The sequence number that each idempotent producer must send next. One sequence covers all topics.
using next_sequences = boost::container::flat_map<producer_id, std::uint64_t>;

/// One publish, as it reaches the broker.
struct publication {
  producer_id producer;
  message payload;
  /// The sequence number. Only an idempotent producer sends one.
  std::optional<sequence> stamp = {};
  /// Whether the producer has stopped waiting for the answer.
  bool late = false;
  std::shared_ptr<const transaction_state> transaction = {};
};

/// Takes publishes, and gives every consumer group a copy of each message.
class topic {
 public:
  /// What the topic keeps for one group.
  struct reader {
    const reader_config& config;
    std::unique_ptr<group> consumers;
    /// The group through which a listener reads the dead letters. Null if there is no listener.
    std::unique_ptr<group> listeners;
    dead_letter_queue letters;
  };

  /// The config must outlive this object.
  topic(sim::node& host, const topic_config& config, next_sequences& expected);
  topic(const topic&) = delete;
  topic& operator=(const topic&) = delete;
  ~topic() = default;

  [[nodiscard]] sim::node& host() const { return host_; }
  [[nodiscard]] const broker_config& config() const { return config_; }
  [[nodiscard]] std::vector<reader>& readers() { return readers_; }

  result<confirmation> publish(const publication& sent);
  void commit_half(const message& payload);
  void requeue(reader& from, const delivery& failed, duration after);
  void dead_letter(sim::node& consumer, reader& from, const message& payload);

  void resize();
  void unbind(duration length);
  void redrive();
  void redrive_dead_letters(duration after);
  /// Fails over to a follower, which lacks the newest records. The host must be down.
  void fail_over();

  /// After a transaction has ended, delivers the records that waited for it to the read-committed groups.
  void release_held_records();

  void record_pending() const;
  [[nodiscard]] std::vector<std::string> evidence(message_id about) const;

 private:
  struct numbered_send {
    producer_id producer;
    std::uint64_t number;
  };

  struct unflushed_copy {
    instant at;
    stored_message copy;
    /// The producer and sequence number. Empty for a copy that the broker made itself, such as a requeued message.
    std::optional<numbered_send> origin;
  };

  /// A record that only the leader has confirmed. Consumers see the record only after a follower has it.
  struct unreplicated_copy {
    instant at;
    publication sent;
    std::uint32_t partition;
  };

  struct log_record {
    stored_message copy;
    std::uint32_t partition;
    std::shared_ptr<const transaction_state> transaction;

    [[nodiscard]] transaction_state state() const { return transaction ? *transaction : transaction_state::committed; }
  };

  void tell_groups(void (group::*news)());
  [[nodiscard]] std::uint32_t route(key_id key);
  bool within_dedupe_window(message_id id);
  /// Appends a publish to the log. With `acks = "leader"`, this waits until a follower has the record.
  void take_in(const publication& sent, std::uint32_t partition);
  void append(const publication& sent, std::uint32_t partition);
  /// Makes a new copy of a message for the groups. A crash loses the copy if it is not yet flushed.
  stored_message written(const message& payload, std::uint32_t attempts = 0, std::optional<numbered_send> origin = {});
  void store(const stored_message& copy, std::uint32_t partition,
             const std::shared_ptr<const transaction_state>& transaction = {});
  void lose_unflushed();

  sim::node& host_;
  const broker_config& config_;
  next_sequences& expected_;
  std::vector<reader> readers_;
  std::size_t partitions_;
  partitioner partitioner_{config_.routing};
  std::uint64_t last_serial_ = 0;
  int unbound_ = 0;
  boost::unordered_flat_map<message_id, instant> first_stored_;
  boost::container::deque<unflushed_copy> unflushed_;
  std::list<unreplicated_copy> unreplicated_;
  /// The records that read-committed groups cannot see yet: those in an open transaction, or behind one.
  std::list<log_record> held_;
  /// Every stored record, for redrives and evidence. `bench` keeps none, to save memory.
  std::vector<log_record> retained_;
  /// Requeued messages whose backoff has not passed, by group.
  std::list<std::pair<std::uint16_t, message_id>> delayed_;
};

}  // namespace outboxlab::model
