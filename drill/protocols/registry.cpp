#include "drill/protocols/registry.hpp"

namespace outboxlab::drill {
namespace {

bool begins_with_words(std::string_view call, std::string_view start) {
  return !start.empty() && call.starts_with(start) && (call.size() == start.size() || call[start.size()] == ' ');
}

bool is_listed(std::string_view call, files::words protocol::*list) {
  return std::ranges::any_of(protocols(), [&](const protocol* each) {
    return std::ranges::any_of(each->*list, std::bind_front(begins_with_words, call));
  });
}

}  // namespace

// Each of these is defined in its protocol's folder.
// NOLINTBEGIN(readability-redundant-declaration): only the linter sees them in one unit
extern const protocol postgres_protocol, mysql_protocol, rabbitmq_protocol, kafka_protocol, sqs_protocol,
    redis_protocol, http_protocol;
// NOLINTEND(readability-redundant-declaration)

const std::vector<const protocol*>& protocols() {
  static const std::vector all{&postgres_protocol, &mysql_protocol, &rabbitmq_protocol, &kafka_protocol,
                               &sqs_protocol,      &redis_protocol, &http_protocol};
  return all;
}

bool is_publish(std::string_view call) { return is_listed(call, &protocol::publish_calls); }

bool is_delivery(std::string_view call) { return is_listed(call, &protocol::delivery_calls); }

bool names_its_protocol(std::string_view call) {
  return is_service_call(call) ||
         std::ranges::any_of(protocols(), std::bind_front(begins_with_words, call), &protocol::kind);
}

}  // namespace outboxlab::drill
