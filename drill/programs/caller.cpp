#include "drill/programs/caller.hpp"

namespace outboxlab::drill {

bool caller::pause(sim::duration length) {
  if (!life() || !life()->pause(socket())) {
    return false;
  }
  all_.after(length, [&all = all_, node = sim::to_id<sim::node_id>(node_), paused = std::weak_ptr(life())] {
    all.note({.kind = &sim::events::resumed, .node = node});
    if (const auto still_there = paused.lock()) {
      still_there->resume();
    }
  });
  return true;
}

void caller::cut_off(sim::duration length) {
  for (const std::size_t node : all_copies()) {
    const std::vector<proxy*> proxies = all_.nodes_[node]->proxies_for(way_);
    std::ranges::for_each(proxies, &proxy::close);
    all_.after(length, [&all = all_, node, proxies] {
      all.note({.kind = &sim::events::reconnected, .node = sim::to_id<sim::node_id>(node)});
      std::ranges::for_each(proxies, &proxy::reopen);
    });
  }
}

bool caller::restart_server() {
  if (server_part* part = way_.restartable) {
    // Alarms run on the thread that also queries the servers, so the server cannot die in the middle of a query.
    all_.time_.set_alarm({}, [&all = all_, part] {
      part->restart();
      all.restarting_.insert(part);
    });
    return true;
  }
  return std::ranges::count_if(way_.copies, [this](std::size_t each) { return all_.nodes_[each]->kill(); }) > 0;
}

bool caller::deliver_again(sim::message_id message) try {
  for (const std::size_t node : all_copies()) {
    for (const auto& [messages, deliver] : all_.nodes_[node]->status().traffic.redeliveries) {
      if ((messages & set_of(message)) != 0) {
        deliver();
        return true;
      }
    }
  }
  return false;
} catch (const std::runtime_error& /*the_broker_has_refused_the_copy*/) {
  return false;
}

message_set caller::repeatable_deliveries() const {
  message_set found = 0;
  for (const std::size_t node : all_copies()) {
    std::ranges::for_each(all_.nodes_[node]->status().traffic.redeliveries,
                          [&found](const auto& each) { found |= each.first; });
  }
  return found;
}

void caller::record(sim::event what) {
  what.node = sim::to_id<sim::node_id>(node_);
  all_.note(what);
}

}  // namespace outboxlab::drill
