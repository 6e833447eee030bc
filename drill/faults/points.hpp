#pragma once

#include "drill/protocols/registry.hpp"
#include "sim/core/history.hpp"
#include "sim/core/point.hpp"

namespace outboxlab::drill {

/// A point on the wire: where a program's call is about to reach its server, or the reply is about to reach the
/// program.
struct wire_point : sim::point {
  std::string program;
  side from;
  std::string call;

  [[nodiscard]] bool is_delivery() const { return drill::is_delivery(call); }
  /// As a file has it: "before COMMIT".
  [[nodiscard]] std::string place() const { return (from == side::client ? "before " : "after ") + call; }
};

/// The same object for the same arguments, for as long as the lab runs.
const wire_point& point_at(const std::string& program, side from, const std::string& call);

/// Every point in a drill's plans and sites is a `wire_point`.
inline const wire_point& on_wire(const sim::point* place) { return static_cast<const wire_point&>(*place); }

/// An event, at a moment of real time.
struct timed_event {
  sim::event what;
  clock::time_point at;
};

/// Plain text, made safe for an event's wording, in which braces stand for values.
std::string as_wording(const std::string& text);
/// A kind of event that is made while the lab runs, and lasts as long.
const sim::event_kind* kind_worded(const std::string& name, const std::string& wording);

/// The kind of the event that tells of such a call in a story. Null if stories leave it out.
const sim::event_kind* event_for(const call& what);

}  // namespace outboxlab::drill
