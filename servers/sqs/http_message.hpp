#pragma once

#include <map>
#include <string>

// Whole HTTP messages. SQS's are small, so they are never streamed.
namespace outboxlab::servers::sqs {

inline constexpr std::size_t not_http = std::string_view::npos;

struct http_message {
  /// The first line and the header fields, as they were sent, with the empty line after them.
  std::string head = {};
  std::string body = {};
  /// The header fields, with their names in lower case.
  std::map<std::string, std::string> fields = {};
  /// A request's target, or a response's status.
  std::string target = {};
  unsigned status = 0;

  /// The message's bytes, with another body.
  [[nodiscard]] std::string with_body(const std::string& changed) const;
};

/// The length of the message at the start of the bytes, or 0 if it is incomplete, or `not_http`.
std::size_t parse_request(std::string_view bytes, http_message& into);
std::size_t parse_response(std::string_view bytes, http_message& into);

}  // namespace outboxlab::servers::sqs
