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

/// Ids, each with the messages beside whose token it has been seen.
using id_table = boost::unordered_flat_map<std::string, message_set>;

/// The token that each request of a run carries, and the UUIDs that all its programs have shown beside them.
class token_book {
 public:
  explicit token_book(std::span<const boost::uuids::uuid> tokens);

  [[nodiscard]] const std::string& token_of(std::size_t index) const { return forms_.at(index).front(); }
  /// As text or as a binary UUID, either of them in hexadecimal, and in small letters or capitals.
  [[nodiscard]] message_set tokens_in(std::string_view bytes) const;

  id_table uuids;
  /// For each program, topic and exchange: the messages that it has shown by their tokens or ids.
  std::map<std::string, message_set> shown_by;
  order_matcher by_order;

 private:
  std::vector<std::vector<std::string>> forms_;
};

/// Tells which messages one program's traffic is about: by their tokens; or else by ids that were seen beside them;
/// or else by their order.
class tracker {
 public:
  explicit tracker(token_book& book, const std::string& program = "") : book_(book), program_("program " + program) {}

  /// For any values that go together. It learns the UUIDs there, the first integer, and integers that JSON calls ids.
  message_set in_record(std::span<const std::string_view> values);
  /// For a broker's message, which `source`, a topic or an exchange, carries. Its body is the last of the values.
  message_set in_message(const std::string& source, std::span<const std::string_view> values);
  /// For a row that a statement about no message has found.
  message_set in_polled_row(std::string_view statement, std::span<const std::string_view> values);
  /// Such a statement has found nothing.
  void note_empty_poll(std::string_view statement);
  /// For a statement and its parameters. A parameter that is a list comes as its elements; `has_empty_list` says
  /// whether one has none.
  message_set in_statement(std::string_view text, std::span<const std::string_view> values,
                           bool has_empty_list = false);

  /// Whether, since the first request, a broker's message has been tied to none.
  [[nodiscard]] bool has_untied_message() const { return has_untied_message_; }

 private:
  message_set by_token(std::span<const std::string_view> values);
  message_set by_order(const std::string& source, const std::string& identity, message_set known,
                       std::span<const std::string_view> values);
  void learn_uuids(std::span<const std::string_view> values, message_set owner);
  void learn_integers(std::span<const std::string_view> values, message_set owner);

  token_book& book_;
  /// Its key in `token_book::shown_by`.
  std::string program_;
  bool has_untied_message_ = false;
  /// Integers mean different things in different programs.
  id_table integers_;
  /// Statements that have run with no known id, such as polls. A number in one of them is a limit or a position.
  boost::unordered_flat_set<std::size_t> idle_statements_;
};

}  // namespace outboxlab::drill
