#pragma once

#include "drill/faults/victim.hpp"
#include "drill/proxy/proxy.hpp"
#include "sim/core/plan.hpp"

namespace outboxlab::drill {

/// Facts about a site, which is one moment at which a message passes a point. They decide which faults are tried there.
struct site_facts {
  bool is_request = false;
  bool is_delivery = false;
  failure_forms failures = {};
  /// Whether the lab can make the broker deliver the message to the program once more.
  bool can_deliver_again = false;
  /// Whether a process other than the program's main one has made the call.
  bool is_in_child = false;
  /// Whether the caller is the team's test, calling one of the programs. The drill does not kill or pause the test
  /// there.
  bool is_test_client = false;
  bool can_restart_server = false;
  /// Whether the program has just committed something, or a broker has answered it. A crash here leaves other stored
  /// state than a crash at the previous site.
  bool follows_change = false;
  // The next three fields compare the call with the same program's other calls for the same message.
  bool is_first = false;
  bool is_first_at_server = false;
  bool is_last_at_server = false;
  /// What a fault at this site must name: the message, or none if the run has no tokens, and the occurrence of the
  /// point.
  sim::message_id message = sim::message_id::none;
  std::uint32_t nth = 1;
};

/// A fault that must be injected now, and the call at which to inject it.
struct injection {
  const sim::fault& fault;
  const call& at;
  /// The message that the fault is about.
  sim::message_id message;
  std::shared_ptr<victim> program;
  /// Why the fault has not taken effect; empty if it has. The string outlives this object.
  std::string& miss;
};

inline constexpr const char* never_fired = "the fault never fired";

/// A kind of fault: where it is tried, and how it is injected. The table in fault_types.cpp lists all kinds.
struct fault_type : sim::fault_kind {
  /// Whether the sweep tries this kind at a site. False if the effect would be the same as at the previous site.
  bool (*fits)(const site_facts&);
  /// Injects the fault. Returns what the proxy must do with the call, or nullopt if the fault cannot be injected there.
  std::optional<treatment> (*inject)(const injection&);
  /// Set for a fault with a delayed effect. Returns true if a call forwarded to the program proves that effect.
  bool (*is_shown_by)(const call&, sim::message_id) = nullptr;
  /// How many times the fault is injected. Each repeat comes the next time that the message passes the point.
  std::uint32_t times = 1;
};

/// All kinds of fault. The kinds that most often find a bug come first.
const std::vector<const sim::fault_kind*>& fault_kinds();

/// The kind `restart`. It needs a server for each worker, and is a default only in a file with [servers].
const sim::fault_kind* restart_fault();

/// Downcasts a kind of fault. This is safe, as every kind in a drill's plans is a `fault_type`.
inline const fault_type& type_of(const sim::fault_kind* kind) { return static_cast<const fault_type&>(*kind); }

}  // namespace outboxlab::drill
