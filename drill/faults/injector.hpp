#pragma once

#include "drill/faults/points.hpp"
#include "drill/runner/program_node.hpp"

namespace outboxlab::live::drill {

/// A request or a reply, as it reaches one of a node's proxies.
struct arrival {
  std::size_t node;
  server_kind server;
  loopback_connection connection;
  const wire::passage& what;
};

inline constexpr const char* never_fired = "the fault never fired";

/// Injects the faults of a plan as their points pass, and checks that each has really taken effect. Use it only on the
/// thread of the proxies.
class injector {
 public:
  struct surroundings {
    const cast& roles;
    const std::vector<std::unique_ptr<program_node>>& nodes;
    wire::asio::io_context& io;
    /// How long a program has to end after SIGTERM.
    sim::duration grace;
    std::function<void(const wire::broker_message&)> publish;
    std::function<void(const sim::event&)> note;
  };

  injector(const sim::plan& planned, surroundings around);

  wire::treatment on_arrival(const arrival& call, const wire_point& place);
  void on_forward(std::size_t node, const wire::passage& what);

  /// Whether a `crash-child` would find a process to kill.
  [[nodiscard]] bool is_made_by_child(const arrival& call) const;

  /// When the last fault so far is over.
  [[nodiscard]] clock::time_point calm_from() const { return calm_from_; }
  [[nodiscard]] std::size_t strikes() const { return strikes_; }
  /// For each fault of the plan: why it has not taken effect, or nothing if it has.
  [[nodiscard]] std::vector<std::string> misses() const;

 private:
  struct planned_fault {
    explicit planned_fault(const sim::fault& planned) : fault(planned) {}

    const sim::fault& fault;
    /// How many passes have matched its address so far.
    std::uint32_t matches = 0;
    bool has_fired = false;
    std::string miss = never_fired;
  };

  /// These return nothing if the fault cannot be injected at this call.
  std::optional<wire::treatment> inject(planned_fault& due, const arrival& call);
  std::optional<wire::treatment> inject_into_processes(planned_fault& due, const arrival& call);
  std::optional<wire::treatment> deliver_again(planned_fault& due);

  /// False if the program was not running.
  bool crash(planned_fault& due, std::size_t node, loopback_connection active) const;
  void split(const std::string& program, server_kind server, sim::duration length);
  void after(sim::duration length, std::function<void()> work) const;

  surroundings around_;
  std::vector<planned_fault> faults_;
  clock::time_point calm_from_ = clock::now();
  std::size_t strikes_ = 0;
};

}  // namespace outboxlab::live::drill
