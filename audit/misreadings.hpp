#pragma once

#include "audit/log_line.hpp"
#include "audit/logged_history.hpp"

namespace outboxlab::audit {

/// Watches for signs that the audit misreads a log, such as using the wrong field as the message id.
class misreadings {
 public:
  explicit misreadings(const vocabulary& names) : names_(names) {}

  /// Call this for each event about a message, just after adding it to the log. Throws `input_error`.
  void watch(const logged_history& log, log_line& line, bool has_time);
  /// Call this for each line that the audit skips.
  void watch_other(logged_history& log, log_line& line, std::uint32_t number);

  /// Whether the log's last event commits a message for the second time. Call it before `watch` sees that event.
  [[nodiscard]] bool is_recommit(const logged_history& log) const;

  /// Throws `input_error` if the field read as the message id does not identify messages. Also adds warnings.
  void conclude(logged_history& log) const;

 private:
  void watch_commit(const logged_history& log);
  void watch_group(const logged_history& log, log_line& line);
  void require_real_ids(const logged_history& log) const;

  struct message {
    /// The position of the message's first commit among the events, counted from 1; 0 if the message has no commit.
    std::uint32_t commit = 0;
    bool applied = false;
  };

  const vocabulary& names_;
  std::vector<message> messages_;
  /// The first line whose id has spaces; the first line that also has a different id field; and that field's path.
  std::uint32_t prose_line_ = 0;
  std::uint32_t other_id_line_ = 0;
  std::string other_id_path_;
  /// The first two commits that have the same id but different keys; and whether any id was committed twice.
  std::optional<std::pair<std::size_t, std::size_t>> clash_;
  bool recommitted_ = false;
  /// For effects with no group: maps the path of a field that names the consumer to the first name seen there.
  std::map<std::string, std::string> first_consumer_;
  /// The last timestamp in an unknown field, for commits and for effects. `unordered_time_` is the path of such a field
  /// whose time has gone backwards.
  std::array<log_line::value, 2> last_time_;
  std::string unordered_time_;
  bool has_met_stray_event_ = false;
};

}  // namespace outboxlab::audit
