#include "model/families/outbox/actors/janitor.hpp"

#include <set>

#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {
namespace {

// Makes missing charges and refunds extra charges. If a call fails or races with a handler, the next round fixes that.
awaitable<void> settle_differences(external_api& outside, wanted_actions actions, std::vector<charge> charges) {
  std::set<message_id> charged(actions.revoked.begin(), actions.revoked.end());
  for (const charge& each : charges) {
    if (!charged.insert(each.business).second) {
      co_await outside.refund(each);
    }
  }
  for (const message_id business : actions.wanted) {
    if (charged.insert(business).second) {
      const message cause{.id = business, .business = business};
      co_await outside.make_charge(cause, std::nullopt);
    }
  }
}

}  // namespace

awaitable<void> sweep(sim::host& host, relay_connection& outbox, consumer_connection& inbox,
                      const cleanup_config& config) {
  for (sim::cycle rounds;;) {
    co_await host.idle(rounds, sweep_interval);
    co_await outbox.purge(config.deletes, config.outbox_retention);
    const result<message_id> first = co_await inbox.purge(config.inbox_retention);
    if (first) {
      co_await host.pass(points::janitor_after_delete, *first);
    }
  }
}

awaitable<result<wanted_actions>> actions_for_effects(consumer_connection& database) {
  auto effects = co_await database.list_effects();
  if (!effects) {
    co_return effects.error();
  }
  wanted_actions actions{std::move(*effects)};
  co_return actions;
}

awaitable<void> reconcile(sim::host& host, action_lister list_actions, external_api& outside, duration interval) {
  for (sim::cycle rounds;;) {
    co_await host.idle(rounds, interval);
    auto actions = co_await list_actions();
    auto charges = co_await outside.list_charges(message_id::none);
    if (actions && charges) {
      co_await settle_differences(outside, std::move(*actions), std::move(*charges));
    }
  }
}

}  // namespace outboxlab::model::outbox
