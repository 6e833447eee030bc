#pragma once

#include "drill/config/drill_file.hpp"
#include "sim/core/labels.hpp"

namespace outboxlab::drill {

/// The nodes of a drill: one for each copy of a program, and then the servers and the lab.
struct node_table {
  explicit node_table(const drill_file& file) {
    for (const program& each : file.programs) {
      add(each, false);
    }
    if (file.send.by == sending::way::run) {
      add({sender_name, file.send.target, std::max<std::size_t>(3, file.script.requests.size())}, true);
    }
    add({setup_name, file.setup}, true);
    const auto add_other = [this](const char* name) {
      names.nodes.emplace_back(name);
      return sim::to_id<sim::node_id>(names.nodes.size() - 1);
    };
    database = add_other("database");
    broker = add_other("broker");
    external = add_other("external");
    lab = add_other("lab");
    std::ranges::transform(file.observe.applied, std::back_inserter(names.groups), &located::text);
  }

  /// The node ids of all copies of one program.
  [[nodiscard]] std::vector<std::size_t> copies_of(std::string_view name) const {
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < copies.size(); ++index) {
      found.insert(found.end(), copies[index].runs.name == name ? 1 : 0, index);
    }
    return found;
  }

  [[nodiscard]] sim::node_id of_server(server_role role) const {
    return std::array{database, broker, external}.at(sim::number(role));
  }

  struct program_copy {
    program runs;
    /// Whether the copy is started only on demand and never restarted, as for `setup` and `send.run`.
    bool runs_once;
  };

  /// The copies of all programs, indexed by node id.
  std::vector<program_copy> copies;
  sim::labels names;
  sim::node_id database{};
  sim::node_id broker{};
  sim::node_id external{};
  sim::node_id lab{};

 private:
  void add(const program& runs, bool once) {
    for (std::size_t copy = 1; copy <= runs.count; ++copy) {
      copies.push_back({runs, once});
      names.nodes.push_back(runs.name + "-" + std::to_string(copy));
    }
  }
};

}  // namespace outboxlab::drill
