#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/core/choices.hpp"
#include "sim/core/ids.hpp"
#include "sim/core/point.hpp"
#include "sim/core/time.hpp"

namespace outboxlab::sim {

/// A kind of fault, declared once and compared by address. A family may add kinds, which its deployment injects.
struct fault_kind {
  enum class victim : std::uint8_t { node, traffic, task, deployment };

  std::string_view name;
  victim acts_on;
  bool has_length;
  /// The fault's text in a story. May use {length} and {message}.
  std::string_view wording;
  /// Two optional limits for a family's own kind: the node that it always acts on, and the only point that allows it.
  std::string_view fixed_victim = {};
  const point* only_at = nullptr;
  /// The text that completes "breaks if ..." in a report. {} stands for the affected node.
  std::string_view in_brief = {};
};

/// Returns `kind` with its `in_brief` text set.
constexpr fault_kind known_as(std::string_view in_brief, fault_kind kind) {
  kind.in_brief = in_brief;
  return kind;
}

namespace faults {
using enum fault_kind::victim;
inline constexpr auto crash = known_as("{} is down", {"crash", node, true, "CRASHES for {length}"});
inline constexpr auto pause = known_as("{} pauses", {"pause", node, true, "PAUSES for {length}"});
inline constexpr auto delay = known_as("a call by {} is late", {"delay", traffic, true, "is DELAYED by {length}"});
inline constexpr auto drop = known_as("a call by {} is lost", {"drop", traffic, false, "is LOST"});
inline constexpr auto duplicate = known_as(
    "a request by {} arrives twice", {"duplicate", traffic, true, "is DUPLICATED; the copy comes {length} later"});
inline constexpr auto error = known_as("a call by {} fails", {"error", traffic, false, "FAILS"});
inline constexpr auto netsplit = known_as("{} is cut off", {"netsplit", node, true, "is CUT OFF for {length}"});
inline constexpr auto clock_skew =
    known_as("the clock of {} jumps", {"clock-skew", node, true, "has its CLOCK JUMP {length} ahead"});

/// These two faults hold up one task at a step, while the rest of its node, heartbeats included, goes on. A race is
/// ordinary thread jitter, shorter than any timer, and does not count as a fault. `faults.kinds` lists neither.
inline constexpr fault_kind race{"race", task, true, "is held up for {length}"};
inline constexpr fault_kind stall{"stall", task, true, "STALLS for {length}"};

inline constexpr std::array built_in{&crash, &pause, &delay, &drop, &duplicate, &error, &netsplit, &clock_skew};
}  // namespace faults

/// Whether a fault of this kind can be injected at the point. A null point means a fault that is triggered by time.
bool fits(const fault_kind& kind, const point* at);

/// One planned fault: its kind, where and when it is injected, and how long it lasts.
struct fault {
  const fault_kind* kind = &faults::crash;
  /// The point at which to inject the fault. Passes before `time` are ignored. If null, the fault comes at `time`.
  const point* at = nullptr;
  instant time{};
  /// A pass counts towards `nth` only if it involves this node and is about this message.
  std::optional<node_id> node = {};
  message_id message = message_id::none;
  std::uint32_t nth = 1;
  /// The node that the fault acts on. The default is `node` or, if `node` is empty too, the node that passes the point.
  std::optional<node_id> target = {};
  duration length{};
  /// True if the scenario file lists this fault. Shrinking then leaves it alone.
  bool scripted = false;

  /// Whether this pass of a point matches the fault, and so counts towards `nth`.
  [[nodiscard]] bool is_addressed_to(const point& place, message_id about, node_id passer, node_id server) const {
    return same_point(at, &place) && (message == about || message == message_id::none) &&
           (!node || node == passer || node == server);
  }

  friend bool operator==(const fault& left, const fault& right);
};

struct fault_bounds {
  std::vector<const fault_kind*> kinds;
  std::size_t most = 0;
  duration longest{};

  [[nodiscard]] bool allows(const fault_kind& kind) const { return std::ranges::count(kinds, &kind) > 0; }
};

/// One piece of work that the outside world asks for.
struct request {
  message_id id{};
  instant at{};
  node_id node{};
  key_id key{};
  /// A position in the model's list of request kinds. 0 is the ordinary kind.
  std::uint8_t kind = 0;
  /// The request uses this many consecutive ids, starting at `id`.
  std::uint32_t messages = 1;
  choice_list choices = {};
  /// If the request leads to several types of message: the type that `kind` applies to.
  std::uint8_t affects = 0;

  friend bool operator==(const request&, const request&) = default;
};

/// Everything that varies between two runs of one model.
struct plan {
  std::vector<request> requests;
  std::vector<fault> faults;

  [[nodiscard]] std::size_t messages() const;
  [[nodiscard]] std::size_t races() const;
  /// The number of faults, not counting races.
  [[nodiscard]] std::size_t fault_count() const { return faults.size() - races(); }

  friend bool operator==(const plan&, const plan&) = default;
};

}  // namespace outboxlab::sim
