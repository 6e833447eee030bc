#pragma once

#include "drill/faults/victim.hpp"
#include "drill/proxy/proxy.hpp"
#include "sim/core/plan.hpp"

namespace outboxlab::drill {

/// What is known of a site, which is one pass of a point by one message.
struct site_facts {
  bool is_request = false;
  bool is_delivery = false;
  /// Whether the server could refuse the call.
  bool can_fail = false;
  /// Whether a process other than the program's main one has made the call.
  bool is_in_child = false;
  // These three are about the same program's earlier calls for the same message.
  bool is_first = false;
  bool is_first_at_server = false;
  bool follows_delivery = false;
};

/// A fault that is due, and the call that it is due at.
struct injection {
  const sim::fault& fault;
  const call& at;
  std::shared_ptr<victim> program;
  /// Why the fault has not taken effect; empty if it has. It outlives the injection.
  std::string& miss;
};

inline constexpr const char* never_fired = "the fault never fired";

/// A kind of fault, with all that the drill knows of it. fault_types.cpp has the table of them.
struct fault_type : sim::fault_kind {
  /// Whether the sweep tries it at a site. It is left out where it would do the same as at the site before.
  bool (*fits)(const site_facts&);
  /// Returns what the proxy is to do with the call, or nothing if the fault cannot be injected there.
  std::optional<treatment> (*inject)(const injection&);
  /// For a fault that takes effect only later: whether this call, on its way to the program, shows that it has.
  bool (*is_shown_by)(const call&, sim::message_id) = nullptr;
  /// At how many passes in a row it is injected.
  std::uint32_t times = 1;
};

/// The kinds that most often find a bug come first.
const std::vector<const sim::fault_kind*>& fault_kinds();

/// Every kind of fault in a drill's plans is a `fault_type`.
inline const fault_type& type_of(const sim::fault_kind* kind) { return static_cast<const fault_type&>(*kind); }

}  // namespace outboxlab::drill
