#pragma once

#include <array>

#include "model/families/redis/keyspace.hpp"
#include "model/families/redis/slot.hpp"

/// Transactions on Redis Cluster.
namespace outboxlab::model::redis {

/// Nodes are counted from 0.
inline constexpr std::size_t node_count = 3;

/// Which node serves each slot: either the cluster's true map, or a client's copy, which may be out of date.
class slot_map {
 public:
  [[nodiscard]] std::size_t owner(slot hash_slot) const;
  void assign(slot moved, std::size_t node) { moved_[moved] = node; }

  /// Updates the map from a MOVED error. Returns false if the map already had that owner.
  bool learn(const reply& moved);

 private:
  std::map<slot, std::size_t> moved_;
};

/// What a node keeps for one connection.
struct session {
  std::size_t node = 0;
  bool in_multi = false;
  /// Whether a command was refused while the transaction was being queued. EXEC then fails.
  bool spoilt = false;
  bool asking = false;
  std::vector<command> queued = {};
  std::vector<std::pair<std::string, std::uint64_t>> watched = {};
};

/// Answers commands as three Redis 7.0 masters would. This class does not model time or the network.
class cluster {
 public:
  reply execute(session& on, const command& given);

  [[nodiscard]] std::size_t owner(slot hash_slot) const { return slots_.owner(hash_slot); }
  [[nodiscard]] bool migrating(slot hash_slot) const { return targets_.contains(hash_slot); }

  /// The steps of resharding: SETSLOT IMPORTING and MIGRATING, MIGRATE, and SETSLOT NODE once the last key has moved.
  void begin_migration(slot hash_slot, std::size_t target) { targets_[hash_slot] = target; }
  void migrate(const std::string& key);
  void finish_migration(slot hash_slot);

 private:
  [[nodiscard]] std::optional<reply> redirection(const session& on, std::span<const command> commands) const;
  [[nodiscard]] bool watch_broken(const session& on) const;
  reply dispatch(session& on, const command& given);
  reply run(session& on, const command& given);
  reply exec(session& on);

  std::array<keyspace, node_count> data_;
  slot_map slots_;
  std::map<slot, std::size_t> targets_;
};

}  // namespace outboxlab::model::redis
