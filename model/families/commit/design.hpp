#pragma once

#include "model/families/transaction/blueprint.hpp"

/// Atomic commit: 2PC, 3PC and XA.
namespace outboxlab::model::commit {

inline constexpr std::size_t most_participants = 8;

struct design : transaction::common_design {
  std::size_t participants = 3;
  /// Whether a participant remembers an abort that arrives before its branch, and then refuses the branch.
  bool remember_rollback = false;
};

enum class doubt_policy : std::uint8_t { ask, abort, wait };

struct two_phase_design : design {
  doubt_policy in_doubt = doubt_policy::ask;
};

struct three_phase_design : design {
  bool acknowledge = true;
};

enum class prepare_timing : std::uint8_t { after_work, with_work };
enum class recovery_kind : std::uint8_t { scan, log };
enum class heuristic_kind : std::uint8_t { none, rollback, commit };

struct xa_design : design {
  prepare_timing prepare = prepare_timing::after_work;
  recovery_kind recovery = recovery_kind::scan;
  sim::duration scan_every = 10s;
  heuristic_kind heuristic = heuristic_kind::none;
  sim::duration heuristic_after = 1min;
};

std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, const two_phase_design& config);
std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, const three_phase_design& config);
std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, const xa_design& config);

}  // namespace outboxlab::model::commit
