// The settings of one service in a multi-service system. They are derived from the settings of a single hop.

#include "model/families/outbox/family.hpp"

namespace outboxlab::model::outbox {

std::vector<setting> settings_of_service(const sagas::system& whole, std::size_t service) {
  const sagas::service& owner = whole.services[service];
  std::vector<setting> own = settings_of<member_config>();
  std::ranges::copy_if(outbox_family().settings, std::back_inserter(own), [](const setting& each) {
    return each.path == "workload.writers" || (each.table() != "workload" && each.table() != "faults");
  });
  for (setting& each : own) {
    const bool is_for_sending =
        each.table() == "service" || each.table() == "half" || each.table() == "relay" || each.table() == "broker";
    const bool is_for_reading = each.table() == "consumer" || each.path == "unmatched";
    if ((is_for_sending && !whole.sends(service)) || (is_for_reading && !whole.reads(service))) {
      each.remedies.clear();
      each.is_assumption = false;
    }
    if (each.path == "workload.writers" || each.path == "consumer.count") {
      each.when("pods", {std::int64_t{0}});
    }
    // The senders decide what kind of topic a service reads. The reader's own `broker.kind` plays no part.
    std::erase_if(each.conditions,
                  [&](const setting::condition& needed) { return is_for_reading && needed.path == "broker.kind"; });
    each.path.insert(0, settings_prefix(owner));
    std::ranges::for_each(each.conditions,
                          [&](setting::condition& needed) { needed.path.insert(0, settings_prefix(owner)); });
  }
  return own;
}

}  // namespace outboxlab::model::outbox
