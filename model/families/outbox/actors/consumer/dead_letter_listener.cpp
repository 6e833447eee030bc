#include "model/families/outbox/actors/consumer/dead_letter_listener.hpp"

#include "model/families/outbox/events.hpp"
#include "model/families/retry.hpp"

namespace outboxlab::model::outbox {

awaitable<void> listen_for_dead_letters(sim::host& host, subscription& letters, consumer_connection& database,
                                        std::uint16_t group) {
  const auto receive = [&letters] { return letters.receive(1); };
  for (;;) {
    const deliveries received = co_await insist(host, receive);
    for (const delivery& each : received) {
      const auto record = [&] { return database.record_dead_letter(each.payload); };
      const auto acknowledge = [&] { return letters.acknowledge(each); };
      co_await insist(host, record);
      host.record({.kind = &events::alerted, .message = each.payload.id, .group = group});
      co_await insist(host, acknowledge);
    }
  }
}

}  // namespace outboxlab::model::outbox
