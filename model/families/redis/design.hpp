#pragma once

#include "model/families/transaction/blueprint.hpp"

namespace outboxlab::model::redis {

enum class multi_scope : std::uint8_t { single, per_node };
enum class update_kind : std::uint8_t { watch, read_then_set, incr };
enum class timeout_policy : std::uint8_t { give_up, resend };

/// Each transaction adds one to the counter `order:KEY`, and appends an event to the stream `events:KEY`.
struct design : transaction::common_design {
  design() { faults.kinds.emplace_back("migrate"); }

  std::size_t writers = 2;
  bool hash_tags = true;
  multi_scope multi = multi_scope::single;
  update_kind update = update_kind::watch;
  timeout_policy on_timeout = timeout_policy::give_up;
};

namespace points {
inline const sim::point after_read{"client.after-read", "between its read and its MULTI for {message}",
                                   "redis-cluster"};
inline const sim::point before_exec{"client.before-exec", "with {message} queued, before any EXEC", "redis-cluster"};
inline const sim::point between_execs{"client.between-execs", "between its EXECs for {message}", "redis-cluster"};
}  // namespace points

namespace operations {
using enum sim::operation::transport;
inline const sim::operation read{"read", "read for {message}", stream, "redis-cluster"};
inline const sim::operation queue{"queue", "queued command of {message}", stream, "redis-cluster"};
inline const sim::operation exec{"exec", "EXEC of {message}", stream, "redis-cluster"};
inline const sim::operation discard{"discard", "DISCARD of {message}", stream, "redis-cluster"};
}  // namespace operations

namespace faults {
inline constexpr auto migrate = sim::known_as(
    "a slot is migrated",
    {"migrate", sim::fault_kind::victim::deployment, true, "has its counter's slot MIGRATED under it, over {length}"});

inline constexpr auto all = [] {
  std::array<const sim::fault_kind*, sim::faults::built_in.size() + 1> kinds{};
  *std::ranges::copy(sim::faults::built_in, kinds.begin()).out = &migrate;
  return kinds;
}();
}  // namespace faults

std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, const design& config);

}  // namespace outboxlab::model::redis
