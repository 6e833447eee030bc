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

/// One client object of one process. After a restart it is another producer.
struct producer_id {
  member_id process;
  std::uint32_t client = 0;

  friend auto operator<=>(const producer_id&, const producer_id&) = default;
};

/// For each idempotent producer, the number that it must send next, to whichever topic.
using next_sequences = boost::container::flat_map<producer_id, std::uint64_t>;

/// One publish, as it reaches the broker.
struct publication {
  producer_id producer;
  message payload;
  /// Only from an idempotent producer.
  std::optional<sequence> stamp = {};
  /// The producer has stopped waiting for the answer.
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
    /// The dead letters as a listener gets them; null if there is no listener.
    std::unique_ptr<group> listeners;
    dead_letter_queue letters;
  };

  /// The config must outlive this.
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
  /// Call it while the host is down. A follower takes over, without the newest records.
  void fail_over();

  /// Lets read-committed groups see what a transaction that has ended was holding back.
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
    /// None for a copy that the broker has made itself, as for a retry.
    std::optional<numbered_send> origin;
  };

  /// Confirmed by the leader alone. No consumer sees it until a follower has it.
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
  /// Appends it: at once, or when a follower has it.
  void take_in(const publication& sent, std::uint32_t partition);
  void append(const publication& sent, std::uint32_t partition);
  /// A new copy for the groups, which a crash loses until it is flushed.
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
  /// In an open transaction, or behind one.
  std::list<log_record> held_;
  /// `bench` keeps none, to save memory.
  std::vector<log_record> retained_;
  /// Requeued messages whose backoff has not passed, by group.
  std::list<std::pair<std::uint16_t, message_id>> delayed_;
};

}  // namespace outboxlab::model
