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
  /// How one attempt at a transaction ends. After `again` and `refused`, nothing of it has run.
  enum class ending : std::uint8_t { done, again, refused, partly_done, unknown };

  /// Lost in a crash.
  struct memory {
    slot_map slots;
    std::optional<sim::request> work;
    /// Each attempt has connections of its own.
    std::array<std::shared_ptr<servers::connection>, node_count> connections;
    /// The nodes that have been sent MULTI, in the order of their first commands.
    std::vector<std::size_t> opened;
    /// The attempt has met something that will pass: a conflict, or a slot on the move.
    bool worth_retrying = false;
  };

  awaitable<void> run();
  awaitable<ending> attempt();
  /// The command that adds one to the counter; none if the read failed.
  awaitable<std::optional<command>> plan_update();
  /// False if a connection failed.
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
