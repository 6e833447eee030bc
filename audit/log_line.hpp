#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "audit/vocabulary.hpp"

namespace outboxlab::audit {

/// The fields of one line of a log, as text. A JSON null counts as a missing field.
class log_line {
 public:
  struct value {
    std::string text;
    /// The field's path, as the line spells it.
    std::string path;
    bool is_certain = false;
    /// Whether the value is an array, an object or a boolean, and so cannot be read as text.
    bool is_misshapen = false;
  };

  explicit log_line(const vocabulary& names);
  log_line(const log_line&) = delete;
  log_line& operator=(const log_line&) = delete;

  /// Parses a line that begins with "{". If it is not one valid JSON object, returns the column of the error.
  std::optional<std::size_t> parse(std::string_view text, const std::string& file);

  /// The field's value from the best source that this line has. The first `skipped` such sources are ignored. If no
  /// source is left, the value's text is empty.
  const value& operator()(field wanted, std::size_t skipped = 0);

  /// How many fields the line has, at its top level.
  std::size_t size = 0;
  /// The first field that the vocabulary does not know, and whose text looks like a date and a time.
  value unknown_time;

 private:
  class picker;
  struct parser;
  static constexpr std::size_t unwanted = std::string::npos;

  std::size_t position_of(const std::string& path);
  void keep(std::size_t position, const std::string& path, std::string_view text, bool is_misshapen);

  const vocabulary& names_;
  /// The value for each path of the vocabulary. `filled_` has the positions of the values that this line has set.
  std::vector<value> values_;
  std::vector<std::size_t> filled_;
  /// A cache from each path, as the log spells it, to its position in `values_` or to `unwanted`.
  boost::unordered_flat_map<std::string, std::size_t> positions_;
  /// For each field, the sources that have appeared in some line so far.
  std::array<std::vector<const vocabulary::source*>, field_count> met_;
  std::array<value, field_count> joined_;
  std::string file_path_{vocabulary::file_path};
  std::size_t file_position_;
  std::shared_ptr<parser> parser_;
};

}  // namespace outboxlab::audit
