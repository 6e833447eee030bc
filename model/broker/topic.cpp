#include "model/broker/topic.hpp"

#include <fmt/format.h>

#include <set>

#include "model/broker/events.hpp"

namespace outboxlab::model {
namespace {

/// A listener always reads dead letters from a queue. On a log broker, that queue uses the default settings.
std::unique_ptr<group> make_listeners(sim::node& host, const broker_config& config, const reader_config& reader) {
  static const broker_config defaults;
  return make_queue_group(host, config.kind == broker_kind::queue ? config : defaults, reader);
}

}  // namespace

topic::topic(sim::node& host, const topic_config& config, next_sequences& expected)
    : host_(host),
      config_(config.broker),
      expected_(expected),
      partitions_(config_.kind == broker_kind::log ? config_.partitions : 1) {
  readers_.reserve(config.readers.size());
  for (const reader_config& each : config.readers) {
    readers_.push_back({each,
                        (config_.kind == broker_kind::log ? make_log_group : make_queue_group)(host, config_, each),
                        each.dead_letters != dead_letter_care::unread ? make_listeners(host, config_, each) : nullptr,
                        dead_letter_queue(each.blocks_keys)});
    host.record({.kind = &events::subscribed, .group = each.group});
  }
  host.on_start([this] { tell_groups(&group::on_restart); });
  host.on_crash([this] {
    tell_groups(&group::on_crash);
    lose_unflushed();
  });
}

void topic::tell_groups(void (group::*news)()) {
  for (const auto which : {&reader::consumers, &reader::listeners}) {
    for (const reader& each : readers_) {
      if (each.*which) {
        std::invoke(news, each.*which);
      }
    }
  }
}

result<confirmation> topic::publish(const publication& sent) {
  const auto& [producer, payload, stamp, late, transaction] = sent;
  if (payload.defect == flaw::unpublishable || (unbound_ > 0 && config_.unroutable == unroutable_policy::give_back)) {
    host_.record({&events::refused, payload.id});
    return failure::refused;
  }
  const sequence_status place = stamp ? admit(*stamp, expected_[producer]) : sequence_status::next;
  if (place == sequence_status::early) {
    return confirmation::out_of_sequence;
  }
  const bool known = place == sequence_status::repeated;
  host_.changed();
  if (unbound_ > 0 && !known) {
    host_.record({&events::discarded, payload.id});
  } else if (known || within_dedupe_window(payload.id)) {
    host_.record({&events::suppressed, payload.id});
  } else {
    const std::uint32_t partition = route(payload.key);
    const bool keys_wander = config_.routing == routing_kind::round_robin || partitions_ > config_.partitions;
    const sim::event_kind& kind = partitions_ > 1 && keys_wander ? events::published_to : events::published;
    sim::node& recorder = late ? host_ : host_.scheduler().at(producer.process.node);
    recorder.record({late ? &events::published_late : &kind, payload.id, payload.key, partition + 1});
    take_in(sent, partition);
  }
  return confirmation::stored;
}

// A half message takes no queue selector, so its key does not choose its queue.
void topic::commit_half(const message& payload) {
  const std::uint32_t partition = partitioner_.next_in_turn(partitions_);
  host_.record({&events::half_committed, payload.id, payload.key, partition + 1});
  take_in({{{host_.id()}}, payload}, partition);
}

void topic::take_in(const publication& sent, std::uint32_t partition) {
  if (!config_.confirms_early()) {
    append(sent, partition);
    return;
  }
  unreplicated_.push_back({host_.now(), sent, partition});
  host_.durably_at(host_.now() + config_.replica_lag, [this] {
    for (; !unreplicated_.empty() && unreplicated_.front().at + config_.replica_lag <= host_.now();
         unreplicated_.pop_front()) {
      host_.changed();
      append(unreplicated_.front().sent, unreplicated_.front().partition);
    }
  });
}

void topic::fail_over() {
  for (const unreplicated_copy& each : std::exchange(unreplicated_, {})) {
    host_.record({&events::record_unreplicated, each.sent.payload.id});
    first_stored_.erase(each.sent.payload.id);
  }
}

void topic::append(const publication& sent, std::uint32_t partition) {
  const stored_message copy = written(sent.payload, 0, {{sent.producer, sent.stamp.value_or(sequence{}).number}});
  store(copy, partition, sent.transaction);
}

stored_message topic::written(const message& payload, std::uint32_t attempts, std::optional<numbered_send> origin) {
  const stored_message copy{payload, attempts, ++last_serial_};
  if (config_.storage.mode == durability::async) {
    while (!unflushed_.empty() && unflushed_.front().at + config_.storage.flush <= host_.now()) {
      unflushed_.pop_front();
    }
    unflushed_.push_back({host_.now(), copy, origin});
  }
  return copy;
}

std::uint32_t topic::route(key_id key) {
  // Each resize shifts the keys by one partition. Every plan has the key "a", and the shift makes sure that it moves.
  const std::size_t shift = config_.kind == broker_kind::log ? partitions_ - config_.partitions : 0;
  return partitioner_.choose(key, partitions_, shift);
}

bool topic::within_dedupe_window(message_id id) {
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

void topic::store(const stored_message& copy, std::uint32_t partition,
                  const std::shared_ptr<const transaction_state>& transaction) {
  if (host_.scheduler().keeps_history()) {
    retained_.push_back({copy, partition, transaction});
  }
  const bool is_held = transaction || !held_.empty();
  for (const reader& each : readers_) {
    if (!is_held || each.config.isolation == isolation_level::read_uncommitted) {
      each.consumers->add(copy, partition);
    }
  }
  if (is_held) {
    held_.push_back({copy, partition, transaction});
  }
  if (is_held && (!transaction || *transaction != transaction_state::open)) {
    release_held_records();
  }
}

void topic::release_held_records() {
  std::set<std::uint32_t> blocked;
  held_.remove_if([&](const log_record& record) {
    const transaction_state state = record.state();
    if (state == transaction_state::open || blocked.contains(record.partition)) {
      blocked.insert(record.partition);
      return false;
    }
    for (const reader& each : readers_) {
      if (state == transaction_state::committed && each.config.isolation == isolation_level::read_committed) {
        each.consumers->add(record.copy, record.partition);
      }
    }
    return true;
  });
}

void topic::lose_unflushed() {
  for (; !unflushed_.empty() && unflushed_.back().at + config_.storage.flush > host_.now(); unflushed_.pop_back()) {
    const auto& [at, copy, origin] = unflushed_.back();
    host_.record({&events::record_lost, copy.payload.id});
    for (const reader& each : readers_) {
      each.consumers->truncate(copy.serial);
    }
    const auto is_lost = [serial = copy.serial](const log_record& each) { return each.copy.serial == serial; };
    held_.remove_if(is_lost);
    std::erase_if(retained_, is_lost);
    if (origin) {
      expected_[origin->producer] = std::min(expected_[origin->producer], origin->number);
      first_stored_.erase(copy.payload.id);
    }
  }
}

void topic::requeue(reader& from, const delivery& failed, duration after) {
  host_.changed();
  const auto waiting = delayed_.emplace(delayed_.end(), from.config.group, failed.payload.id);
  host_.durably_at(host_.now() + after, [this, &from, waiting, failed] {
    host_.changed();
    from.consumers->add(written(failed.payload, failed.attempts), failed.lane);
    delayed_.erase(waiting);
  });
}

void topic::dead_letter(sim::node& consumer, reader& from, const message& payload) {
  host_.changed();
  consumer.record(
      {.kind = &events::dead_lettered, .message = payload.id, .key = payload.key, .group = from.config.group});
  from.letters.add(payload);
  if (from.config.dead_letters == dead_letter_care::alert) {
    from.listeners->add({.payload = payload, .serial = ++last_serial_}, 0);
  } else if (from.listeners) {
    host_.record({&events::letters_unreadable, payload.id});
  }
}

void topic::resize() { ++partitions_; }

void topic::unbind(duration length) {
  ++unbound_;
  host_.scheduler().when_fault_ends(length, [this] { --unbound_; });
}

void topic::redrive() {
  host_.durably_at(host_.now(), [this] {
    host_.changed();
    for (const std::vector<log_record> old = retained_; const log_record& each : old) {
      if (const message& payload = each.copy.payload; each.state() == transaction_state::committed) {
        host_.record({&events::redriven, payload.id, payload.key});
        store(written(payload), route(payload.key));
      }
    }
  });
}

void topic::redrive_dead_letters(duration after) {
  host_.durably_at(host_.now() + after, [this] {
    host_.changed();
    for (reader& from : readers_) {
      for (const message& each : from.letters.take_for_redrive()) {
        host_.record({.kind = &events::letter_redriven, .message = each.id, .group = from.config.group});
        from.consumers->add(written(each), route(each.key));
      }
    }
  });
}

void topic::record_pending() const {
  for (const reader& each : readers_) {
    for (const message_id id : each.consumers->unacknowledged()) {
      host_.record({.kind = &events::pending_in_group, .message = id, .group = each.config.group});
    }
  }
  for (const unreplicated_copy& each : unreplicated_) {
    host_.record({&events::pending, each.sent.payload.id});
  }
  for (const log_record& each : held_) {
    if (each.state() != transaction_state::aborted) {
      host_.record({&events::pending, each.copy.payload.id});
    }
  }
  for (const auto& [index, id] : delayed_) {
    host_.record({.kind = &events::pending_in_group, .message = id, .group = index});
  }
}

std::vector<std::string> topic::evidence(message_id about) const {
  std::ptrdiff_t letters = 0;
  for (const reader& each : readers_) {
    letters += each.letters.copies_of(about);
  }
  const auto id_of = [](const log_record& each) { return each.copy.payload.id; };
  return {fmt::format("broker copies: {}", std::ranges::count(retained_, about, id_of)),
          fmt::format("dead letters: {}", letters)};
}

}  // namespace outboxlab::model
