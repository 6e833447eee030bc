#pragma once

#include "drill/protocols/registry.hpp"
#include "sim/core/history.hpp"
#include "sim/core/point.hpp"

namespace outboxlab::drill {

/// A place where a fault can be injected: just before a program's call reaches the server, or just before the reply
/// reaches the program.
struct wire_point : sim::point {
  std::string program;
  side from;
  std::string call;

  [[nodiscard]] bool is_delivery() const { return drill::is_delivery(call); }
  /// The point as a drill file writes it, such as "before COMMIT".
  [[nodiscard]] std::string place() const { return (from == side::client ? "before " : "after ") + call; }
};

/// Returns the point for a program's call. Equal arguments give the same object, which lives until the lab exits.
const wire_point& point_at(const std::string& program, side from, const std::string& call);

/// Downcasts a point. This is safe, as every point in a drill's plans and sites is a `wire_point`.
inline const wire_point& on_wire(const sim::point* place) { return static_cast<const wire_point&>(*place); }

/// An event, with the real time at which it happened.
struct timed_event {
  sim::event what;
  clock::time_point at;
};

/// Escapes the braces in a text, so that it can be part of an event's wording, where braces mark placeholders.
std::string as_wording(const std::string& text);
/// Returns the kind of event with this name and wording. It is made on first use, and lives until the lab exits.
const sim::event_kind* kind_worded(const std::string& name, const std::string& wording);

/// The kind of event that reports this call in a story. Null if stories leave the call out.
const sim::event_kind* event_for(const call& what);

}  // namespace outboxlab::drill
