#pragma once

#include "drill/protocols/registry.hpp"
#include "sim/core/history.hpp"
#include "sim/core/labels.hpp"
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

/// An event, with the time on the worker's clock at which it happened.
struct timed_event {
  sim::event what;
  moment at;
  /// The call and its server, for a fault and for a call that a proxy has forwarded. The event of such a call has no
  /// kind yet; see `event_for`.
  std::shared_ptr<const drill::call> made = {};
  sim::node_id server{};
};

/// Escapes the braces in a text, so that it can be part of an event's wording, where braces mark placeholders.
std::string as_wording(const std::string& text);
/// Returns the kind of event with this name and wording. It is made on first use, and lives until the lab exits.
const sim::event_kind* kind_worded(const std::string& name, const std::string& wording,
                                   const sim::event_kind* variant_of = nullptr, sim::event_kind::call direction = {});

/// A call's name in backticks, shortened for a story.
std::string quoted_call(const std::string& call);

/// The kind of event that reports this call in a story. Null if stories leave the call out. `departs` marks the first
/// call that a run with no fault does not make.
const sim::event_kind* event_for(const call& what, const id_list& shown_values, bool departs);

}  // namespace outboxlab::drill
