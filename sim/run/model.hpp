#pragma once

#include <memory>
#include <span>

#include "sim/core/backend.hpp"

namespace outboxlab::sim {

class scheduler;

/// The servers and actors of one run.
class deployment {
 public:
  virtual ~deployment() = default;

  /// Called before the first request is offered. Receives all the plan's requests, which outlive the run.
  virtual void expect(std::span<const request> /*planned*/) {}

  /// Called when a request reaches its node.
  virtual void offer(const request& work) = 0;

  /// Injects a fault of one of the family's own kinds.
  virtual void inject(const fault& /*what*/, node_id /*victim*/, message_id /*about*/) {}

  /// Records what is still pending at the end, so that claims can tell a stuck message from a lost one.
  virtual void conclude() {}

  /// What an operator would find afterwards, a line for each place to look.
  [[nodiscard]] virtual std::vector<std::string> evidence(message_id /*about*/) const { return {}; }
};

/// A design in a form that the scheduler can run. The threads of a search share it, so it never changes.
struct model : outline {
  /// The longest that a healthy system can go without progress once the faults have ended.
  duration progress_timeout{};
  std::function<std::unique_ptr<deployment>(scheduler&)> deploy;
  /// Judges a history, and returns one judgement for each claim.
  std::function<std::vector<judgement>(const history&)> judge;
};

}  // namespace outboxlab::sim
