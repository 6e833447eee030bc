#pragma once

#include <map>

#include "model/families/outbox/ports/outbox.hpp"
#include "sim/kernel/lease.hpp"

namespace outboxlab::model::outbox {

/// The relays' leases in the database: leases on rows, by token, and leases on shards. They use the database's clock.
class relay_leases {
 public:
  relay_leases(sim::node& database, std::size_t relays) : host_(database), relays_(relays) {}

  lease_token grant(node_id holder, duration length);
  void renew(lease_token token, duration length);
  void end(lease_token token);
  [[nodiscard]] bool held(lease_token token) const;

  /// Renews and returns a relay's shards. A single shard stays with its holder. With several, shard N goes to relay N,
  /// or to the next relay that is alive.
  shard_set claim_shards(sim::node& claimant, std::size_t relay, std::size_t shards, duration length);

 private:
  struct shard {
    sim::lease term;
    const sim::node* holder = nullptr;
  };

  [[nodiscard]] std::size_t assignee_of(std::size_t shard_index) const;

  sim::node& host_;
  std::size_t relays_;
  std::uint32_t last_token_ = 0;
  std::map<lease_token, sim::lease> tokens_;
  std::vector<sim::lease> alive_;
  std::vector<shard> shards_;
};

}  // namespace outboxlab::model::outbox
