#pragma once

#include <span>

#include "model/broker/topic.hpp"
#include "sim/kernel/resource.hpp"

namespace outboxlab::model {

/// The topics of one server, and what they share.
class broker {
 public:
  /// `topics` must not be empty, and must outlive this object.
  broker(sim::node& host, std::span<const topic_config> topics)
      : host_(host),
        workers_(host, topics.front().broker.connections),
        transactions_(host, [this] { std::ranges::for_each(topics_, &topic::release_held_records); }) {
    for (const topic_config& each : topics) {
      topics_.push_back(std::make_unique<topic>(host, each, expected_));
    }
  }

  [[nodiscard]] sim::node& host() const { return host_; }
  [[nodiscard]] const std::vector<std::unique_ptr<topic>>& topics() const { return topics_; }
  [[nodiscard]] topic& topic_of(const message& payload) const { return *topics_[payload.topic]; }
  [[nodiscard]] sim::resource& workers() { return workers_; }
  [[nodiscard]] transaction_coordinator& transactions() { return transactions_; }

  /// Books the work of one more publish, and returns how long the publish takes, including the time in the queue.
  duration book_publish(const producer_config& by) {
    return by.batched_publish_cost > 0s
               ? workers_.book_in_batch(by.publish_cost, by.batched_publish_cost, by.costs.network)
               : workers_.book(by.publish_cost, by.costs.network);
  }

  std::uint32_t new_client() { return ++clients_; }

 private:
  sim::node& host_;
  sim::resource workers_;
  transaction_coordinator transactions_;
  next_sequences expected_;
  std::uint32_t clients_ = 0;
  std::vector<std::unique_ptr<topic>> topics_;
};

std::unique_ptr<producer> connect_producer(sim::node& from, broker& to, const producer_config& config,
                                           const sim::operation& publish);

/// Joins a consumer group. The subscription also sends heartbeats in the background, as a client library does.
std::unique_ptr<subscription> subscribe(sim::node& from, topic& to, topic::reader& as);
std::unique_ptr<subscription> subscribe_to_dead_letters(sim::node& from, topic& to, topic::reader& as);

}  // namespace outboxlab::model
