#pragma once

#include "drill/config/drill_file.hpp"
#include "sim/core/labels.hpp"

namespace outboxlab::drill {

/// The nodes of a drill: one for each copy of a program, then one for each of `drill_file::servers`, and then the lab.
struct node_table {
  explicit node_table(const drill_file& file);

  /// The node ids of all copies of one program.
  [[nodiscard]] std::vector<std::size_t> copies_of(std::string_view name) const;
  [[nodiscard]] sim::node_id of_server(std::size_t index) const {
    return sim::to_id<sim::node_id>(copies.size() + index);
  }
  /// The name of a node's program or server, without the number of the copy.
  [[nodiscard]] const std::string& owner_of(sim::node_id node) const {
    return number(node) < copies.size() ? copies[number(node)].name : names.nodes.at(number(node));
  }

  /// The program of each copy, indexed by node id.
  std::vector<program> copies;
  sim::labels names;
  /// The node of each database's server.
  std::vector<sim::node_id> databases;
  /// The first broker and the outside API. Each is the lab if the drill has no such server.
  sim::node_id broker{};
  sim::node_id external{};
  sim::node_id lab{};
};

/// The name of the program that runs an invariant's command.
inline std::string program_of(const invariant& checked) { return "invariant." + checked.name; }

}  // namespace outboxlab::drill
