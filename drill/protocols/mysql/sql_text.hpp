#pragma once

#include "drill/protocols/sql_statements.hpp"

// Reads the text of statements in MySQL's dialect.
namespace outboxlab::drill::mysql {

/// Normalises a statement: one line, no comments, and "?" for each constant, parameter, generated name or list of them.
std::string statement_name(const std::string& sql);

/// One statement of a text.
struct statement {
  std::size_t start;
  statement_role role;
  /// Whether it may wait for a row lock, and so may meet a deadlock or a lock timeout.
  bool locks;
};

/// Splits a text at its semicolons. There is always at least one statement.
std::vector<statement> statements_in(std::string_view sql);

/// Resolves the backslash escapes of a text, so that the ids in its strings are as the server stores them.
std::string unescaped(std::string_view sql);

}  // namespace outboxlab::drill::mysql
