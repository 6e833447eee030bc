#include "drill/protocols/registry.hpp"

namespace outboxlab::drill {

// Each of these is defined in its protocol's folder.
// NOLINTNEXTLINE(readability-redundant-declaration): only the linter sees them in one unit
extern const protocol postgres_protocol, rabbitmq_protocol, kafka_protocol, http_protocol;

const std::vector<const protocol*>& protocols() {
  static const std::vector all{&postgres_protocol, &rabbitmq_protocol, &kafka_protocol, &http_protocol};
  return all;
}

bool is_publish(std::string_view call) {
  return !call.empty() && std::ranges::count(protocols(), call, &protocol::publish_call) > 0;
}

bool is_delivery(std::string_view call) {
  return !call.empty() && std::ranges::count(protocols(), call, &protocol::delivery_call) > 0;
}

}  // namespace outboxlab::drill
