#pragma once

#include <array>
#include <bit>

#include "drill/proxy/codec.hpp"
#include "sim/core/history.hpp"
#include "sim/core/plan.hpp"

namespace outboxlab::live::drill {

namespace faults {

using enum sim::fault_kind::victim;

inline constexpr sim::fault_kind hold_crash{"hold-crash", node, false, "has its connection STALL"};
inline constexpr sim::fault_kind error{"error", node, false, "gets an ERROR from the server"};
inline constexpr sim::fault_kind duplicate{"duplicate", node, false, "is held up, while {message} is DELIVERED AGAIN"};
inline constexpr sim::fault_kind delay{"delay", node, true, "is DELAYED by {length}"};
inline constexpr sim::fault_kind cut{"cut", node, false, "has its connection CUT"};
inline constexpr sim::fault_kind drop{"drop", node, false, "LOSES THE REPLY and its connection"};
inline constexpr sim::fault_kind netsplit{"netsplit", node, true, "CANNOT REACH the server for {length}"};
inline constexpr sim::fault_kind pause{"pause", node, true, "PAUSES for {length}"};
inline constexpr sim::fault_kind crash{"crash", node, false, "CRASHES"};
inline constexpr sim::fault_kind crash_child{"crash-child", node, false, "has a CHILD PROCESS KILLED"};
inline constexpr sim::fault_kind sigterm{"sigterm", node, false, "gets SIGTERM"};
inline constexpr sim::fault_kind crash_loop{"crash-loop", node, false, "CRASHES, as it will up to five times"};

inline constexpr std::uint32_t crashes_in_a_loop = 5;

/// The most fruitful first.
inline constexpr std::array all{&hold_crash, &error, &duplicate, &delay,       &cut,     &drop,
                                &netsplit,   &pause, &crash,     &crash_child, &sigterm, &crash_loop};

}  // namespace faults

/// A point on the wire: where a program's call is about to reach its server, or the reply is about to reach the
/// program.
struct wire_point : sim::point {
  std::string program;
  wire::side from;
  std::string call;

  [[nodiscard]] bool is_delivery() const { return wire::is_delivery(call); }
  /// As a file has it: "before COMMIT".
  [[nodiscard]] std::string place() const { return (from == wire::side::client ? "before " : "after ") + call; }
};

/// The same object for the same arguments, for as long as the lab runs.
const wire_point& point_at(const std::string& program, wire::side from, const std::string& call);

/// Every point in a drill's plans and sites is a `wire_point`.
inline const wire_point& on_wire(const sim::point* place) { return static_cast<const wire_point&>(*place); }

template <class Visit>
void for_each_message(wire::message_set messages, Visit visit) {
  for (; messages != 0; messages &= messages - 1) {
    visit(sim::to_id<sim::message_id>(1 + std::countr_zero(messages)));
  }
}

inline wire::message_set set_of(sim::message_id only) { return wire::message_set{1} << (number(only) - 1); }

/// Plain text, made safe for an event's wording, in which braces stand for values.
std::string as_wording(const std::string& text);
/// A kind of event that is made while the lab runs, and lasts as long.
const sim::event_kind* kind_worded(const std::string& name, const std::string& wording);

/// The kind of the event that tells of such a passage in a story. Null if stories leave it out.
const sim::event_kind* event_for(const wire::passage& what);

}  // namespace outboxlab::live::drill
