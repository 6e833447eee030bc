#pragma once

#include <span>

#include "model/settings/settings_table.hpp"
#include "sim/core/plan.hpp"

/// The settings that every family has.
namespace outboxlab::model {

using namespace std::chrono_literals;

struct workload_config {
  std::size_t messages = 12;
  std::size_t keys = 3;
  /// If set, a run gives each request a key of its own, whatever key its plan has.
  bool has_key_per_request = false;
  double rate = 20;
  double rollback_rate = 0.1;
  double hot_key = 0;

  [[nodiscard]] double committed_per_s() const { return rate * (1 - rollback_rate); }
};

struct cost_config {
  sim::duration network = 100us;
  sim::duration statement = 100us;
  sim::duration row = 5us;
  sim::duration commit = 500us;
  sim::duration timeout = 2s;
};

enum class durability : std::uint8_t { sync, async };

struct storage_config {
  durability mode = durability::sync;
  sim::duration flush = 500ms;

  /// A crash loses the writes that are younger than this.
  [[nodiscard]] sim::duration window() const { return mode == durability::async ? flush : 0s; }
};

struct fault_config {
  std::vector<std::string> kinds = {"crash", "pause", "delay", "drop", "duplicate", "error", "netsplit", "clock-skew"};
  std::size_t most = 3;
  sim::duration longest = 10min;

  [[nodiscard]] bool has(const sim::fault_kind& kind) const { return std::ranges::count(kinds, kind.name) > 0; }
};

using fault_kinds = std::span<const sim::fault_kind* const>;

void describe(settings_table& table, workload_config& workload);
void describe(settings_table& table, cost_config& costs);
void describe(settings_table& table, fault_config& faults, fault_kinds known);

/// Makes a search's fault bounds. The kinds are in the order of `known`, so their order in a file does not matter.
sim::fault_bounds bounds_of(const fault_config& faults, fault_kinds known);

/// Throws `bad_design` if the costs are so high that every request would time out.
void require_time_to_answer(const cost_config& costs, sim::duration slowest_work);

}  // namespace outboxlab::model
