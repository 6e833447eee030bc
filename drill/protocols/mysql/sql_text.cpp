#include "drill/protocols/mysql/sql_text.hpp"

#include <boost/algorithm/string/predicate.hpp>

namespace outboxlab::drill::mysql {
namespace {

enum class token_kind : std::uint8_t { value, comment, other };

bool is_in_word(unsigned char each) { return std::isalnum(each) != 0 || each == '_' || each == '$' || each >= 0x80; }

/// The length of the quoted text at the start. A doubled quote makes it go on.
std::size_t quoted_length(std::string_view text) {
  const char quote = text.front();
  std::size_t end = 1;
  while (end < text.size() && (text[end] != quote || text.substr(end + 1).starts_with(quote))) {
    end += text[end] == quote || (text[end] == '\\' && quote != '`') ? 2 : 1;
  }
  return std::min(end + 1, text.size());
}

std::size_t length_through(std::string_view text, std::string_view end) {
  const std::size_t found = text.find(end, 1);
  return found != std::string_view::npos ? found + end.size() : text.size();
}

/// The kind and the length of the token at the start of a text that is not empty.
std::pair<token_kind, std::size_t> token_at(std::string_view text) {
  using enum token_kind;
  if (text.starts_with("/*") || text.starts_with("-- ") || text.starts_with('#')) {
    return {comment, length_through(text, text.starts_with("/*") ? "*/" : "\n")};
  }
  if (const char first = text.front(); first == '\'' || first == '"' || first == '`') {
    return {first == '`' ? other : value, quoted_length(text)};
  }
  const bool is_number = std::isdigit(static_cast<unsigned char>(text.front())) != 0;
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, [is_number](char each) {
                                return is_in_word(static_cast<unsigned char>(each)) || (is_number && each == '.');
                              }));
  // A string may have a prefix, as in x'0a' and _binary'...'.
  if ((word.size() == 1 || word.starts_with('_')) && text.substr(word.size()).starts_with('\'')) {
    return {value, word.size() + quoted_length(text.substr(word.size()))};
  }
  const bool is_constant =
      boost::iequals(word, "true") || boost::iequals(word, "false") || boost::iequals(word, "null");
  return {is_number || is_constant ? value : other, std::max<std::size_t>(word.size(), 1)};
}

std::string without_values(std::string_view sql) {
  constexpr std::size_t longest = 100'000;
  std::string shape;
  while (!sql.empty() && shape.size() < longest) {
    const auto [kind, length] = token_at(sql);
    const bool is_test = boost::iends_with(shape, " is ") || boost::iends_with(shape, " not ");
    if (kind == token_kind::value && !is_test) {
      // A minus belongs to the number, unless it subtracts.
      const std::size_t before = shape.ends_with('-') ? shape.find_last_not_of(" -") : std::string::npos;
      if (before != std::string::npos && std::string_view("(,=<>").find(shape[before]) != std::string_view::npos) {
        shape.pop_back();
      }
      shape += '?';
    } else {
      shape += kind == token_kind::comment ? " " : sql.substr(0, length);
    }
    sql.remove_prefix(length);
  }
  return shape;
}

statement statement_at(std::string_view sql, std::size_t start, std::size_t end) {
  const std::string shape = without_values(sql.substr(start, end - start));
  const std::string_view text =
      std::string_view(shape).substr(std::min(shape.find_first_not_of(" \t\r\n("), shape.size()));
  const auto begins = [text](const char* verb) { return boost::istarts_with(text, verb); };
  const auto has = [text](const char* part) { return boost::icontains(text, part); };
  const bool writes = std::ranges::any_of(std::array{"insert", "update", "delete", "replace", "call"}, begins);
  const bool locks_what_it_reads = std::ranges::any_of(std::array{"for update", "for share", "in share mode"}, has);
  return {start, role_of(text), writes || (locks_what_it_reads && !has("skip locked") && !has("nowait"))};
}

}  // namespace

std::string statement_name(const std::string& sql) { return name_of_shape(without_values(sql)); }

std::vector<statement> statements_in(std::string_view sql) {
  std::vector<statement> found;
  const std::size_t last = sql.find_last_not_of("; \t\r\n");
  std::size_t start = 0;
  const bool has_several = sql.find(';') < last;
  for (std::size_t at = 0; has_several && at < std::min(last, sql.size()); at += token_at(sql.substr(at)).second) {
    if (sql[at] == ';') {
      found.push_back(statement_at(sql, start, at));
      start = at + 1;
    }
  }
  found.push_back(statement_at(sql, start, sql.size()));
  return found;
}

std::string unescaped(std::string_view sql) {
  using namespace std::string_view_literals;
  std::string text;
  for (std::size_t at = 0; at < sql.size(); ++at) {
    const bool is_escape = sql[at] == '\\' && at + 1 < sql.size();
    const char letter = sql[is_escape ? ++at : at];
    const std::size_t special = is_escape ? "0nrtbZ"sv.find(letter) : std::string_view::npos;
    text += special != std::string_view::npos ? "\0\n\r\t\b\x1a"sv[special] : letter;
  }
  return text;
}

}  // namespace outboxlab::drill::mysql
