#include "drill/tracking/ids.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>

#include "servers/wire/byte_reader.hpp"

namespace outboxlab::drill {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$';
}

std::string_view digits_at(std::string_view text) { return text.substr(0, text.find_first_not_of("0123456789")); }

void add_values_to_show(std::string_view text, id_list& out) {
  constexpr std::size_t longest_number = 10;
  const auto joins = [](char each) { return is_word_letter(each) || each == '-' || each == '.' || each == '+'; };
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    // A colon between two digits is part of a time of day.
    for (end = start;
         end < text.size() && (joins(text[end]) || (text[end] == ':' && end > start && is_digit(text[end - 1])));) {
      ++end;
    }
    const std::string_view word = text.substr(start, end - start);
    id_list uuids;
    add_uuids(word, uuids);
    if (!uuids.empty()) {
      out.push_back(uuids.front().substr(0, 8));
    } else if (!word.empty() && word.size() <= longest_number && is_digit(word.back()) &&
               word.find_first_not_of("0123456789.", word.starts_with('-') ? 1 : 0) == std::string_view::npos) {
      out.emplace_back(word);
    }
  }
}

}  // namespace

bool mentions_secret(std::string_view text) {
  constexpr std::array words{"passw", "secret", "token", "session", "auth", "card", "cvv", "otp", "api_key", "apikey"};
  return std::ranges::any_of(words, [text](const char* each) { return boost::icontains(text, each); });
}

void add_uuids(std::string_view value, id_list& out) {
  constexpr std::size_t as_text = 36;
  if (value.size() == 16 && std::ranges::any_of(value, [](unsigned char each) { return std::isprint(each) == 0; })) {
    out.push_back(boost::algorithm::hex_lower(std::string(value)));
  }
  for (std::size_t dash = value.find('-', 8); dash != std::string_view::npos; dash = value.find('-', dash + 1)) {
    const std::string_view text = value.substr(dash - 8, as_text);
    if (text.size() == as_text && text[13] == '-' && text[18] == '-' && text[23] == '-') {
      std::string& digits = out.emplace_back(text);
      std::erase(digits, '-');
      std::ranges::transform(digits, digits.begin(), [](unsigned char each) { return std::tolower(each); });
    }
  }
}

std::string integer_in(std::string_view value) {
  if ((value.size() == 4 || value.size() == 8) && value.front() == '\0') {
    return std::to_string(servers::wire::byte_reader(value).number(value.size()));
  }
  return digits_at(value).size() == value.size() ? std::string(value) : "";
}

void add_numbers(std::string_view text, id_list& out) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_digit(text[at]) && (at == 0 || !is_word_letter(text[at - 1]))) {
      const bool is_amount = text.substr(0, at).ends_with("+ ") || text.substr(0, at).ends_with("- ");
      out.insert(out.end(), is_amount ? 0 : 1, std::string(digits_at(text.substr(at))));
      at += digits_at(text.substr(at)).size();
    }
  }
}

void add_json_ids(std::string_view text, id_list& out) {
  for (const std::string_view name_end : {"id\":", "Id\":", "ID\":"}) {
    for (std::size_t at = text.find(name_end); at != std::string_view::npos; at = text.find(name_end, at + 1)) {
      const std::string_view value =
          text.substr(std::min(text.find_first_not_of(" \"", at + name_end.size()), text.size()));
      if (const std::string_view digits = digits_at(value);
          !digits.empty() && !value.substr(digits.size()).starts_with('-')) {
        out.emplace_back(digits);
      }
    }
  }
}

message_set named_by(const id_list& ids, const id_table& known) {
  message_set found = 0;
  for (const std::string& each : ids) {
    if (const auto entry = known.find(each); entry != known.end() && std::has_single_bit(entry->second)) {
      found |= entry->second;
    }
  }
  return found;
}

id_list values_to_show(std::string_view name, value_list values) {
  constexpr std::size_t most_read = 2000;
  constexpr std::size_t most_shown = 5;
  id_list shown;
  for (const std::string_view whole : values.first(std::min<std::size_t>(values.size(), 50))) {
    const std::string_view each = whole.substr(0, most_read);
    if (mentions_secret(each)) {
      return {};
    }
    if (std::string integer = integer_in(each); !integer.empty() && each.front() == '\0') {
      shown.push_back(std::move(integer));
    } else if (id_list uuids; each.size() == 16 && (add_uuids(each, uuids), !uuids.empty())) {
      shown.push_back(uuids.front().substr(0, 8));
    } else if (std::ranges::none_of(each, [](char letter) { return letter == '\0'; })) {
      add_values_to_show(each, shown);
    }
  }
  shown.resize(mentions_secret(name) ? 0 : std::min(shown.size(), most_shown));
  return shown;
}

}  // namespace outboxlab::drill
