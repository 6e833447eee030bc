#include "live/wire/statement_name.hpp"

#include <pg_query.h>

#include <boost/algorithm/string/trim.hpp>
#include <regex>

namespace outboxlab::live::wire {

std::string statement_name(const std::string& sql) {
  const PgQueryNormalizeResult normalised = pg_query_normalize(sql.c_str());
  std::string name = normalised.error == nullptr ? normalised.normalized_query : sql;
  pg_query_free_normalize_result(normalised);

  // The expressions below recurse once for each letter that they match.
  constexpr std::size_t longest = 2000;
  name.resize(std::min(name.size(), longest));
  static const std::vector<std::pair<std::regex, const char*>> rewrites{
      {std::regex(R"(/\*[^]*?\*/|--[^\n]*)"), " "},
      {std::regex(R"([\s\x01-\x1f]+)"), " "},
      {std::regex(R"(\$\d+)"), "?"},
      {std::regex(R"((\bIN ?\(|\bARRAY ?\[)\?(, ?\?)*)", std::regex::icase), "$1?"},
      {std::regex(R"((\bSAVEPOINT) [^;]+)", std::regex::icase), "$1 ?"},
      {std::regex(R"(^ ?(BEGIN|START TRANSACTION)[^;]*; ?(?=\S))", std::regex::icase), ""}};
  for (const auto& [pattern, replacement] : rewrites) {
    name = std::regex_replace(name, pattern, replacement);
  }
  return boost::trim_copy_if(name, [](char letter) { return letter == ' ' || letter == ';'; });
}

}  // namespace outboxlab::live::wire
