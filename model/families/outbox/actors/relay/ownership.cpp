#include "model/families/outbox/actors/relay/ownership.hpp"

namespace outboxlab::model::outbox {
namespace {

class every_key final : public ownership {
 public:
  awaitable<shard_set> hold() override { co_return shard_set{}; }
};

/// Holds a lease on each of the relay's shards of the keys. Leader election is the special case with only one shard.
class leased_shards final : public ownership {
 public:
  leased_shards(relay_connection& database, std::size_t relay, std::size_t shards, duration lease)
      : database_(database), relay_(relay), shards_(shards), lease_(lease) {}

  awaitable<shard_set> hold() override {
    const result<shard_set> claimed = co_await database_.claim_shards(relay_, shards_, lease_);
    co_return claimed ? *claimed : shard_set{.held = 0};
  }

 private:
  relay_connection& database_;
  std::size_t relay_;
  std::size_t shards_;
  duration lease_;
};

}  // namespace

std::unique_ptr<ownership> make_ownership(relay_connection& database, const relay_config& config, std::size_t relay) {
  switch (config.coordination) {
    case coordination_kind::leader:
      return std::make_unique<leased_shards>(database, relay, 1, config.lease);
    case coordination_kind::partition:
      return std::make_unique<leased_shards>(database, relay, config.count, config.lease);
    default:
      return std::make_unique<every_key>();
  }
}

}  // namespace outboxlab::model::outbox
