#pragma once

#include <algorithm>
#include <filesystem>
#include <set>

#include "audit/names.hpp"
#include "audit/vocabulary.hpp"
#include "sim/core/labels.hpp"

namespace outboxlab::audit {

inline const std::string unnamed_group = "the unnamed group";
inline const std::string silent_group = "a group that the history never mentions";

/// The history read from the logs of a real system.
struct logged_history {
  struct file {
    std::string name;
    /// The total number of lines in all earlier files.
    std::uint32_t lines_before;

    /// The file's name up to its first dot, so that a rotated log has the same stem.
    [[nodiscard]] std::string stem() const {
      const std::string last = std::filesystem::path(name).filename();
      return last.substr(0, last.find('.'));
    }
  };

  /// The file that has this line. Line numbers continue from one file to the next, as in `lines`.
  [[nodiscard]] const file& file_of(std::uint32_t line) const {
    return *std::prev(std::ranges::lower_bound(files, std::max(line, 1U), {}, &file::lines_before));
  }
  /// Converts a line number from `lines` to "file:line".
  [[nodiscard]] std::string place_of(std::uint32_t line) const {
    return file_of(line).name + ":" + std::to_string(line - file_of(line).lines_before);
  }

  /// The events, in time order.
  sim::history events;
  /// For each event, the number of the line that it came from. Line numbers continue from one file to the next.
  std::vector<std::uint32_t> lines;
  std::vector<file> files;
  sim::labels names;

  /// The topic names. The first is empty, and stands for "no topic".
  std::vector<std::string> topics{""};
  /// The topic of each message, by message id, as an index into `topics`.
  std::vector<std::uint16_t> topic_of;
  /// The logged saga states, each "SERVICE.STATE". The value of a "saga-state" event is an index into this list.
  std::vector<std::string> states;
  /// The pairs of a topic and a group that the log's "subscribed" events declare.
  std::set<std::pair<std::uint16_t, std::uint16_t>> subscriptions;

  /// For each field, the paths that it was read from.
  std::array<std::set<std::string>, field_count> fields_used;
  /// The names of the events that were skipped, with their counts.
  std::map<std::string, std::size_t> other_events;
  std::size_t passed_over = 0;
  std::size_t not_json = 0;
  /// The number of commits that have no key.
  std::size_t keyless = 0;
  bool sequenced = false;
  bool timed = false;
  /// Whether some "end" line has no fields other than the event name and perhaps a time.
  bool has_bare_end = false;
  std::vector<std::string> warnings;
  /// The reasons why the audit is inconclusive. Any reason changes every "holds" to "inconclusive".
  std::vector<std::string> inconclusive_reasons;
};

}  // namespace outboxlab::audit
