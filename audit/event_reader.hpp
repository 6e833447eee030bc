#pragma once

#include "audit/misreadings.hpp"
#include "audit/name_index.hpp"
#include "files/input/input_error.hpp"

namespace outboxlab::audit {

/// Builds a history from the log lines that are JSON objects.
class event_reader {
 public:
  event_reader(const vocabulary& names, logged_history& into) : names_(names), log_(into), signs_(names) {}

  void begin_file() { last_time_.reset(); }
  /// Reads one line. Returns false if the line is skipped. `number` counts across all files. Throws `input_error`.
  bool read(log_line& line, std::uint32_t number);
  /// Puts the events in time order. Throws `input_error`.
  void finish();

  [[nodiscard]] std::size_t name_bytes() const { return messages_.bytes() + keys_.bytes(); }

 private:
  struct end_line {
    std::size_t event;
    bool has_time;
    /// Whether the line has no fields other than the event name and perhaps a time.
    bool is_bare;
  };

  [[nodiscard]] input_error refusal(const std::string& cause) const { return {log_.place_of(number_), cause}; }
  const sim::event_kind* fact_named(const std::string& name);
  std::pair<const sim::event_kind*, const log_line::value*> fact_of_line();
  bool is_the_applications_own(const sim::event_kind& fact, const std::string& name);
  void note_unused_names();
  const std::string& take(field wanted);
  sim::event event_for(const sim::event_kind& fact);
  std::optional<sim::instant> own_time();
  std::int64_t sequence();
  void note_topic(const sim::event& what);
  [[nodiscard]] bool is_premature(const end_line& end, sim::instant latest) const;
  void drop_premature_ends();
  void sort_by_time();

  const vocabulary& names_;
  logged_history& log_;
  misreadings signs_;
  name_index messages_{log_.names.messages};
  name_index keys_{log_.names.keys};
  name_index groups_{log_.names.groups};
  name_index topics_{log_.topics};
  name_index states_{log_.states};
  std::map<std::string, const sim::event_kind*> facts_by_name_;

  log_line* line_ = nullptr;
  std::uint32_t number_ = 0;
  std::optional<sim::instant> last_time_;
  std::optional<bool> sequenced_;
  bool has_warned_of_time_ = false;
  std::vector<end_line> ends_;
  /// For each file, the position of its last event about a message.
  std::map<std::size_t, std::size_t> last_event_in_;
  /// For each message id, the topic that consumers logged. Used only if all consumers agree and no writer logs a topic.
  std::vector<std::uint16_t> topic_as_read_;
  bool readers_disagree_ = false;
};

}  // namespace outboxlab::audit
