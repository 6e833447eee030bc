#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <span>
#include <string>
#include <vector>

#include "drill/tracking/message_set.hpp"

// Finds the values in a program's traffic that may be ids.
namespace outboxlab::drill {

using id_list = std::vector<std::string>;
using value_list = std::span<const std::string_view>;

/// Maps an id to the messages that it was seen with.
using id_table = boost::unordered_flat_map<std::string, message_set>;

/// Appends the UUIDs in a value to `out`, each as 32 hexadecimal digits.
void add_uuids(std::string_view value, id_list& out);
/// The value's digits if the whole value is an integer, else empty. A leading NUL marks a binary integer.
std::string integer_in(std::string_view value);
/// Appends the numbers that are not part of a word, as in "id = 7" or "{7,8}", except amounts, as in "n + 1".
void add_numbers(std::string_view text, id_list& out);
/// Appends the integers in JSON fields whose names end in "id".
void add_json_ids(std::string_view text, id_list& out);

/// The messages that the ids stand for. An id that was seen with two different messages is ignored.
message_set named_by(const id_list& ids, const id_table& known);

/// Whether a text has a word such as "password".
bool mentions_secret(std::string_view text);

/// The values of a call that a story may show: the first few numbers, and the start of each UUID. Any other value might
/// be a secret, so it is left out. Nothing is shown if the call's name or values have a word such as "password".
id_list values_to_show(std::string_view name, value_list values);

}  // namespace outboxlab::drill
