#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <boost/uuid/uuid.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace outboxlab::live::wire {

/// A bit for each message of a run; the lowest is for the first.
using message_set = std::uint32_t;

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

 private:
  std::vector<std::vector<std::string>> forms_;
};

/// Tells which messages one program's traffic is about: by their tokens, or else by ids that were seen beside them.
class recogniser {
 public:
  explicit recogniser(token_book& book) : book_(book) {}

  /// For a row or a broker's message. It learns the UUIDs there, the first integer, and integers that JSON calls ids.
  message_set in_record(std::span<const std::string_view> values);
  /// For a statement and its parameters.
  message_set in_statement(std::string_view text, std::span<const std::string_view> values);

 private:
  message_set by_token(std::span<const std::string_view> values);

  token_book& book_;
  /// Integers mean different things in different programs.
  id_table integers_;
  /// Statements that have run with no known id, such as polls. A number in one of them is a limit or a position.
  boost::unordered_flat_set<std::size_t> idle_statements_;
};

}  // namespace outboxlab::live::wire
