#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/core/ids.hpp"
#include "sim/core/name.hpp"
#include "sim/core/time.hpp"

namespace outboxlab::sim {

/// How important an event is, which decides whether a printed story shows it.
enum class weight : std::uint8_t { silent, routine, notable };

/// A kind of event. Two kinds are equal if their names are equal.
struct event_kind {
  std::string_view name;
  /// The event's text. It may use {message}, {other}, {key} and {group}. To show the event's value, it may use {value},
  /// {time}, {length}, {node} or {state}.
  std::string_view wording;
  weight matters = weight::notable;
  /// Whether the first such event for a message counts as progress, which shows that the system is not stuck.
  bool progress = false;
  /// If set, claims treat this kind as the kind `variant_of`. Only the wording differs.
  const event_kind* variant_of = nullptr;
  name_id id = id_of_name(name);
  /// Marks a cleanup event. A story shows it only if its message appears again later.
  bool is_housekeeping = false;
  /// Marks a call between the event's node and the node in the event's `value`. A picture draws it as an arrow.
  enum class call : std::uint8_t { none, outgoing, incoming } direction = call::none;

  friend constexpr bool operator==(const event_kind& left, const event_kind& right) { return left.id == right.id; }

  [[nodiscard]] constexpr const event_kind& fact() const { return variant_of != nullptr ? *variant_of : *this; }
};

/// Makes a built-in event kind. It differs from a user's kind with the same name, and from a kind in another scope.
constexpr event_kind built_in(event_kind kind, std::string_view scope = "outboxlab") {
  kind.id = id_of_name(kind.name, id_of_name(scope));
  return kind;
}

/// Copies a kind with another wording, so that a story can say why the event happened. The name and id stay the same.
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

  /// Whether the event is of the kind `wanted`, or of a variant of that kind.
  [[nodiscard]] bool is(const event_kind& wanted) const { return *kind == wanted || kind->fact() == wanted; }
};

using history = std::vector<event>;

namespace events {
/// A fault was injected. `value` is the fault's position in the plan.
inline constexpr auto fault = built_in({"fault", ""});
inline constexpr auto restarted = built_in({"restarted", "restarts"});
inline constexpr auto resumed = built_in({"resumed", "resumes"});
inline constexpr auto reconnected = built_in({"reconnected", "is reachable again"});
inline constexpr auto clock_corrected = built_in({"clock-corrected", "has its clock put right"});
/// The last event of a history in which nothing more will happen.
inline constexpr auto end = built_in({"end", "", weight::silent});
}  // namespace events

/// Hashes a history. The hash is the same on every compiler, platform and Boost version.
std::string hash_of(const history& events);

}  // namespace outboxlab::sim
