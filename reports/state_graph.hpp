#pragma once

#include "model/sagas/system.hpp"
#include "reports/vocabulary.hpp"

namespace outboxlab::reports {

/// A picture of one service's states, and the rules that lead from one to another.
struct state_graph {
  struct move {
    std::size_t from;
    std::size_t to;
    /// The rule's number, from 1, and what fires it.
    std::size_t rule;
    std::string trigger;
  };

  std::vector<std::string> states;
  std::vector<move> moves;
};

/// What fires a rule: "a request", a message's name, or "after 30s", and then any answer that it waits for.
std::string trigger_of(const model::sagas::rule& given, const model::sagas::system& whole);

/// A rule that keeps the state has no move.
state_graph graph_of(const model::sagas::service& owner, const model::sagas::system& whole);

/// Draws the states in a column. Each move is a bracket on their right, with the number of its rule. The page must
/// also have a `role_graph`, which defines the arrowhead.
std::string svg_of(const state_graph& graph);
std::string mermaid_of(const state_graph& graph);

}  // namespace outboxlab::reports
