#include "drill/protocols/rabbitmq/queue_book.hpp"

#include <algorithm>

namespace outboxlab::drill::rabbitmq {

void queue_book::note_queue(const std::string& name, const amqp_table_t& arguments) {
  const std::scoped_lock lock(guard_);
  // Ignore a queue with no name: the broker names it, and deletes it when its connection closes.
  if (name.empty()) {
    return;
  }
  known_.declared.insert(name);
  if (text_in(arguments, "x-queue-type") == "stream") {
    known_.streams.insert(name);
  }
  if (text_in(arguments, "x-dead-letter-exchange")) {
    known_.dead_lettering[name] = milliseconds_in(arguments, "x-message-ttl");
  }
}

void queue_book::note_consumer(const std::string& queue) {
  const std::scoped_lock lock(guard_);
  if (!queue.empty() && !queue.starts_with("amq.")) {
    known_.consumed.insert(queue);
  }
}

void queue_book::note_publish(const amqp_message& published) {
  amqp_decoder decoder;
  const amqp_basic_properties_t properties = decoder.properties(published.properties);
  const std::scoped_lock lock(guard_);
  if ((properties._flags & AMQP_BASIC_EXPIRATION_FLAG) != 0) {
    known_.longest_expiration = std::max(known_.longest_expiration, milliseconds_in(string_of(properties.expiration)));
  }
  if ((properties._flags & AMQP_BASIC_HEADERS_FLAG) != 0 && time_ != nullptr) {
    if (const auto delay = milliseconds_in(properties.headers, "x-delay")) {
      known_.delayed_until = std::max(known_.delayed_until, time_->now() + *delay);
    }
  }
}

void queue_book::note_declaration(std::string_view encoded_method) {
  const std::scoped_lock lock(guard_);
  if (std::ranges::count(known_.declarations, encoded_method) == 0) {
    known_.declarations.emplace_back(encoded_method);
  }
}

void queue_book::forget(const std::string& queue) {
  const std::scoped_lock lock(guard_);
  known_.declared.erase(queue);
}

known_queues queue_book::look() const {
  const std::scoped_lock lock(guard_);
  return known_;
}

}  // namespace outboxlab::drill::rabbitmq
