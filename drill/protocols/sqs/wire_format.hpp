#pragma once

#include <nlohmann/json.hpp>

#include "servers/sqs/http_message.hpp"

namespace outboxlab::drill::sqs {

using servers::sqs::http_message;

/// One message in a request: one that is sent, or one that was received and is now deleted or hidden for longer.
struct request_entry {
  /// The id of the entry within its batch; empty if the request is no batch.
  std::string id = {};
  std::string receipt = {};
  /// The values of the message's attributes, and then its body.
  std::vector<std::string> values = {};
};

struct sqs_request {
  std::string action = {};
  std::string queue = {};
  std::vector<request_entry> entries = {};
  /// The longest visibility timeout that the request sets, in seconds.
  long visibility = 0;
};

/// One of the two forms that SQS's calls have: JSON, or the older Query protocol, with forms and XML. Each function
/// takes the body of a request or a reply.
class wire_format {
 public:
  static const wire_format& of(const http_message& request);

  virtual ~wire_format() = default;

  [[nodiscard]] virtual sqs_request read(const http_message& request) const = 0;
  [[nodiscard]] virtual std::string without_entry(const std::string& request, std::size_t index) const = 0;
  [[nodiscard]] virtual std::string with_delay(const std::string& request, std::size_t index, long seconds) const = 0;

  /// The messages of a reply to ReceiveMessage, in the JSON form.
  [[nodiscard]] virtual std::vector<nlohmann::json> messages_in(const std::string& reply) const = 0;
  [[nodiscard]] virtual std::string without_message(const std::string& reply, std::size_t index) const = 0;
  /// Adds an entry that has failed by the server's fault to the reply to a batch. `reply` is empty if it has no others.
  [[nodiscard]] virtual std::string with_failure(const std::string& reply, const std::string& action,
                                                 const std::string& id) const = 0;

  /// The head of a response that the lab gives itself, and the body of an internal error.
  [[nodiscard]] virtual http_message response(std::string_view status) const = 0;
  [[nodiscard]] virtual std::string internal_error() const = 0;
};

const wire_format& json_format();
const wire_format& query_format();

inline const wire_format& wire_format::of(const http_message& request) {
  return request.fields.contains("x-amz-target") ? json_format() : query_format();
}

/// The text at a key of a JSON object, or an empty text.
inline std::string text_at(const nlohmann::json& object, const char* key) {
  return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
}

/// The values of a message's attributes, and then its body, which is at `body_key`.
std::vector<std::string> values_of(const nlohmann::json& message, const char* body_key);

}  // namespace outboxlab::drill::sqs
