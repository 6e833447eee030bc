#include "drill/faults/points.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <mutex>

#include "model/broker/events.hpp"

namespace outboxlab::drill {
namespace {

std::string quoted(const std::string& call) { return as_wording(quoted_call(call)); }

std::string wording_of(side from, const std::string& call) {
  if (is_delivery(call)) {
    return "as {message} is delivered to it";
  }
  return (from == side::client ? "at its request " : "at the reply to ") + quoted(call) + " for {message}";
}

/// The wording for a call, or an empty text if stories leave the call out.
std::string wording_of(const call& what, const std::string& values) {
  if (what.is_error) {
    return "is told that " + quoted(what.name) + " for {message} has failed" +
           (is_service_call(what.name) ? values : "");
  }
  if (is_delivery(what.name)) {
    return "receives {message}" + values;
  }
  if (what.from == side::server) {
    return what.is_poll ? "finds {message}" + values + " with " + quoted(what.name) : "";
  }
  return is_publish(what.name) ? "publishes {message}" + values
                               : "sends " + quoted(what.name) + " for {message}" + values;
}

}  // namespace

std::string quoted_call(const std::string& call) {
  return "`" + sim::abridged(boost::replace_all_copy(call, "`", "")) + "`";
}

std::string as_wording(const std::string& text) {
  return boost::replace_all_copy(boost::replace_all_copy(text, "{", "{{"), "}", "}}");
}

const sim::event_kind* kind_worded(const std::string& name, const std::string& wording,
                                   const sim::event_kind* variant_of, sim::event_kind::call direction) {
  static std::mutex guard;
  static std::map<std::pair<std::string, std::string>, sim::event_kind> kinds;
  const std::scoped_lock lock(guard);
  const auto [entry, is_new] = kinds.try_emplace({name, wording});
  if (is_new) {
    entry->second =
        sim::built_in({.name = entry->first.first, .wording = entry->first.second, .variant_of = variant_of}, "wire");
    entry->second.direction = direction;
  }
  return &entry->second;
}

const wire_point& point_at(const std::string& program, side from, const std::string& call) {
  static std::mutex guard;
  static std::map<std::string, wire_point> points;
  const std::string name = program + (from == side::client ? " before " : " after ") + call;
  const std::scoped_lock lock(guard);
  const auto known = points.find(name);
  return (known != points.end()
              ? known
              : points.emplace(name, wire_point{{name, wording_of(from, call), "drill"}, program, from, call}).first)
      ->second;
}

const sim::event_kind* event_for(const call& what, const id_list& shown_values, bool departs) {
  using direction = sim::event_kind::call;
  std::string wording =
      wording_of(what, shown_values.empty() ? "" : fmt::format(" ({})", fmt::join(shown_values, ", ")));
  if (wording.empty()) {
    return nullptr;
  }
  wording += departs ? "    <- from here on, the run differs from one with no fault" : "";
  const bool is_request = what.from == side::client;
  return kind_worded(wording, wording, is_request && is_publish(what.name) ? &model::events::published : nullptr,
                     is_request ? direction::outgoing : direction::incoming);
}

}  // namespace outboxlab::drill
