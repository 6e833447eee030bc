#pragma once

#include <map>

#include "model/broker/broker.hpp"
#include "model/broker/half_ports.hpp"
#include "model/workload/request_queue.hpp"

namespace outboxlab::model {

/// The broker's half messages, and its scan that checks back with the producers.
class half_store {
 public:
  /// Makes the store for the producers of one service.
  half_store(broker& owner, const producer_config& config);

  /// Adds a producer to the group. The broker sends its check-backs to the producer through `checks`.
  std::unique_ptr<half_producer> connect(sim::node& producer, request_queue<half_message>& checks);

  void record_pending() const;
  [[nodiscard]] std::string evidence(message_id about) const;

 private:
  class link;

  struct held_half {
    half_message half;
    instant stored_at;
  };

  struct producer_link {
    sim::channel channel;
    request_queue<half_message>& checks;
  };

  result<half_message> store(half_message half);
  void end(const half_message& half, half_verdict verdict);
  void schedule_scan();
  void scan();
  void check(half_message& half);
  void lose_unflushed();

  broker& broker_;
  sim::node& host_;
  const producer_config& config_;
  std::list<producer_link> producers_;
  /// The half messages that have no verdict yet, by serial number.
  std::map<std::uint64_t, held_half> unresolved_;
  /// With async durability: the half messages whose verdict a crash could still undo, each with the verdict's time.
  std::list<std::pair<instant, held_half>> just_resolved_;
  std::vector<message_id> parked_;
  std::uint64_t last_serial_ = 0;
  bool scan_scheduled_ = false;
};

}  // namespace outboxlab::model
