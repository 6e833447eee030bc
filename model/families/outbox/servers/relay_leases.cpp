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

std::size_t relay_leases::heir_of(std::size_t share_index) const {
  while (!alive_[share_index].held()) {
    share_index = (share_index + 1) % relays_;
  }
  return share_index;
}

share_set relay_leases::claim_shares(sim::node& claimant, std::size_t relay, std::size_t shares, duration length) {
  if (shares_.empty()) {
    // All count as alive at first, or the first relay to ask would take every share.
    const sim::lease unheld(host_, sim::lease::clock::wall);
    shares_ = std::vector(shares, share{unheld});
    alive_ = std::vector(relays_, unheld);
    std::ranges::for_each(alive_, [length](sim::lease& each) { each.renew(length); });
  }
  alive_[relay].renew(length);

  share_set mine{.held = 0, .of = shares};
  for (std::size_t index = 0; index < shares; ++index) {
    auto& [term, holder] = shares_[index];
    const bool wanted = shares == 1 || heir_of(index) == relay;
    if (wanted && (holder == &claimant || !term.held())) {
      if (!term.held()) {
        term.show_in(claimant.id());
      }
      term.renew(length);
      if (const sim::node* before = std::exchange(holder, &claimant); before != nullptr && before != &claimant) {
        claimant.record({.kind = &events::took_share, .value = static_cast<std::int64_t>(number(before->id()))});
      }
      mine.held |= std::uint64_t{1} << index;
    } else if (holder == &claimant && term.held()) {
      term.release();
    }
  }
  return mine;
}

}  // namespace outboxlab::model::outbox
