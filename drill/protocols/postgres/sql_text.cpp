#include "drill/protocols/postgres/sql_text.hpp"

#include <pg_query.h>
#include <pg_query/pg_query.pb-c.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <map>
#include <regex>
#include <span>

namespace outboxlab::drill::postgres {
namespace {

struct sql_token {
  PgQuery__Token kind;
  std::size_t start;
  std::size_t end;
};

/// Splits SQL into tokens with PostgreSQL's own scanner. Returns no tokens if the scanner refuses the text.
std::vector<sql_token> tokens_of(const std::string& sql) {
  std::vector<sql_token> tokens;
  const PgQueryScanResult packed = pg_query_scan(sql.c_str());
  if (packed.error == nullptr) {
    PgQuery__ScanResult* scanned =
        pg_query__scan_result__unpack(nullptr, packed.pbuf.len, reinterpret_cast<std::uint8_t*>(packed.pbuf.data));
    for (const PgQuery__ScanToken* each : std::span(scanned->tokens, scanned->n_tokens)) {
      tokens.push_back({each->token, static_cast<std::size_t>(each->start), static_cast<std::size_t>(each->end)});
    }
    pg_query__scan_result__free_unpacked(scanned, nullptr);
  }
  pg_query_free_scan_result(packed);
  return tokens;
}

bool is_comment(const sql_token& token) {
  return token.kind == PG_QUERY__TOKEN__SQL_COMMENT || token.kind == PG_QUERY__TOKEN__C_COMMENT;
}

bool is_value(const sql_token& token) {
  constexpr std::array values{PG_QUERY__TOKEN__FCONST, PG_QUERY__TOKEN__SCONST, PG_QUERY__TOKEN__BCONST,
                              PG_QUERY__TOKEN__XCONST, PG_QUERY__TOKEN__ICONST, PG_QUERY__TOKEN__PARAM};
  return std::ranges::count(values, token.kind) > 0;
}

/// Replaces each constant with "?", and removes comments, in two passes. The parser finds NULL, TRUE and negative
/// numbers. The scanner then finds the constants that the parser misses, in CALL, NOTIFY and EXECUTE.
std::string without_values(const std::string& sql) {
  const PgQueryNormalizeResult normalised = pg_query_normalize(sql.c_str());
  const std::string text = normalised.error == nullptr ? normalised.normalized_query : sql;
  pg_query_free_normalize_result(normalised);

  std::string result;
  std::size_t copied = 0;
  for (const sql_token& each : tokens_of(text)) {
    if ((is_value(each) || is_comment(each)) && each.start >= copied && each.end > each.start) {
      result.append(text, copied, each.start - copied).append(is_value(each) ? "?" : " ");
      copied = std::min(each.end, text.size());
    }
  }
  return result.append(text, copied);
}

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

std::string statement_name(const std::string& sql) {
  std::string name = without_values(sql);
  // Limit the length, as the regular expressions below recurse once for each character that they match.
  constexpr std::size_t longest = 2000;
  name.resize(std::min(name.size(), longest));
  static const std::vector<std::pair<std::regex, const char*>> rewrites{
      {std::regex(R"([\s\x01-\x1f]+)"), " "},
      {std::regex(R"([\da-f]{8}([-_]?[\da-f]{4}){3}[-_]?[\da-f]{12}|\d{6,})"), "?"},
      {std::regex(R"((\bIN ?\(|\bARRAY ?\[)\?(, ?\?)*)", std::regex::icase), "$1?"},
      {std::regex(R"((\bVALUES ?)(\([^()]*\))(, ?\2)+)", std::regex::icase), "$1$2"},
      {std::regex(R"((\bSAVEPOINT) [^;]+)", std::regex::icase), "$1 ?"},
      {std::regex(R"(^ ?(BEGIN|START TRANSACTION)[^;]*; ?(?=\S))", std::regex::icase), ""}};
  for (const auto& [pattern, replacement] : rewrites) {
    name = std::regex_replace(name, pattern, replacement);
  }
  return boost::trim_copy_if(name, [](char letter) { return letter == ' ' || letter == ';'; });
}

std::vector<std::size_t> statement_starts(const std::string& sql) {
  std::vector<std::size_t> starts{0};
  // Parsing is slow, and most texts have one statement. So parse only if more text follows a semicolon.
  if (sql.find(';') < sql.find_last_not_of("; \t\r\n")) {
    const PgQuerySplitResult split = pg_query_split_with_parser(sql.c_str());
    for (const PgQuerySplitStmt* each : std::span(split.stmts, static_cast<std::size_t>(split.n_stmts))) {
      if (each != *split.stmts) {
        starts.push_back(static_cast<std::size_t>(each->stmt_location));
      }
    }
    pg_query_free_split_result(split);
  }
  return starts;
}

statement_role role_of(std::string_view sql) {
  using enum statement_role;
  static const std::map<std::string, statement_role> roles{
      {"begin", begin},       {"start", begin},    {"commit", commit},     {"end", commit},
      {"rollback", rollback}, {"abort", rollback}, {"savepoint", session}, {"release", session},
      {"set", session},       {"reset", session},  {"show", session},      {"deallocate", session},
      {"discard", session},   {"close", session},  {"listen", session},    {"unlisten", session},
      {"", session}};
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
  return sql == " 1" || has("pg_catalog") || has("pg_type") ? call_kind::control : call_kind::read;
}

}  // namespace outboxlab::drill::postgres
