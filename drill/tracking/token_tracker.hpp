#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <boost/uuid/uuid.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "drill/tracking/order_matcher.hpp"

namespace outboxlab::drill {

/// Maps an id to the messages whose tokens were seen together with it.
using id_table = boost::unordered_flat_map<std::string, message_set>;

/// The token of each request of a run, and the UUIDs that any program has sent or received together with a token.
class token_book {
 public:
  explicit token_book(std::span<const boost::uuids::uuid> tokens);

  [[nodiscard]] const std::string& token_of(std::size_t index) const { return forms_.at(index).front(); }
  /// The messages whose tokens occur in the bytes: as text or a binary UUID, plain or hex-encoded, in either case.
  [[nodiscard]] message_set tokens_in(std::string_view bytes) const;

  id_table uuids;
  /// For each program, topic and exchange: the messages whose tokens or ids have appeared in its traffic.
  std::map<std::string, message_set> shown_by;
  order_matcher by_order;

 private:
  std::vector<std::vector<std::string>> forms_;
};

/// Finds which messages one program's traffic is about. It first looks for tokens, and then for ids that were seen
/// together with a token. If both fail, it matches by order.
class tracker {
 public:
  explicit tracker(token_book& book, const std::string& program = "") : book_(book), program_("program " + program) {}

  /// Finds the messages in values that belong together, such as a row. If there is exactly one message, the tracker
  /// learns ids for it: the UUIDs, the first integer, and the integers in JSON fields whose names end in "id".
  message_set in_record(std::span<const std::string_view> values);
  /// Finds the messages in a publish or a delivery. `source` is the topic or exchange; the last value is the body.
  message_set in_message(const std::string& source, std::span<const std::string_view> values);
  /// Finds the messages in a row that a poll has returned. A poll is a statement that names no message.
  message_set in_polled_row(std::string_view statement, std::span<const std::string_view> values);
  /// Records that a poll has returned no row.
  void note_empty_poll(std::string_view statement);
  /// Finds the messages in a statement and its parameters. Pass a list parameter as its separate elements, and set
  /// `has_empty_list` if any list is empty.
  message_set in_statement(std::string_view text, std::span<const std::string_view> values,
                           bool has_empty_list = false);

  /// Whether any publish or delivery had no matching request. Traffic before the first request does not count.
  [[nodiscard]] bool has_untied_message() const { return has_untied_message_; }

 private:
  message_set by_token(std::span<const std::string_view> values);
  message_set by_order(const std::string& source, const std::string& identity, message_set known,
                       std::span<const std::string_view> values);
  void learn_uuids(std::span<const std::string_view> values, message_set owner);
  void learn_integers(std::span<const std::string_view> values, message_set owner);

  token_book& book_;
  /// The program's key in `token_book::shown_by`.
  std::string program_;
  bool has_untied_message_ = false;
  /// The integer ids that this program uses. They are not shared, as a number means different things in each program.
  id_table integers_;
  /// The statements that have run with no known id, such as polls. Numbers in them are limits or positions, not ids.
  boost::unordered_flat_set<std::size_t> idle_statements_;
};

}  // namespace outboxlab::drill
