#include "model/families/outbox/actors/ownership.hpp"

namespace outboxlab::model::outbox {
namespace {

class every_key final : public ownership {
 public:
  awaitable<share_set> hold() override { co_return share_set{}; }
};

/// A leader is the holder of the only share.
class leased_shares final : public ownership {
 public:
  leased_shares(relay_connection& database, std::size_t relay, std::size_t shares, duration lease)
      : database_(database), relay_(relay), shares_(shares), lease_(lease) {}

  awaitable<share_set> hold() override {
    const result<share_set> claimed = co_await database_.claim_shares(relay_, shares_, lease_);
    co_return claimed ? *claimed : share_set{.held = 0};
  }

 private:
  relay_connection& database_;
  std::size_t relay_;
  std::size_t shares_;
  duration lease_;
};

}  // namespace

std::unique_ptr<ownership> make_ownership(relay_connection& database, const relay_setup& setup, std::size_t relay) {
  switch (setup.coordination) {
    case coordination_kind::leader:
      return std::make_unique<leased_shares>(database, relay, 1, setup.lease);
    case coordination_kind::partition:
      return std::make_unique<leased_shares>(database, relay, setup.count, setup.lease);
    default:
      return std::make_unique<every_key>();
  }
}

}  // namespace outboxlab::model::outbox
