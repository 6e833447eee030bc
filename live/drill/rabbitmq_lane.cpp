#include "live/drill/lane_broker.hpp"

#include <poll.h>

#include <algorithm>

namespace outboxlab::live::drill {

template <class Call>
bool lane_broker::attempt(Call call) {
  const std::scoped_lock lock(guard_);
  if (!connection_) {
    connection_.emplace(url_).ask_for_confirms();
  }
  try {
    call(*connection_);
    return true;
  } catch (const std::runtime_error& /*refusal*/) {
    connection_.reset();
    return false;
  }
}

lane_broker::lane_broker(std::string url, const wire::traffic_notes& setup) : url_(std::move(url)) {
  for (const std::string& each : setup.declarations) {
    attempt([&each](rabbitmq::connection& broker) { broker.declare(std::string_view(each)); });
    // Its answer is still unread.
    connection_.reset();
  }
  learn(setup);
}

void lane_broker::learn(const wire::traffic_notes& seen) {
  const std::scoped_lock lock(guard_);
  queues_.insert(seen.queues.begin(), seen.queues.end());
  consumed_.insert(seen.consumed_queues.begin(), seen.consumed_queues.end());
  // The broker names these itself, and they go with their connections.
  std::erase_if(consumed_, [](const std::string& each) { return each.empty() || each.starts_with("amq."); });
  queues_.erase("");
}

void lane_broker::reset() {
  std::erase_if(queues_, [this](const std::string& each) {
    return !attempt([&each](rabbitmq::connection& broker) { broker.purge(each); });
  });
}

void lane_broker::ensure(const std::string& queue) {
  if (!attempt([&queue](rabbitmq::connection& broker) { broker.count(queue); })) {
    attempt([&queue](rabbitmq::connection& broker) { broker.declare(queue, {}); });
  }
  learn({.queues = {queue}});
}

void lane_broker::publish(const wire::amqp_message& message) {
  const bool confirmed = attempt([&message](rabbitmq::connection& broker) {
    broker.publish(message);
    pollfd answer{broker.socket(), POLLIN, 0};
    while (!broker.next_notice()) {
      if (::poll(&answer, 1, 30'000) == 0) {
        throw std::runtime_error("no confirm");
      }
    }
  });
  if (!confirmed) {
    throw std::runtime_error("RabbitMQ has refused a message for the exchange \"" + message.exchange + "\"");
  }
}

std::vector<std::string> lane_broker::drain(const std::string& queue) {
  std::vector<std::string> messages;
  attempt([&](rabbitmq::connection& broker) {
    while (const std::optional<rabbitmq::fetched> next = broker.get(queue)) {
      messages.push_back(next->id + " " + next->body);
      broker.acknowledge(next->tag);
    }
  });
  return messages;
}

std::vector<std::string> lane_broker::queues_with_work() {
  std::vector<std::string> busy;
  for (const std::string& each : consumed_) {
    attempt([&](rabbitmq::connection& broker) { busy.insert(busy.end(), broker.count(each) > 0 ? 1 : 0, each); });
  }
  return busy;
}

std::vector<std::string> lane_broker::unread_queues() {
  std::vector<std::string> unread;
  std::ranges::set_difference(queues_, consumed_, std::back_inserter(unread));
  return unread;
}

}  // namespace outboxlab::live::drill
