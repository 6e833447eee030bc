#include "live/rabbitmq/sender.hpp"

namespace outboxlab::live::rabbitmq {

awaitable<notice::kind> sender::send(envelope sent) {
  if (!connection_) {
    connection_.emplace(url_).ask_for_confirms();
  }
  const std::uint64_t number = connection_->publish(sent);
  unanswered_.insert(number);
  while (unanswered_.contains(number)) {
    awaitable<void> next = reading_ ? news_.wait() : read();
    co_await std::move(next);
  }
  co_return answers_.extract(number).mapped();
}

awaitable<void> sender::read() {
  reading_ = true;
  co_await readable(connection_->socket());
  while (const std::optional<notice> answer = connection_->next_notice()) {
    if (answer->is == notice::kind::returned) {
      // RabbitMQ also confirms a returned message. That confirm comes later, and must not replace this answer.
      answers_.emplace(answer->number, answer->is);
      continue;
    }
    const auto first = answer->and_all_before ? unanswered_.begin() : unanswered_.lower_bound(answer->number);
    const auto last = unanswered_.upper_bound(answer->number);
    std::for_each(first, last, [&](std::uint64_t each) { answers_.emplace(each, answer->is); });
    unanswered_.erase(first, last);
  }
  reading_ = false;
  news_.notify_all();
}

}  // namespace outboxlab::live::rabbitmq
