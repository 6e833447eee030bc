#pragma once

#include <deque>

#include "sim/kernel/scheduler.hpp"
#include "sim/kernel/signal.hpp"

namespace outboxlab::model::database {

class pool_user;

/// The connections that the handlers of one database share. Only `bench` has a pool. `check` needs none, because a wait
/// for a connection is just a delay, and `check` already injects delays.
class pool {
 public:
  explicit pool(std::size_t size) : size_(size), free_(size) {}

  /// The total time for which transactions have held connections, divided by the size of the pool.
  [[nodiscard]] duration busy() const { return busy_ / static_cast<duration::rep>(size_); }

 private:
  friend class pool_user;

  std::size_t size_;
  std::size_t free_;
  std::deque<pool_user*> waiting_;
  duration busy_{};
};

/// One handler's use of the pool. It holds a connection from the start of a transaction to its end.
class pool_user {
 public:
  pool_user(pool& shared, sim::node& host) : pool_(shared), host_(host) {}

  /// Takes a connection, or a place in the queue for one. It does not wait, because `begin` does not wait either.
  void request();
  /// Whether the next statement must first call `wait`.
  [[nodiscard]] bool is_held_up() const { return queued_at_.has_value(); }
  /// Waits for the connection. Then waits again, for the time that the handler has worked since `request`. A real
  /// handler would get the connection first, and would hold it during that work.
  awaitable<void> wait();
  /// Gives back the connection, or the place in the queue.
  void release();

 private:
  void take();

  pool& pool_;
  sim::node& host_;
  std::optional<instant> queued_at_;
  std::optional<instant> taken_at_;
  sim::signal taken_;
};

}  // namespace outboxlab::model::database
