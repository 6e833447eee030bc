#pragma once

#include "drill/config/drill_file.hpp"

namespace outboxlab::drill {

/// The contents of each table of `observe.state`, at the end of one run.
using final_state = std::vector<table_contents>;

/// Reads the tables of `observe.state`. Throws `input_error` if a table, or a column of `observe.except`, does not
/// exist.
final_state read_final_state(const drill_file& file, const std::vector<observed_database*>& databases);

/// How the observed tables end when no fault is injected. The claim `same-outcome` compares each run with this.
///
/// Some columns are compared only by whether they are NULL: those that are generated, and those that differ between the
/// runs with no fault. The columns that `observe.except` names are not compared at all.
class usual_outcome {
 public:
  /// Takes the states of two or more runs with no fault. Throws `input_error` if they differ in more than some columns.
  usual_outcome(const drill_file& file, const std::vector<final_state>& runs);

  /// Describes how a run's state differs from the usual one; nullopt if it does not.
  [[nodiscard]] std::optional<std::string> difference_in(const final_state& run) const;
  /// The columns whose values are not compared, each as "DATABASE.TABLE.COLUMN".
  [[nodiscard]] std::vector<std::string> columns_left_out() const;

 private:
  enum class comparison : std::uint8_t { value, nullness, none };

  struct usual_table {
    std::string name;
    std::vector<std::string> columns;
    std::vector<comparison> compared;
    query_rows rows;

    /// The table's rows, sorted, with only what is compared.
    [[nodiscard]] query_rows reduce(const table_contents& table) const;
  };

  static comparison comparison_for(std::size_t column, const std::vector<const table_contents*>& runs);

  std::vector<usual_table> tables_;
};

}  // namespace outboxlab::drill
