#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/core/ids.hpp"
#include "sim/core/name.hpp"
#include "sim/core/time.hpp"

namespace outboxlab::sim {

/// How much an event matters to a story.
enum class weight : std::uint8_t { silent, routine, notable };

/// Two kinds are the same if their names are.
struct event_kind {
  std::string_view name;
  /// May use {message}, {other}, {key} and {group}; and the value as {value}, {time}, {length}, {node} or {state}.
  std::string_view wording;
  weight matters = weight::notable;
  /// Whether its first occurrence for a message counts as progress, and so shows that the system is not stuck.
  bool progress = false;
  /// Set if claims should take it for another kind, and only its wording differs.
  const event_kind* variant_of = nullptr;
  name_id id = id_of_name(name);
  /// Cleaning up, which belongs in a story only if its message comes again.
  bool is_housekeeping = false;

  friend constexpr bool operator==(const event_kind& left, const event_kind& right) { return left.id == right.id; }

  [[nodiscard]] constexpr const event_kind& fact() const { return variant_of != nullptr ? *variant_of : *this; }
};

/// A kind of the lab's own. Whatever its name, it never equals a user's kind, nor one of another scope.
constexpr event_kind built_in(event_kind kind, std::string_view scope = "outboxlab") {
  kind.id = id_of_name(kind.name, id_of_name(scope));
  return kind;
}

/// The same event in other words, where the story can tell why it happened. It keeps its name and its id.
constexpr event_kind reworded(event_kind kind, std::string_view wording) {
  kind.wording = wording;
  return kind;
}

constexpr event_kind housekeeping(event_kind kind) {
  kind.is_housekeeping = true;
  return kind;
}

struct event {
  const event_kind* kind = nullptr;
  message_id message = message_id::none;
  key_id key{};
  std::int64_t value = 0;
  message_id other = message_id::none;
  std::uint16_t group = 0;
  node_id node{};
  instant time{};

  /// Whether it is of this kind, or of a variant of it.
  [[nodiscard]] bool is(const event_kind& wanted) const { return *kind == wanted || kind->fact() == wanted; }
};

using history = std::vector<event>;

namespace events {
/// `value` is the fault's position in the plan.
inline constexpr auto fault = built_in({"fault", ""});
inline constexpr auto restarted = built_in({"restarted", "restarts"});
inline constexpr auto resumed = built_in({"resumed", "resumes"});
inline constexpr auto reconnected = built_in({"reconnected", "is reachable again"});
inline constexpr auto clock_corrected = built_in({"clock-corrected", "has its clock put right"});
/// Closes a history in which nothing more will happen.
inline constexpr auto end = built_in({"end", "", weight::silent});
}  // namespace events

/// The same on every compiler, platform and Boost version.
std::string hash_of(const history& events);

}  // namespace outboxlab::sim
