#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <boost/uuid/uuid.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "drill/tracking/order_matcher.hpp"
#include "drill/tracking/tracker.hpp"

namespace outboxlab::drill {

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

/// The tracker for requests that hold tokens. It first looks for tokens, and then for ids that were seen together with
/// a token. If both fail, it matches by order.
class token_tracker final : public tracker {
 public:
  explicit token_tracker(token_book& book, const std::string& program = "")
      : book_(book), program_("program " + program) {}

  message_set in_statement(call_kind kind, std::string_view text, value_list values, bool has_empty_list) override;
  /// If the values are about exactly one message, this learns ids for it: the UUIDs, the first integer, and the
  /// integers in JSON fields whose names end in "id".
  message_set in_record(value_list values) override;
  message_set in_polled_row(call_kind kind, std::string_view statement, value_list values) override;
  void note_empty_poll(std::string_view statement) override;
  message_set in_message(const std::string& source, value_list values) override;
  message_set in_request(call_kind /*kind*/, std::string_view /*name*/, value_list values) override {
    return in_record(values);
  }
  [[nodiscard]] bool has_untied_message() const override { return has_untied_message_; }

 private:
  message_set by_token(value_list values);
  message_set by_order(const std::string& source, const std::string& identity, message_set known, value_list values);
  void learn_uuids(value_list values, message_set owner);
  void learn_integers(value_list values, message_set owner);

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
