#pragma once

#include <string>
#include <vector>

#include "reports/vocabulary.hpp"
#include "sim/core/labels.hpp"
#include "sim/core/outcome.hpp"

namespace outboxlab::reports {

/// A picture of a design: the roles in a run, and which role calls which. The nodes relay-1 and relay-2 share one role.
struct role_graph {
  struct role {
    std::string name;
    std::size_t nodes;
    /// Whether the role first appears as the receiver of a call.
    bool is_server;

    /// The role's name, with its number of nodes if there are several: "relay (2)".
    [[nodiscard]] std::string label() const;
  };

  std::vector<role> roles;
  /// Pairs of a caller and the role that it calls, as indexes into `roles`.
  std::vector<std::pair<std::size_t, std::size_t>> calls;
};

role_graph roles_in(const std::vector<sim::site>& sites, const sim::labels& names);

/// Draws the graph as SVG, with callers on the left and servers on the right.
std::string svg_of(const role_graph& graph);

}  // namespace outboxlab::reports
