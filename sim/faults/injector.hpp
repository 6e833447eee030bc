#pragma once

#include <functional>
#include <span>

#include "sim/core/plan.hpp"

namespace outboxlab::sim {

class node;
class scheduler;

/// One passing of a point with a message in hand: a place where a further fault could go.
struct site {
  const point* at;
  message_id message;
  node_id passer;
  /// The other end of a call; for a step, the passer again.
  node_id server;
  instant time;
  /// How many events the history had by then.
  std::size_t after_events;
};

/// What the faults at one site do to the request or reply that passes it.
struct disturbance {
  bool struck = false;
  bool drop = false;
  bool error = false;
  bool server_crashes = false;
  duration delay{};
  std::optional<duration> copy_after;

  /// The fault must be one that strikes traffic.
  void add(const fault& what);
};

node_id victim_of(const fault& what, node_id passer);

/// Counts passes of points, to tell when each fault's turn has come.
class fault_triggers {
 public:
  explicit fault_triggers(std::span<const fault> faults) : faults_(faults), passes_(faults.size()) {}

  /// Calls `strike` with the position of each fault that this pass sets off.
  template <class Strike>
  void pass(const point& place, message_id about, node_id passer, node_id server, Strike strike) {
    for (std::size_t index = 0; index < faults_.size(); ++index) {
      const fault& each = faults_[index];
      const bool matches = same_point(each.at, &place) && (each.message == about || each.message == message_id::none) &&
                           (!each.node || each.node == passer || each.node == server);
      if (matches && ++passes_[index] == each.nth) {
        strike(index);
      }
    }
  }

 private:
  std::span<const fault> faults_;
  std::vector<std::uint32_t> passes_;
};

/// Carries out a plan's faults, and notes the sites that the run passes.
class injector {
 public:
  using deployment_fault_handler = std::function<void(const fault&, message_id)>;

  injector(scheduler& scheduler, std::span<const fault> faults, bool keep_sites);

  void on_deployment_fault(deployment_fault_handler handler) { deployment_fault_ = std::move(handler); }

  /// Schedules the faults that strike by time.
  void start();

  disturbance pass(const point& place, node& passer, node& server, message_id about) {
    return about == message_id::none ? disturbance{} : pass_site(place, passer, server, about);
  }

  [[nodiscard]] std::vector<site> take_sites() { return std::move(sites_); }

 private:
  disturbance pass_site(const point& place, node& passer, node& server, message_id about);
  void strike(std::size_t index, node& passer, message_id about, disturbance& injected);

  scheduler& scheduler_;
  std::span<const fault> faults_;
  fault_triggers triggers_;
  bool keep_sites_;
  std::vector<site> sites_;
  deployment_fault_handler deployment_fault_;
};

}  // namespace outboxlab::sim
