#pragma once

#include <boost/container/flat_map.hpp>
#include <optional>

#include "sim/core/history.hpp"

namespace outboxlab::model::transaction {

/// A history, summed up by transaction.
struct ledger {
  /// The position of an event in the history, if there is such an event.
  using position = std::optional<std::size_t>;

  /// What the history says of one transaction. Each position is that of the first such event.
  struct account {
    position committed;
    position rolled_back;
    position applied;
    position discarded;
    position applied_again;
    position pending;
    /// A bit for each part that has taken effect.
    std::uint32_t parts_applied = 0;
  };

  explicit ledger(const sim::history& events);

  const sim::history& history;
  boost::container::flat_map<sim::message_id, account> accounts;
  std::uint32_t all_parts = 0;
  bool ended = false;
};

}  // namespace outboxlab::model::transaction
