#include "model/broker/broker.hpp"

#include <fmt/format.h>

#include "model/broker/events.hpp"
#include "model/broker/queue_selector.hpp"

namespace outboxlab::model {

broker::broker(sim::node& host, const topic_config& config)
    : host_(host),
      topic_(config),
      workers_(host, config_.connections),
      dead_letters_readable_(config.dead_letters == dead_letter_care::alert),
      partitions_(config_.kind == broker_kind::log ? config_.partitions : 1) {
  for (std::uint16_t index = 0; index < config.groups; ++index) {
    groups_.push_back((config_.kind == broker_kind::log ? make_log_group : make_queue_group)(host, index, topic_));
    host.record({.kind = &events::subscribed, .group = index});
    if (config.dead_letters != dead_letter_care::unread) {
      dead_letter_queues_.push_back(make_queue_group(host, index, topic_));
    }
  }
  host.on_start([this] {
    std::ranges::for_each(groups_, &group::on_restart);
    std::ranges::for_each(dead_letter_queues_, &group::on_restart);
  });
  host.on_crash([this] {
    std::ranges::for_each(groups_, &group::on_crash);
    std::ranges::for_each(dead_letter_queues_, &group::on_crash);
    lose_unflushed();
  });
}

result<confirmation> broker::publish(member_id producer, const message& payload, std::optional<sequence> stamp,
                                     bool late) {
  if (payload.defect == flaw::unpublishable || (unbound_ > 0 && config_.unroutable == unroutable_policy::give_back)) {
    host_.record({&events::refused, payload.id});
    return failure::refused;
  }
  bool known = false;
  if (config_.idempotent_producer && stamp) {
    std::uint64_t& expected = expected_[producer];
    expected = std::max(expected, stamp->oldest);
    if (stamp->number > expected) {
      return confirmation::out_of_sequence;
    }
    known = stamp->number < expected;
    expected += known ? 0 : 1;
  }

  host_.changed();
  if (unbound_ > 0 && !known) {
    host_.record({&events::discarded, payload.id});
  } else if (known || within_dedupe_window(payload.id)) {
    host_.record({&events::suppressed, payload.id});
  } else {
    const std::uint32_t partition = route(payload.key);
    const bool keys_wander = config_.routing == routing_kind::round_robin || partitions_ > config_.partitions;
    const sim::event_kind& kind = partitions_ > 1 && keys_wander ? events::published_to : events::published;
    sim::node& recorder = late ? host_ : host_.scheduler().at(producer.node);
    recorder.record({late ? &events::published_late : &kind, payload.id, payload.key, partition + 1});
    append(payload, partition, producer, stamp.value_or(sequence{}).number);
  }
  return confirmation::stored;
}

// A half message takes no queue selector, so its key does not choose its queue.
void broker::commit_half(const message& payload) {
  const auto partition = static_cast<std::uint32_t>(next_partition_++ % partitions_);
  host_.record({&events::half_committed, payload.id, payload.key, partition + 1});
  append(payload, partition, {host_.id()}, 0);
}

void broker::append(const message& payload, std::uint32_t partition, member_id producer,
                    std::uint64_t sequence_number) {
  const stored_message copy{.payload = payload, .serial = ++last_serial_};
  if (config_.storage.mode == durability::async) {
    while (!unflushed_.empty() && unflushed_.front().at + config_.storage.flush <= host_.now()) {
      unflushed_.pop_front();
    }
    unflushed_.push_back({host_.now(), copy, producer, sequence_number});
  }
  store(copy, partition);
}

std::uint32_t broker::route(key_id key) {
  if (config_.routing == routing_kind::hash_selector) {
    return select_queue(fmt::format("order-{}", number(key) + 1), partitions_);
  }
  // Each resize shifts the keys by one, so that key a, which every plan has, always moves.
  const std::size_t shift = config_.kind == broker_kind::log ? partitions_ - config_.partitions : 0;
  const std::size_t choice = config_.routing == routing_kind::key ? number(key) + shift : next_partition_++;
  return static_cast<std::uint32_t>(choice % partitions_);
}

bool broker::within_dedupe_window(message_id id) {
  if (config_.dedupe_window == 0s) {
    return false;
  }
  const auto [first, fresh] = first_stored_.try_emplace(id, host_.wall_clock());
  const bool within = !fresh && host_.wall_clock() < first->second + config_.dedupe_window;
  if (!within) {
    first->second = host_.wall_clock();
  }
  return within;
}

void broker::store(const stored_message& copy, std::uint32_t partition) {
  if (host_.scheduler().keeps_history()) {
    retained_.push_back(copy.payload);
  }
  for (const auto& each : groups_) {
    each->add(copy, partition);
  }
}

void broker::lose_unflushed() {
  for (; !unflushed_.empty() && unflushed_.back().at + config_.storage.flush > host_.now(); unflushed_.pop_back()) {
    const auto& [at, copy, producer, sequence_number] = unflushed_.back();
    host_.record({&events::record_lost, copy.payload.id});
    for (const auto& each : groups_) {
      each->truncate(copy.serial);
    }
    expected_[producer] = sequence_number;
    first_stored_.erase(copy.payload.id);
    if (!retained_.empty()) {
      retained_.pop_back();
    }
  }
}

void broker::requeue(std::uint16_t group_index, const delivery& failed, duration after) {
  host_.changed();
  const auto waiting = delayed_.emplace(delayed_.end(), group_index, failed.payload.id);
  host_.durably_at(host_.now() + after, [this, waiting, failed] {
    host_.changed();
    group_at(waiting->first).add({failed.payload, failed.attempts, ++last_serial_}, failed.lane);
    delayed_.erase(waiting);
  });
}

void broker::dead_letter(sim::node& consumer, std::uint16_t group_index, const message& payload) {
  host_.changed();
  consumer.record({.kind = &events::dead_lettered, .message = payload.id, .key = payload.key, .group = group_index});
  if (host_.scheduler().keeps_history()) {
    dead_letters_.push_back(payload.id);
  }
  if (dead_letters_readable_) {
    dead_letters_of(group_index).add({.payload = payload, .serial = ++last_serial_}, 0);
  } else if (!dead_letter_queues_.empty()) {
    host_.record({&events::letters_unreadable, payload.id});
  }
}

void broker::resize() { ++partitions_; }

void broker::unbind(duration length) {
  ++unbound_;
  host_.scheduler().when_fault_ends(length, [this] { --unbound_; });
}

void broker::redrive() {
  host_.durably_at(host_.now(), [this] {
    host_.changed();
    for (const std::vector<message> old = retained_; const message& each : old) {
      host_.record({&events::redriven, each.id, each.key});
      store({.payload = each, .serial = ++last_serial_}, route(each.key));
    }
  });
}

void broker::record_pending() const {
  for (std::size_t index = 0; index < groups_.size(); ++index) {
    for (const message_id id : groups_[index]->unacknowledged()) {
      host_.record({.kind = &events::pending_in_group, .message = id, .group = static_cast<std::uint16_t>(index)});
    }
  }
  for (const auto& [index, id] : delayed_) {
    host_.record({.kind = &events::pending_in_group, .message = id, .group = index});
  }
}

std::vector<std::string> broker::evidence(message_id about) const {
  return {fmt::format("broker copies: {}", std::ranges::count(retained_, about, &message::id)),
          fmt::format("dead letters: {}", std::ranges::count(dead_letters_, about))};
}

}  // namespace outboxlab::model
