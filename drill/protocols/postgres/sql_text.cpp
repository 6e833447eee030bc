#include "drill/protocols/postgres/sql_text.hpp"

#include <pg_query.h>
#include <pg_query/pg_query.pb-c.h>

#include <algorithm>
#include <array>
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

}  // namespace

std::string statement_name(const std::string& sql) { return name_of_shape(without_values(sql)); }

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

}  // namespace outboxlab::drill::postgres
