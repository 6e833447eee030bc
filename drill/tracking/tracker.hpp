#pragma once

#include "drill/tracking/ids.hpp"

namespace outboxlab::drill {

/// What a call does. A control call, such as BEGIN or SET, touches none of the application's data.
enum class call_kind : std::uint8_t { control, read, write };

/// Finds which messages one program's traffic is about. Codecs ask it about every call. A call that is about no message
/// is not a point, and does not keep a run going.
class tracker {
 public:
  virtual ~tracker() = default;

  /// Finds the messages in a statement and its parameters. Pass a list parameter as its separate elements, and set
  /// `has_empty_list` if any list is empty.
  virtual message_set in_statement(call_kind kind, std::string_view text, value_list values, bool has_empty_list) = 0;
  /// Finds the messages in values that belong to a call about a message, such as a row that the call has returned. If
  /// the result is 0, the values are about the call's own messages.
  virtual message_set in_record(value_list values) = 0;
  /// Finds the messages in a row that a poll has returned. A poll is a statement that is about no message. The values
  /// are empty if the poll has changed rows without returning them.
  virtual message_set in_polled_row(call_kind kind, std::string_view statement, value_list values) = 0;
  /// Records that a poll has returned no row.
  virtual void note_empty_poll(std::string_view /*statement*/) {}

  /// Finds the messages in a publish or a delivery. `source` is the topic or exchange; the last value is the body.
  virtual message_set in_message(const std::string& source, value_list values) = 0;

  /// Finds the messages in a request to another program. The values are the request's target, body and headers.
  virtual message_set in_request(call_kind kind, std::string_view name, value_list values) = 0;
  /// Records the body of the reply to such a request.
  virtual void note_reply(message_set /*about*/, std::string_view /*body*/) {}
  /// Records that this program has been sent a request.
  virtual void note_received(message_set /*about*/) {}
  /// Records that the program has been started, or started again.
  virtual void note_start() {}

  /// Whether any publish or delivery had no matching request. Traffic before the first request does not count.
  [[nodiscard]] virtual bool has_untied_message() const { return false; }
};

}  // namespace outboxlab::drill
