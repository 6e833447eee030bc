#pragma once

#include "model/families/redis/servers.hpp"
#include "model/workload/request_queue.hpp"

namespace outboxlab::model::redis {

/// An application with its cluster client. It runs one transaction at a time.
class client {
 public:
  client(sim::node& host, servers& cluster, const design& config);

  void offer(const sim::request& work) { requests_.offer(work); }
  void record_pending() const;

 private:
  /// How one attempt at a transaction ends. After `again` and `refused`, none of its commands has run.
  enum class ending : std::uint8_t { done, again, refused, partly_done, unknown };

  /// The client's state that a crash loses.
  struct memory {
    slot_map slots;
    std::optional<sim::request> work;
    /// Each attempt has connections of its own.
    std::array<std::shared_ptr<servers::connection>, node_count> connections;
    /// The nodes that have been sent MULTI, in the order of their first commands.
    std::vector<std::size_t> opened;
    /// Whether the attempt met a temporary problem: a conflict, or a slot that is being migrated.
    bool worth_retrying = false;
  };

  awaitable<void> run();
  awaitable<ending> attempt();
  /// Builds the command that adds one to the counter. Returns nothing if reading the counter failed.
  awaitable<std::optional<command>> plan_update();
  /// Queues a write inside MULTI. Returns false if the connection failed.
  awaitable<bool> queue(command write);
  awaitable<ending> exec();
  awaitable<void> discard();
  /// Sends a pipeline, and gives the reply to its last command.
  awaitable<result<reply>> send(std::size_t node, const sim::operation& what, std::vector<command> pipeline);

  sim::node& host_;
  servers& servers_;
  const design& design_;
  request_queue<sim::request> requests_;
  std::vector<sim::channel> links_;
  memory memory_;
};

}  // namespace outboxlab::model::redis
