#include "model/families/outbox/actors/consumer/stored_subscription.hpp"

namespace outboxlab::model::outbox {

stored_subscription::stored_subscription(sim::host& host, subscription& broker, connection_source connect,
                                         const consumer_config& config, drain& work)
    : forwarding_subscription(broker),
      host_(host),
      drain_(work),
      connect_(std::move(connect)),
      config_(config),
      reader_(connect_()) {
  host.spawn(take_in(connect_()));
}

awaitable<void> stored_subscription::take_in(consumer_connection& database) {
  const auto receive = [this] { return inner().receive(config_.prefetch); };
  for (;;) {
    const deliveries received = co_await insist(host_, receive);
    if (drain_.requested()) {
      co_return;
    }
    drain_.take(received.size());
    for (const delivery& each : received) {
      const auto store = [&] { return database.store(each, 0s); };
      const auto acknowledge = [&] { return inner().acknowledge(each); };
      co_await insist(host_, store);
      co_await insist(host_, acknowledge);
      drain_.finish();
    }
  }
}

awaitable<result<deliveries>> stored_subscription::receive(std::size_t most) {
  for (sim::cycle polling;;) {
    result<deliveries> due = co_await reader_.read_stored(in_hand_, most);
    if (due && !due->empty()) {
      std::ranges::transform(*due, std::back_inserter(in_hand_), &delivery::receipt);
      host_.changed();
      co_return due;
    }
    co_await host_.idle(polling, config_.poll);
  }
}

template <class Statement>
awaitable<result<done>> stored_subscription::on_spare_connection(Statement run) {
  consumer_connection* database = spare_.empty() ? &connect_() : spare_.back();
  std::erase(spare_, database);
  const result<done> answer = co_await run(*database);
  spare_.push_back(database);
  co_return answer;
}

awaitable<result<done>> stored_subscription::acknowledge(const delivery& handled) {
  const auto remove = [&handled](consumer_connection& database) { return database.remove_stored(handled); };
  const result<done> removed = co_await on_spare_connection(remove);
  if (removed) {
    std::erase(in_hand_, handled.receipt);
  }
  co_return removed;
}

awaitable<result<done>> stored_subscription::requeue(const delivery& failed, duration after) {
  return on_spare_connection([&failed, after](consumer_connection& database) { return database.store(failed, after); });
}

}  // namespace outboxlab::model::outbox
