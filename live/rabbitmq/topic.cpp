#include "live/rabbitmq/topic.hpp"

#include <fmt/format.h>

#include <iostream>

#include "files/input/input_error.hpp"
#include "live/runtime/payload.hpp"
#include "model/families/outbox/events.hpp"
#include "servers/process/addresses.hpp"

namespace outboxlab::live::rabbitmq {

topic::topic(std::string url, const design& config, auditing audit)
    : design_(config), url_(std::move(url)), name_(unique_name()), observer_(url_) {
  std::vector<queue> wanted;
  for (std::uint16_t group = 0; group < config.consumer.groups; ++group) {
    if (config.consumer.retry_at == retry_place::requeue) {
      for (const duration backoff : config.consumer.retry.backoff) {
        wanted.push_back({delay_of(group, backoff),
                          &events::pending_in_group,
                          group,
                          {{"x-message-ttl", backoff / 1ms},
                           {"x-dead-letter-exchange", ""},
                           {"x-dead-letter-routing-key", queue_of(group)}}});
      }
    }
    wanted.push_back({routes_.emplace_back(queue_of(group)), &events::pending_in_group, group});
    wanted.push_back({dead_letters_of(group), &events::dead_lettered, group});
  }
  if (audit == auditing::on) {
    wanted.push_back({routes_.emplace_back(name_ + ".copies"), &events::published});
  }

  try {
    for (queue& each : wanted) {
      // The queues expire, so that they are removed even if this program is killed.
      each.arguments["x-expires"] = 24h / 1ms;
      observer_.declare(each.name, each.arguments);
      queues_.push_back(each);
    }
  } catch (const std::runtime_error& refusal) {
    remove_queues();
    throw files::input_error("--amqp", fmt::format("cannot make queues to work in: {}", refusal.what()));
  }
}

std::vector<std::string> topic::routes_of(const message& published) const {
  return unbound_ > 0 || published.defect == flaw::unpublishable ? std::vector<std::string>() : routes_;
}

std::string topic::queue_of(std::uint16_t group) const { return fmt::format("{}.group-{}", name_, group + 1); }

std::string topic::delay_of(std::uint16_t group, duration backoff) const {
  return fmt::format("{}.after-{}ms", queue_of(group), backoff / 1ms);
}

bool topic::has_work() {
  return !unacknowledged.empty() || std::ranges::any_of(queues_, [this](const queue& each) {
    return *each.shows == events::pending_in_group && observer_.declare(each.name, each.arguments) > 0;
  });
}

sim::history topic::take_facts() {
  sim::history found;
  for (const auto& [group, id] : unacknowledged) {
    found.push_back({.kind = &events::pending_in_group, .message = id, .group = group});
  }
  for (const queue& each : queues_) {
    while (const std::optional<fetched> copy = observer_.get(each.name)) {
      found.push_back({.kind = each.shows, .message = read_payload(copy->body).payload.id, .group = each.group});
    }
  }
  return found;
}

void topic::remove_queues() try {
  rabbitmq::connection fresh(url_);
  std::ranges::for_each(queues_, [&fresh](const queue& each) { fresh.remove(each.name); });
} catch (const std::exception& failed) {
  std::cerr << "outboxlab: the queues " << name_ << ".* are left to expire in a day: " << failed.what() << '\n';
}

}  // namespace outboxlab::live::rabbitmq
