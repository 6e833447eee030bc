#pragma once

#include <array>
#include <map>
#include <span>

#include "audit/names.hpp"
#include "files/input/spelling.hpp"
#include "model/families/outbox/events.hpp"

namespace outboxlab::audit {

namespace facts = model::outbox::events;

/// The fields that the audit reads in a line. Those after `saga_state` only help to suggest a missing --field.
enum class field : std::uint8_t {
  event,
  message,
  key,
  group,
  time,
  sequence,
  business,
  topic,
  saga_state,
  other_id,
  other_group,
  service,
  other_event
};
inline constexpr std::size_t field_count = 13;
inline const words field_names{"event",    "message",  "key",   "group",     "time",
                               "sequence", "business", "topic", "saga_state"};

/// The events that the audit knows. The first five are the core events. A history needs at least one core event, and a
/// misspelt core event gets a warning.
inline constexpr std::array known_facts{&facts::committed,     &facts::applied,        &facts::published,
                                        &facts::rolled_back,   &facts::dead_lettered,  &facts::parked,
                                        &facts::alerted,       &facts::charged,        &facts::refunded,
                                        &facts::pending,       &facts::subscribed,     &facts::pending_in_group,
                                        &facts::calls_outside, &sim::events::end,      &facts::letter_redriven,
                                        &facts::moved,         &facts::ignored,        &facts::effect_lost,
                                        &facts::action_wanted, &facts::action_revoked, &facts::action_unwanted};
inline constexpr auto core_facts = std::span(known_facts).first<5>();
inline constexpr std::string_view foreign_trace = "outboxlab-other-family";

bool is_about_a_message(const sim::event_kind& fact);
bool is_about_a_group(const sim::event_kind& fact);

/// The names that a log may have for the fields and the events: the usual ones, and those of --field and --event.
class vocabulary {
 public:
  /// One place in a line where a field may be. If it has several paths, their values are joined.
  struct source {
    /// Positions in `paths`.
    std::vector<std::size_t> parts;
    /// If true, an unreadable value here is an error. If false, it may be an unrelated field with the same name.
    bool is_certain;
  };

  /// A special path whose value is the name of the line's file, up to its first dot.
  static constexpr std::string_view file_path = "@file";

  /// A special path that switches a field off, as in --field topic=none.
  static constexpr std::string_view no_path = "none";

  /// Takes the arguments of --field and of --event, each "OURS=THEIRS". Throws `input_error`.
  explicit vocabulary(const std::vector<std::string>& fields = {}, const std::vector<std::string>& events = {});

  /// The places where a field may be, best first.
  [[nodiscard]] const std::vector<source>& sources_of(field wanted) const { return sources_.at(sim::number(wanted)); }
  [[nodiscard]] bool is_mapped(field wanted) const { return !flag_for(wanted).empty(); }
  [[nodiscard]] bool is_mapped(const sim::event_kind& fact) const;

  /// The --field flag that mapped this field, as it was typed; empty if there is none.
  [[nodiscard]] const std::string& flag_for(field wanted) const { return flags_.at(sim::number(wanted)); }
  /// Each event name that --event has mapped, with the known event that it stands for.
  [[nodiscard]] auto mapped_events() const { return std::span(events_).first(mapped_events_); }

  /// The known event that a logged name stands for, or null for an application's own event.
  [[nodiscard]] const sim::event_kind* fact_named(std::string_view name) const;
  /// Whether a line that is not a JSON object may hold an event. True if it quotes the event field and a known event.
  [[nodiscard]] bool may_hide_an_event(std::string_view text) const;

  /// The JSON paths to read, with dots between nested names. "*." matches any enclosing objects.
  std::vector<std::string> paths;

 private:
  void add_clues(field wanted, const words& paths_anywhere);
  std::size_t add_path(const std::string& path);
  void map_field(const std::string& typed);
  void add_usual(field wanted, const words& names);

  std::array<std::vector<source>, field_count> sources_;
  std::array<std::string, field_count> flags_;
  std::vector<std::pair<std::string, const sim::event_kind*>> events_;
  std::size_t mapped_events_ = 0;
};

}  // namespace outboxlab::audit
