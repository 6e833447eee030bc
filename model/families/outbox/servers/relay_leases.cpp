#include "model/families/outbox/servers/relay_leases.hpp"

#include "model/families/outbox/events.hpp"

namespace outboxlab::model::outbox {

lease_token relay_leases::grant(node_id holder, duration length) {
  std::erase_if(tokens_, [](const auto& each) { return !each.second.held(); });
  const auto token = to_id<lease_token>(++last_token_);
  renew(token, length);
  tokens_.at(token).show_in(holder);
  return token;
}

void relay_leases::end(lease_token token) {
  if (auto ended = tokens_.extract(token)) {
    ended.mapped().release();
  }
}

void relay_leases::renew(lease_token token, duration length) {
  tokens_.try_emplace(token, host_, sim::lease::clock::wall).first->second.renew(length);
}

bool relay_leases::held(lease_token token) const {
  const auto found = tokens_.find(token);
  return found != tokens_.end() && found->second.held();
}

std::size_t relay_leases::assignee_of(std::size_t shard_index) const {
  while (!alive_[shard_index].held()) {
    shard_index = (shard_index + 1) % relays_;
  }
  return shard_index;
}

shard_set relay_leases::claim_shards(sim::node& claimant, std::size_t relay, std::size_t shards, duration length) {
  if (shards_.empty()) {
    // All relays count as alive at first. Otherwise the first one to ask would take every shard.
    const sim::lease unheld(host_, sim::lease::clock::wall);
    shards_ = std::vector(shards, shard{unheld});
    alive_ = std::vector(relays_, unheld);
    std::ranges::for_each(alive_, [length](sim::lease& each) { each.renew(length); });
  }
  alive_[relay].renew(length);

  shard_set mine{.held = 0, .count = shards};
  for (std::size_t index = 0; index < shards; ++index) {
    auto& [term, holder] = shards_[index];
    const bool wanted = shards == 1 || assignee_of(index) == relay;
    if (wanted && (holder == &claimant || !term.held())) {
      if (!term.held()) {
        term.show_in(claimant.id());
      }
      term.renew(length);
      if (const sim::node* before = std::exchange(holder, &claimant); before != nullptr && before != &claimant) {
        claimant.record({.kind = &events::took_shard, .value = static_cast<std::int64_t>(number(before->id()))});
      }
      mine.held |= std::uint64_t{1} << index;
    } else if (holder == &claimant && term.held()) {
      term.release();
    }
  }
  return mine;
}

}  // namespace outboxlab::model::outbox
