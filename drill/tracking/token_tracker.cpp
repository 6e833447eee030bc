#include "drill/tracking/token_tracker.hpp"

#include <bit>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/container_hash/hash.hpp>
#include <boost/uuid/uuid_io.hpp>

namespace outboxlab::drill {
namespace {

/// A hash that is equal for statements that differ only in their numbers.
std::size_t shape_of(std::string_view text) {
  std::size_t hash = 0;
  for (const char each : text) {
    if (each < '0' || each > '9') {
      boost::hash_combine(hash, each);
    }
  }
  return hash;
}

}  // namespace

token_book::token_book(std::span<const boost::uuids::uuid> tokens) {
  for (const boost::uuids::uuid& each : tokens) {
    const std::string text = to_string(each);
    const std::string binary(each.begin(), each.end());
    forms_.push_back({text, boost::to_upper_copy(text), boost::algorithm::hex_lower(text), boost::algorithm::hex(text),
                      binary, boost::algorithm::hex_lower(binary), boost::algorithm::hex(binary)});
  }
}

message_set token_book::tokens_in(std::string_view bytes) const {
  message_set found = 0;
  for (std::size_t index = 0; index < forms_.size(); ++index) {
    if (std::ranges::any_of(forms_[index],
                            [bytes](const std::string& form) { return bytes.find(form) != std::string_view::npos; })) {
      found |= message_set{1} << index;
    }
  }
  return found;
}

message_set token_tracker::by_token(value_list values) {
  message_set found = 0;
  for (const std::string_view each : values) {
    found |= book_.tokens_in(each);
  }
  learn_uuids(values, found);
  return found;
}

void token_tracker::learn_uuids(value_list values, message_set owner) {
  if (std::has_single_bit(owner)) {
    id_list uuids;
    std::ranges::for_each(values, [&uuids](std::string_view each) { add_uuids(each, uuids); });
    std::ranges::for_each(uuids, [&](const std::string& each) { book_.uuids[each] |= owner; });
  }
}

void token_tracker::learn_integers(value_list values, message_set owner) {
  if (std::has_single_bit(owner)) {
    id_list integers;
    if (const auto first = std::ranges::find_if(values, [](auto each) { return !integer_in(each).empty(); });
        first != values.end()) {
      integers.push_back(integer_in(*first));
    }
    std::ranges::for_each(values, [&integers](std::string_view each) { add_json_ids(each, integers); });
    std::ranges::for_each(integers, [&](const std::string& each) { integers_.try_emplace(each, owner); });
  }
}

message_set token_tracker::in_record(value_list values) {
  message_set found = by_token(values);
  if (found == 0) {
    id_list uuids;
    std::ranges::for_each(values, [&uuids](std::string_view each) { add_uuids(each, uuids); });
    found = named_by(uuids, book_.uuids);
  }
  if (found != 0) {
    book_.shown_by[program_] |= found;
    learn_integers(values, found);
  }
  return found;
}

message_set token_tracker::by_order(const std::string& source, const std::string& identity, message_set known,
                                    value_list values) {
  const message_set found = book_.by_order.match(source, identity, known);
  learn_uuids(values, found);
  learn_integers(values, found);
  return found;
}

message_set token_tracker::in_message(const std::string& source, value_list values) {
  message_set& shown = book_.shown_by[source];
  if (const message_set found = in_record(values); found != 0) {
    shown |= found;
    return found;
  }
  const message_set matched = by_order(source, std::string(values.back()), shown, values);
  has_untied_message_ |= matched == 0 && book_.by_order.has_requests();
  return matched;
}

message_set token_tracker::in_polled_row(call_kind /*kind*/, std::string_view statement, value_list values) {
  const message_set found = in_record(values);
  if (found != 0 || values.empty() || book_.by_order.idle.polls.empty()) {
    return found;
  }
  const std::string poll = std::to_string(shape_of(statement));
  // Identify the row by its first column, which is usually its id. Other columns, such as a lease, may change.
  return book_.by_order.idle.polls.contains(poll)
             ? by_order(poll, poll + std::string(values.front()), book_.shown_by[program_], values)
             : 0;
}

void token_tracker::note_empty_poll(std::string_view statement) {
  if (!book_.by_order.has_requests()) {
    book_.by_order.idle.polls.insert(std::to_string(shape_of(statement)));
  }
}

message_set token_tracker::in_statement(call_kind /*kind*/, std::string_view text, value_list values,
                                        bool has_empty_list) {
  std::vector<std::string_view> parts(values.begin(), values.end());
  parts.push_back(text);
  if (const message_set found = by_token(parts); found != 0) {
    return found;
  }
  // A statement with an empty list of ids, as after an empty poll, may be marked idle below. Give it another shape, so
  // that the same statement is still matched when it has ids.
  const std::size_t shape = shape_of(text) + (has_empty_list ? 1 : 0);
  if (idle_statements_.contains(shape)) {
    return 0;
  }
  id_list uuids;
  id_list bound;
  id_list written;
  for (const std::string_view each : values) {
    add_uuids(each, uuids);
    bound.push_back(integer_in(each));
    add_numbers(each.starts_with('{') ? each : "", bound);
  }
  add_uuids(text, uuids);
  add_numbers(values.empty() && !has_empty_list ? text : "", written);
  // The most reliable kind of id wins: UUIDs, then integer parameters, then numbers in the text.
  for (const message_set found :
       {named_by(uuids, book_.uuids), named_by(bound, integers_), named_by(written, integers_)}) {
    if (found != 0) {
      return found;
    }
  }
  idle_statements_.insert(shape);
  return 0;
}

}  // namespace outboxlab::drill
