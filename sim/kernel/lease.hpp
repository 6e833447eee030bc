#pragma once

#include "sim/kernel/scheduler.hpp"

namespace outboxlab::sim {

/// A server's record that something is held until a deadline, unless it is renewed. Use a lease instead of a plain
/// timestamp: a renewal before the deadline does not count as a change, so the simulator can skip heartbeat loops.
class lease {
 public:
  enum class clock : std::uint8_t { monotonic, wall };

  lease(node& server, clock by) : server_(server) {
    if (by == clock::wall) {
      server.note_wall_clock_use();
      expiry_.clock = &server;
    }
  }

  [[nodiscard]] bool held() const { return server_.now() < expiry_.at; }

  void renew(duration length) {
    scheduler& scheduler = server_.scheduler();
    scheduler.quiet().renew(expiry_, length, scheduler.origin());
    scheduler.spans().end_at(shown_, expiry_.at);
  }

  /// Makes pictures draw the lease, from this moment on, in the lane of `holder`.
  void show_in(node_id holder) {
    shown_ = server_.scheduler().spans().open({holder, "lease", server_.now(), expiry_.at});
  }

  void release() {
    server_.scheduler().spans().end_at(shown_, std::min(expiry_.at, server_.now()));
    expiry_.at = {};
    expiry_.unlink();
    server_.changed();
  }

 private:
  node& server_;
  expiry expiry_;
  span_log::handle shown_;
};

}  // namespace outboxlab::sim
