#pragma once

#include "drill/faults/fault_types.hpp"
#include "sim/core/backend.hpp"

namespace outboxlab::drill {

/// Thrown to end a run when the drill is stopped.
struct stopped : std::exception {};

enum class run_purpose : std::uint8_t {
  /// The first run, which shows how the programs start.
  rehearsal,
  /// A baseline run. The sweep makes its list of faults from the sites that this run passes.
  survey,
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
};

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

  [[nodiscard]] sim::outcome run(const sim::plan& planned, sim::run_detail /*wanted*/) const final {
    return try_plan(planned, run_purpose::test).ran;
  }
  [[nodiscard]] bool repeats() const final { return false; }
};

}  // namespace outboxlab::drill
