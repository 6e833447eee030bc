#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/core/claim.hpp"
#include "sim/core/plan.hpp"
#include "sim/core/random.hpp"

namespace outboxlab::sim {

class scheduler;

/// The servers and actors of one run.
class deployment {
 public:
  virtual ~deployment() = default;

  /// A request reaches its node.
  virtual void offer(const request& work) = 0;

  /// Carries out a fault of one of the model's own kinds.
  virtual void strike(const fault& /*what*/, message_id /*about*/) {}

  /// Records what is still pending at the end, so that claims can tell stuck from lost by the history alone.
  virtual void conclude() {}

  /// What an operator would find afterwards, a line for each place to look.
  [[nodiscard]] virtual std::vector<std::string> evidence(message_id /*about*/) const { return {}; }
};

/// A design to be tested. It is immutable, and shared by the threads of a search.
class model {
 public:
  virtual ~model() = default;

  [[nodiscard]] virtual std::span<const std::string> nodes() const = 0;
  [[nodiscard]] virtual std::span<const claim> claims() const = 0;

  [[nodiscard]] std::optional<node_id> node_named(std::string_view name) const {
    const auto found = std::ranges::find(nodes(), name);
    return found != nodes().end() ? std::optional(to_id<node_id>(found - nodes().begin())) : std::nullopt;
  }

  /// The steps that this design's actors can pass.
  [[nodiscard]] virtual std::vector<const point*> steps() const = 0;

  /// The lengths of time at which the design's behaviour changes: polls, timeouts, leases, retentions.
  [[nodiscard]] virtual std::vector<duration> timers() const = 0;

  /// The longest that a healthy system can go without progress once the faults have ended.
  [[nodiscard]] virtual duration progress_timeout() const = 0;

  [[nodiscard]] virtual std::vector<request> draw_requests(random& rng) const = 0;

  /// The workloads of an exhaustive search: each of at most `most` requests.
  [[nodiscard]] virtual std::vector<std::vector<request>> small_workloads(std::size_t most) const = 0;

  [[nodiscard]] virtual std::unique_ptr<deployment> build(scheduler& on) const = 0;

  /// One judgement for each claim, from the history alone.
  [[nodiscard]] virtual std::vector<judgement> judge(const history& events) const = 0;
};

}  // namespace outboxlab::sim
