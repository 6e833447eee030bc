#pragma once

#include "drill/faults/fault_types.hpp"
#include "drill/faults/points.hpp"
#include "sim/core/outcome.hpp"

namespace outboxlab::drill {

/// In a run without tokens, the sweep injects faults at this many occurrences of each point.
inline constexpr std::uint32_t most_occurrences = 8;

/// What happened in one run, as the proxies and the supervisor saw it.
class call_log {
 public:
  /// If the run has no tokens, a fault names only a point and its occurrence, and not a message.
  explicit call_log(bool has_tokens) : has_tokens_(has_tokens) {}

  void add(timed_event happened);
  /// Records that a call has reached a point. `known` has the facts that do not follow from the calls alone.
  /// `repeatable` holds the messages that a broker can deliver to the program again.
  void add_sites(const call& what, const sim::site& place, site_facts known, message_set repeatable);

  std::vector<timed_event> events;
  std::vector<sim::site> sites;
  /// The facts about each of `sites`.
  std::vector<site_facts> facts;

 private:
  void add_site(const call& what, const sim::site& place, site_facts known);

  bool has_tokens_;
  /// How often each point has been passed: with each message, or in all if the run has no tokens.
  std::map<std::pair<const sim::point*, sim::message_id>, std::uint32_t> passes_;
};

}  // namespace outboxlab::drill
