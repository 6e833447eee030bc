#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "sim/core/claim.hpp"
#include "sim/core/point.hpp"
#include "sim/core/spans.hpp"

namespace outboxlab::sim {

/// One moment at which a run passed a point with a message. A search can add a fault there.
struct site {
  const point* at;
  message_id message;
  node_id passer;
  /// The node that is called. For a step, the same as `passer`.
  node_id server;
  instant time;
  /// How many events the history had at that moment.
  std::size_t after_events;
  /// For a call, how long its caller waits.
  duration timeout = never;
};

/// Something that a report must say about how a run went.
struct remark {
  /// An `inconclusive` remark turns every "holds" of the run into "inconclusive".
  enum class level : std::uint8_t { coverage, warning, inconclusive };

  level weight;
  std::string text;
};

/// Which mistake in a real program has led to a violation.
struct diagnosis {
  /// The name of the known mistake; empty if none fits.
  std::string rule;
  std::string text;
  std::string program = {};
  std::string fix = {};
  /// The program's call that lies nearest to the mistake, and its place in the source, if that has been found.
  std::string call = {};
  std::string file = {};
  std::size_t line = 0;
};

/// The results of one run of a plan.
struct outcome {
  history events;
  std::vector<site> sites;
  std::vector<span> spans;
  /// One judgement for each claim of the system.
  std::vector<judgement> claims;
  /// For each violated claim, what an operator would find afterwards. Filled only with `run_detail::evidence`.
  std::vector<std::vector<std::string>> evidence;
  std::vector<node_id> wall_clock_users;
  std::vector<remark> remarks;
  /// What each node has printed. Only runs of real programs have logs.
  std::vector<std::string> logs = {};
  /// For runs of real programs: a diagnosis for each violated claim, by the claim's index.
  std::map<std::size_t, diagnosis> diagnoses = {};
  std::uint64_t tasks_run = 0;
  /// False if the run was stopped while it was still busy.
  bool ended = false;

  /// Whether the fault at this position of the plan was injected.
  [[nodiscard]] bool fired(std::size_t fault) const {
    return std::ranges::any_of(events, [fault](const event& each) {
      return each.is(events::fault) && static_cast<std::size_t>(each.value) == fault;
    });
  }
};

}  // namespace outboxlab::sim
