#pragma once

#include "audit/log_line.hpp"
#include "audit/logged_history.hpp"

namespace outboxlab::audit {

/// Watches for the signs that a log means something else than the audit takes it to.
class misreadings {
 public:
  explicit misreadings(const vocabulary& names) : names_(names) {}

  /// Call it for each event about a message, once it is the last of the log. Throws `input_error`.
  void watch(const logged_history& log, log_line& line, bool has_time);
  /// And this for each line that is passed over.
  void watch_other(logged_history& log, log_line& line, std::uint32_t number);

  /// Whether the log's last event, which it has yet to watch, commits a message for the second time.
  [[nodiscard]] bool is_recommit(const logged_history& log) const;

  /// Throws `input_error` if the ids are not ids; and adds warnings.
  void conclude(logged_history& log) const;

 private:
  void watch_commit(const logged_history& log);
  void watch_group(const logged_history& log, log_line& line);
  void require_real_ids(const logged_history& log) const;

  struct message {
    /// Of its first commit, counted from 1.
    std::uint32_t commit = 0;
    bool applied = false;
  };

  const vocabulary& names_;
  std::vector<message> messages_;
  /// The first line whose id has spaces, and the first that has another id beside it, with that one's path.
  std::uint32_t prose_line_ = 0;
  std::uint32_t other_id_line_ = 0;
  std::string other_id_path_;
  /// The first two commits of one id under two keys; and whether any id was committed twice.
  std::optional<std::pair<std::size_t, std::size_t>> clash_;
  bool recommitted_ = false;
  /// By where it stood: the name of whoever logged the first effect with no group.
  std::map<std::string, std::string> first_consumer_;
  /// The last unknown time among commits, and among effects; and the path of one that has gone backwards.
  std::array<log_line::value, 2> last_time_;
  std::string unordered_time_;
  bool has_met_stray_event_ = false;
};

}  // namespace outboxlab::audit
