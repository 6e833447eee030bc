#pragma once

#include <functional>
#include <map>
#include <memory>

#include "model/broker/ports.hpp"
#include "sim/kernel/node.hpp"

namespace outboxlab::model {

enum class transaction_state : std::uint8_t { open, committed, aborted };

/// A transactional id, and an epoch. Each new holder of the id gets a new epoch.
struct transaction_holder {
  std::uint32_t id;
  std::uint32_t epoch;
};

/// The transactions of a log broker. They survive its crashes.
class transaction_coordinator {
 public:
  /// `on_end` is called after each commit and abort.
  transaction_coordinator(sim::node& host, std::function<void()> on_end) : host_(host), on_end_(std::move(on_end)) {}

  transaction_holder take_id(std::uint32_t id);

  /// Returns the holder's open transaction, and begins one if needed. Returns null if the holder is fenced.
  std::shared_ptr<const transaction_state> join(transaction_holder by, message_id about, duration timeout);

  confirmation commit(transaction_holder by, sim::node& producer);

 private:
  struct id_state {
    std::uint32_t epoch = 0;
    std::shared_ptr<transaction_state> open;
    message_id first_message{};
  };

  void fence(id_state& own);

  sim::node& host_;
  std::function<void()> on_end_;
  std::map<std::uint32_t, id_state> ids_;
};

}  // namespace outboxlab::model
