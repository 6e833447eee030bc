#include "drill/oracle/invariants.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

namespace outboxlab::drill {
namespace {

/// The rows in a form that can be compared: sorted, and with 30.00 written as 30.
query_rows comparable(query_rows rows) {
  static const std::regex decimal(R"((-?\d{1,40})(?:\.0{1,40}|(\.\d{0,40}[1-9])0{1,40}))");
  for (std::vector<std::string>& row : rows) {
    for (std::string& value : row) {
      if (std::smatch parts; std::regex_match(value, parts, decimal)) {
        value = parts.str(1) + parts.str(2);
      }
    }
  }
  std::ranges::sort(rows);
  return rows;
}

query_rows answer_to(const in_database& query, const std::vector<observed_database*>& databases) {
  // A poll may hold its lock for a moment.
  for (int tries = 0; tries < 20; ++tries) {
    if (std::optional<query_rows> rows = databases[query.database]->ask(query)) {
      return comparable(*std::move(rows));
    }
  }
  throw input_error(query.where, "the query cannot be answered, as a program keeps a table locked");
}

query_rows only_in(const query_rows& one, const query_rows& other) {
  query_rows rest;
  std::ranges::set_difference(one, other, std::back_inserter(rest));
  return rest;
}

}  // namespace

std::string rows_text(const query_rows& rows) {
  constexpr std::size_t most_rows = 3;
  constexpr std::size_t widest = 100;
  std::vector<std::string> shown;
  for (const std::vector<std::string>& row : std::span(rows).first(std::min(rows.size(), most_rows))) {
    const std::string values = fmt::format("{:.{}}", fmt::format("{}", fmt::join(row, ", ")), widest);
    shown.push_back(row.size() == 1 && !values.empty() ? values : "(" + values + ")");
  }
  return rows.empty()
             ? "no row"
             : fmt::format("{}{}", fmt::join(shown, ", "),
                           rows.size() > most_rows ? fmt::format(" and {} more", rows.size() - most_rows) : "");
}

std::optional<std::string> violation_of(const invariant& checked, const drill_file& file,
                                        const std::vector<observed_database*>& databases) {
  const auto name_of = [&](const in_database& query) {
    const bool is_alone = std::ranges::count(checked.queries, query.database, &in_database::database) == 1;
    const std::string& database = file.databases[query.database].name;
    return is_alone ? database : fmt::format("query {} on {}", 1 + (&query - checked.queries.data()), database);
  };
  std::vector<query_rows> answers;
  std::ranges::transform(checked.queries, std::back_inserter(answers),
                         [&](const in_database& each) { return answer_to(each, databases); });
  for (std::size_t index = 0; index < answers.size(); ++index) {
    const query_rows& rows = answers[index];
    if (checked.by == invariant::test::none && !rows.empty()) {
      return fmt::format("{} gives {}, but must give no row", name_of(checked.queries[index]), rows_text(rows));
    }
    if (checked.by == invariant::test::same && rows != answers.front()) {
      const query_rows common = only_in(rows, only_in(rows, answers.front()));
      return fmt::format("{} gives {}, but {} gives {}{}", name_of(checked.queries.front()),
                         rows_text(only_in(answers.front(), common)), name_of(checked.queries[index]),
                         rows_text(only_in(rows, common)),
                         common.empty() ? "" : ", apart from the rows that both give");
    }
  }
  return std::nullopt;
}

}  // namespace outboxlab::drill
