#include "drill/oracle/usual_outcome.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>
#include <regex>

#include "drill/oracle/invariants.hpp"

namespace outboxlab::drill {
namespace {

bool names_column(const in_database& exception, const in_database& table, const std::string& column) {
  return exception.database == table.database && boost::iequals(exception.text, table.text + "." + column);
}

std::multiset<std::string> values_of(const table_contents& table, std::size_t column) {
  std::multiset<std::string> values;
  std::ranges::for_each(table.rows, [&](const std::vector<std::string>& row) { values.insert(row.at(column)); });
  return values;
}

/// Runs that follow each other closely have the same date, but a later run may not.
bool holds_date(const std::string& value) {
  static const std::regex date(R"(20\d\d-[01]\d-[0-3]\d)");
  return std::regex_search(value, date);
}

}  // namespace

final_state read_final_state(const drill_file& file, const std::vector<observed_database*>& databases) {
  final_state state;
  std::vector<in_database> unmatched = file.observe.except;
  for (const in_database& table : file.observe.state) {
    for (const table_contents::column& column :
         state.emplace_back(databases[table.database]->contents_of(table)).columns) {
      std::erase_if(unmatched, [&](const in_database& each) { return names_column(each, table, column.name); });
    }
  }
  if (!unmatched.empty()) {
    throw input_error(
        unmatched.front().where,
        fmt::format(
            "no table of `state` has the column \"{}\"; write it as in `state`, followed by a dot and the column",
            unmatched.front().text));
  }
  return state;
}

usual_outcome::comparison usual_outcome::comparison_for(std::size_t column,
                                                        const std::vector<const table_contents*>& runs) {
  const std::multiset<std::string> first = values_of(*runs.front(), column);
  comparison found = runs.front()->columns[column].is_generated || std::ranges::any_of(first, holds_date)
                         ? comparison::nullness
                         : comparison::value;
  for (const table_contents* each : runs) {
    if (const std::multiset<std::string> values = values_of(*each, column); values != first) {
      found = std::max(found, values.count("NULL") == first.count("NULL") ? comparison::nullness : comparison::none);
    }
  }
  return found;
}

usual_outcome::usual_outcome(const drill_file& file, const std::vector<final_state>& runs) {
  for (const in_database& table : file.observe.state) {
    std::vector<const table_contents*> versions;
    std::ranges::transform(runs, std::back_inserter(versions),
                           [this](const final_state& each) { return &each.at(tables_.size()); });
    usual_table& usual = tables_.emplace_back(
        usual_table{file.has_servers_table ? file.databases[table.database].name + "." + table.text : table.text});
    for (const table_contents::column& column : versions.front()->columns) {
      const bool is_excepted = std::ranges::any_of(
          file.observe.except, [&](const in_database& each) { return names_column(each, table, column.name); });
      usual.compared.push_back(is_excepted ? comparison::none : comparison_for(usual.columns.size(), versions));
      usual.columns.push_back(column.name);
    }
    usual.rows = usual.reduce(*versions.front());
    if (std::ranges::any_of(versions,
                            [&usual](const table_contents* each) { return usual.reduce(*each) != usual.rows; })) {
      throw input_error(
          table.where,
          fmt::format("{} ends with other rows in each run, even with no fault, so `same-outcome` cannot judge "
                      "it; take it out of `state`, and write an [[invariant]] for it",
                      usual.name));
    }
  }
}

query_rows usual_outcome::usual_table::reduce(const table_contents& table) const {
  query_rows reduced;
  for (const std::vector<std::string>& row : table.rows) {
    std::vector<std::string>& kept = reduced.emplace_back();
    for (std::size_t column = 0; column < std::min(compared.size(), row.size()); ++column) {
      if (compared[column] == comparison::value ||
          (compared[column] == comparison::nullness && row[column] == "NULL")) {
        // A secret is compared by a short hash, so that no report shows it.
        const bool is_secret = mentions_secret(columns[column]) && row[column] != "NULL";
        kept.push_back(columns[column] + " " +
                       (is_secret ? fmt::format("***{:04x}", static_cast<std::uint16_t>(sim::id_of_name(row[column])))
                                  : row[column]));
      }
    }
  }
  std::ranges::sort(reduced);
  return reduced;
}

std::optional<std::string> usual_outcome::difference_in(const final_state& run) const {
  std::vector<std::string> differences;
  for (std::size_t index = 0; index < tables_.size(); ++index) {
    const usual_table& usual = tables_[index];
    const query_rows rows = usual.reduce(run.at(index));
    query_rows extra;
    query_rows missing;
    std::ranges::set_difference(rows, usual.rows, std::back_inserter(extra));
    std::ranges::set_difference(usual.rows, rows, std::back_inserter(missing));
    if (!extra.empty() && !missing.empty()) {
      differences.push_back(fmt::format("{} has {} in place of {}", usual.name, rows_text(extra), rows_text(missing)));
    } else if (!extra.empty() || !missing.empty()) {
      differences.push_back(fmt::format("{} {} {}", usual.name, extra.empty() ? "lacks" : "has an extra",
                                        rows_text(extra.empty() ? missing : extra)));
    }
  }
  return differences.empty() ? std::nullopt : std::optional(fmt::format("{}", fmt::join(differences, "; ")));
}

std::vector<std::string> usual_outcome::columns_left_out() const {
  std::vector<std::string> names;
  for (const usual_table& table : tables_) {
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      names.insert(names.end(), table.compared[column] == comparison::value ? 0 : 1,
                   table.name + "." + table.columns[column]);
    }
  }
  return names;
}

}  // namespace outboxlab::drill
