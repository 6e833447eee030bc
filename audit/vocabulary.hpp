#pragma once

#include <array>
#include <map>

#include "audit/names.hpp"
#include "files/input/spelling.hpp"
#include "model/families/outbox/events.hpp"

namespace outboxlab::audit {

namespace facts = model::outbox::events;

/// What the audit reads in a line. Those after `saga_state` are only clues to a field that the user has yet to name.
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

/// The first five are the core of a history: it must have one of them, and their misspellings are warned of.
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
  /// One place where a field may be. Its value is that of the paths, joined.
  struct source {
    /// Positions in `paths`.
    std::vector<std::size_t> parts;
    /// A value that cannot be read there is a mistake, and not just some other field of the same name.
    bool is_certain;
  };

  /// Stands for the name of the line's file, up to its first dot.
  static constexpr std::string_view file_path = "@file";

  /// Stands for no field at all.
  static constexpr std::string_view no_path = "none";

  /// Each is "OURS=THEIRS". Throws `input_error`.
  explicit vocabulary(const std::vector<std::string>& fields = {}, const std::vector<std::string>& events = {});

  /// The best first.
  [[nodiscard]] const std::vector<source>& sources_of(field wanted) const { return sources_.at(sim::number(wanted)); }
  [[nodiscard]] bool is_mapped(field wanted) const { return !flag_for(wanted).empty(); }
  [[nodiscard]] bool is_mapped(const sim::event_kind& fact) const;

  /// The flag that has mapped the field, as it was typed.
  [[nodiscard]] const std::string& flag_for(field wanted) const { return flags_.at(sim::number(wanted)); }
  /// Each name that --event has given, with its fact.
  [[nodiscard]] auto mapped_events() const { return std::span(events_).first(mapped_events_); }

  /// Null for an event of the application's own.
  [[nodiscard]] const sim::event_kind* fact_named(std::string_view name) const;
  /// Whether text that is not a JSON object still has the names of the event field and of a known event, in quotes.
  [[nodiscard]] bool may_hide_an_event(std::string_view text) const;

  /// With dots between the names of nested objects; "*." stands for any of them.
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
