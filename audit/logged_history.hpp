#pragma once

#include <filesystem>
#include <set>

#include "audit/names.hpp"
#include "audit/vocabulary.hpp"
#include "sim/core/labels.hpp"

namespace outboxlab::audit {

inline const std::string unnamed_group = "the unnamed group";
inline const std::string silent_group = "a group that the history never mentions";

/// What the logs of a real system say.
struct logged_history {
  struct file {
    std::string name;
    /// Of all the files before it.
    std::uint32_t lines_before;

    /// Up to the first dot, so that it is the same for a rotated log.
    [[nodiscard]] std::string stem() const {
      const std::string last = std::filesystem::path(name).filename();
      return last.substr(0, last.find('.'));
    }
  };

  /// Of a line as `lines` counts them.
  [[nodiscard]] const file& file_of(std::uint32_t line) const {
    return *std::prev(std::ranges::lower_bound(files, std::max(line, 1U), {}, &file::lines_before));
  }
  /// "file:line".
  [[nodiscard]] std::string place_of(std::uint32_t line) const {
    return file_of(line).name + ":" + std::to_string(line - file_of(line).lines_before);
  }

  /// In time order.
  sim::history events;
  /// For each event, the line that it came from, counted through all the files.
  std::vector<std::uint32_t> lines;
  std::vector<file> files;
  sim::labels names;

  /// The first has no name, and stands for none.
  std::vector<std::string> topics{""};
  /// By message id.
  std::vector<std::uint16_t> topic_of;
  /// Each is "SERVICE.STATE". The value of a "saga-state" event is a position here.
  std::vector<std::string> states;
  /// Each is a topic and a group that is said to read it.
  std::set<std::pair<std::uint16_t, std::uint16_t>> subscriptions;

  /// For each field, the paths that it was read from.
  std::array<std::set<std::string>, field_count> fields_used;
  /// The names of the events that were passed over, with their counts.
  std::map<std::string, std::size_t> other_events;
  std::size_t passed_over = 0;
  std::size_t not_json = 0;
  /// Commits with no key.
  std::size_t keyless = 0;
  bool sequenced = false;
  bool timed = false;
  /// Whether some end says nothing but that, and perhaps when.
  bool has_bare_end = false;
  std::vector<std::string> warnings;
  /// Each takes back every "holds".
  std::vector<std::string> inconclusive_reasons;
};

}  // namespace outboxlab::audit
