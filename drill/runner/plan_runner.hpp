#pragma once

#include "drill/faults/fault_types.hpp"
#include "drill/sandbox/worker_clock.hpp"
#include "sim/core/backend.hpp"

namespace outboxlab::drill {

/// Thrown to end a run when the drill is stopped.
struct stopped : std::exception {};

/// Thrown by the first run if a program keeps the virtual clock from jumping. The text names the program.
struct needs_real_clock : std::runtime_error {
  using runtime_error::runtime_error;
};

enum class run_purpose : std::uint8_t {
  /// The first run, which shows how the programs start.
  rehearsal,
  /// A baseline run. The sweep makes its list of faults from the sites that this run passes.
  survey,
  /// A run with no fault that shows the usual outcome. In the second kind, all sequences are first moved ahead.
  reference,
  shifted_reference,
  test
};

struct run_result {
  sim::outcome ran;
  /// The facts about each of `ran.sites`.
  std::vector<site_facts> facts = {};
  /// For each fault of the plan: why it did not take effect, or an empty text if it did.
  std::vector<std::string> misses = {};
  /// The time from the start of the programs to their last call. The rest of the run is the lab's own overhead.
  sim::duration programs_time{};
  /// The length of the whole run on the worker's clock.
  sim::duration clock_time{};
  /// The time from the end of the last fault to the last effect; nullopt if the run had no fault, or did not drain.
  std::optional<sim::duration> recovery = {};
  /// Whether the workload has changed any stored state. If not, the run proves nothing.
  bool has_changed_something = true;
  /// In a run without tokens: the database servers in which the workload has changed something.
  std::set<sim::node_id> changed_servers = {};
  /// Whether `same-outcome` has judged the run, and the columns that it has left out.
  bool was_compared = false;
  std::vector<std::string> columns_left_out = {};
  std::map<std::string, seen_timers> timers = {};
  /// What has kept the virtual clock from jumping for a long time, such as "relay never idles".
  std::vector<std::string> hindrances = {};
};

/// The position of the site at which a run has met a fault; nullopt if it has not.
inline std::optional<std::size_t> site_of(const sim::fault& injected, const run_result& run) {
  for (std::size_t index = 0; index < run.facts.size(); ++index) {
    if (run.ran.sites[index].at == injected.at && run.facts[index].message == injected.message &&
        run.facts[index].nth == injected.nth) {
      return index;
    }
  }
  return std::nullopt;
}

/// Runs plans on the user's programs. The sweep reaches the programs only through this interface.
class plan_runner : public sim::backend {
 public:
  /// Makes the first run, and learns from it how the programs start. Throws `input_error` and `stopped`.
  virtual run_result rehearse(const sim::plan& planned) = 0;
  /// Makes any run after the first. If a program fails to start, only this run is inconclusive. Throws `stopped`.
  [[nodiscard]] virtual run_result try_plan(const sim::plan& planned, run_purpose purpose) const = 0;
  /// Stops all current and future runs. Any thread may call it.
  virtual void stop() = 0;
  /// How many runs can be made in parallel.
  [[nodiscard]] virtual std::size_t workers() const = 0;
  [[nodiscard]] virtual bool has_virtual_clock() const { return false; }

  [[nodiscard]] sim::outcome run(const sim::plan& planned, sim::run_detail /*wanted*/) const final {
    return try_plan(planned, run_purpose::test).ran;
  }
  [[nodiscard]] bool repeats() const final { return false; }
};

}  // namespace outboxlab::drill
