#include "drill/protocols/sql_statements.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <map>
#include <regex>

namespace outboxlab::drill {
namespace {

/// Removes the next word, and any comments before it, from the text. Returns the word in lower case.
std::string take_word(std::string_view& text) {
  const auto drop_through = [&text](std::string_view end) {
    text.remove_prefix(std::min(text.find(end), text.size() - std::min(text.size(), end.size())));
    text.remove_prefix(std::min(text.size(), end.size()));
  };
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with("--") && !text.starts_with("/*")) {
      break;
    }
    drop_through(text.starts_with("--") ? "\n" : "*/");
  }
  const std::string word(text.begin(),
                         std::ranges::find_if(text, [](unsigned char each) { return std::isalpha(each) == 0; }));
  text.remove_prefix(word.size());
  return boost::to_lower_copy(word, std::locale::classic());
}

}  // namespace

std::string name_of_shape(std::string name) {
  // Limit the length, as the regular expressions below recurse once for each character that they match.
  constexpr std::size_t longest = 2000;
  name.resize(std::min(name.size(), longest));
  static const std::vector<std::pair<std::regex, const char*>> rewrites{
      {std::regex(R"([\s\x01-\x1f]+)"), " "},
      {std::regex(R"([\da-f]{8}([-_]?[\da-f]{4}){3}[-_]?[\da-f]{12}|\d{6,})"), "?"},
      {std::regex(R"((\bIN ?\(|\bARRAY ?\[)\?(, ?\?)*)", std::regex::icase), "$1?"},
      {std::regex(R"((\bVALUES ?)(\([^()]*\))(, ?\2)+)", std::regex::icase), "$1$2"},
      {std::regex(R"((^START_REPLICATION [^/]*) \S*/\S*)"), "$1 ?"},
      {std::regex(R"((\bSAVEPOINT) [^;]+)", std::regex::icase), "$1 ?"},
      {std::regex(R"(^ ?(BEGIN|START TRANSACTION)[^;]*; ?(?=\S))", std::regex::icase), ""}};
  for (const auto& [pattern, replacement] : rewrites) {
    name = std::regex_replace(name, pattern, replacement);
  }
  return boost::trim_copy_if(name, [](char letter) { return letter == ' ' || letter == ';'; });
}

statement_role role_of(std::string_view sql) {
  using enum statement_role;
  static const std::map<std::string, statement_role> roles{
      {"begin", begin},      {"start", begin},        {"commit", commit},   {"end", commit},    {"rollback", rollback},
      {"abort", rollback},   {"savepoint", session},  {"release", session}, {"set", session},   {"reset", session},
      {"show", session},     {"deallocate", session}, {"discard", session}, {"close", session}, {"listen", session},
      {"unlisten", session}, {"use", session},        {"", session}};
  sql.remove_prefix(std::min(sql.find_first_not_of("( \t\r\n"), sql.size()));
  const auto found = roles.find(take_word(sql));
  if (found == roles.end()) {
    return work;
  }
  // Look for "TO" in the next two words, as "WORK" or "TRANSACTION" may come first.
  const bool names_savepoint = found->second == rollback && (take_word(sql) == "to" || take_word(sql) == "to");
  return names_savepoint ? rollback_to_savepoint : found->second;
}

call_kind kind_of(std::string_view sql) {
  const auto has = [&sql](const char* part) { return sql.find(part) != std::string_view::npos; };
  for (; role_of(sql) != statement_role::work; sql.remove_prefix(sql.find(';') + 1)) {
    if (!has(";")) {
      return call_kind::control;
    }
  }
  const std::string verb = take_word(sql);
  if (verb != "select" && verb != "fetch") {
    return call_kind::write;
  }
  constexpr std::array catalogs{"pg_catalog", "pg_type", "information_schema"};
  const bool reads_setting = sql.substr(std::min(sql.find_first_not_of(' '), sql.size())).starts_with("@@");
  return sql == " 1" || reads_setting || std::ranges::any_of(catalogs, has) ? call_kind::control : call_kind::read;
}

}  // namespace outboxlab::drill
