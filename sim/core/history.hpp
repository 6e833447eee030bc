#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/ids.hpp"
#include "sim/core/time.hpp"

namespace outboxlab::sim {

/// How much an event matters to a story.
enum class weight : std::uint8_t { silent, routine, notable };

/// Kinds are compared by address.
struct event_kind {
  std::string_view name;
  /// May use {message}, {other}, {key} and {group}; and the value as {value}, {time}, {length} or {node}.
  std::string_view wording;
  weight matters = weight::notable;
  /// Its first occurrence for a message shows that the system is not stuck.
  bool progress = false;
  /// Set where this is the same fact as another kind, told in other words.
  const event_kind* variant_of = nullptr;

  [[nodiscard]] constexpr const event_kind& fact() const { return variant_of != nullptr ? *variant_of : *this; }
};

struct event {
  const event_kind* kind = nullptr;
  message_id message = message_id::none;
  key_id key{};
  std::int64_t value = 0;
  message_id other = message_id::none;
  std::uint16_t group = 0;
  node_id node{};
  instant time{};

  [[nodiscard]] bool is(const event_kind& fact) const { return &kind->fact() == &fact; }
};

using history = std::vector<event>;

/// The names of the silent events that some runs recorded. Models use them as probes.
using probe_set = std::set<std::string, std::less<>>;

namespace events {
/// `value` is the fault's position in the plan.
inline constexpr event_kind fault{"fault", ""};
inline constexpr event_kind restarted{"restarted", "restarts"};
inline constexpr event_kind resumed{"resumed", "resumes"};
inline constexpr event_kind reconnected{"reconnected", "is reachable again"};
inline constexpr event_kind clock_corrected{"clock-corrected", "has its clock put right"};
/// Closes a history in which nothing more will happen.
inline constexpr event_kind end{"end", "", weight::silent};
}  // namespace events

/// The same on every compiler, platform and Boost version.
std::string hash_of(const history& events);

}  // namespace outboxlab::sim
