#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "audit/vocabulary.hpp"

namespace outboxlab::audit {

/// The fields of one line of a log, as text. Null counts as absent.
class log_line {
 public:
  struct value {
    std::string text;
    /// As the line spells it.
    std::string path;
    bool is_certain = false;
    /// A list, an object or a flag.
    bool is_misshapen = false;
  };

  explicit log_line(const vocabulary& names);
  log_line(const log_line&) = delete;
  log_line& operator=(const log_line&) = delete;

  /// The text begins with "{". Returns the column at which it stops being one JSON object, if it does.
  std::optional<std::size_t> parse(std::string_view text, const std::string& file);

  /// From the best place that has it, or the one after `skipped` such places. Its text is empty if there is none.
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
  /// By the vocabulary's paths; and the positions of those that this line has.
  std::vector<value> values_;
  std::vector<std::size_t> filled_;
  /// For each path as it has been spelt, its position or `unwanted`.
  boost::unordered_flat_map<std::string, std::size_t> positions_;
  /// Of each field's sources, those that some line has had.
  std::array<std::vector<const vocabulary::source*>, field_count> met_;
  std::array<value, field_count> joined_;
  std::string file_path_{vocabulary::file_path};
  std::size_t file_position_;
  std::shared_ptr<parser> parser_;
};

}  // namespace outboxlab::audit
