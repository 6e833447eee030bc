#pragma once

#include <cstdint>
#include <memory>
#include <utility>

namespace outboxlab::sim {

class node;
struct cycle_state;

/// The loop whose turn has led to a task. A new task inherits the lineage of the task that schedules it.
struct lineage {
  cycle_state* loop = nullptr;
  /// The epoch in which the turn is known to repeat an earlier turn that changed nothing.
  std::uint64_t repeats_in = 0;
};

/// One thing for the simulation to do.
class task {
 public:
  virtual ~task() = default;
  virtual void run() = 0;

  /// The task's node, or null for network and fault tasks. A crash of the node destroys the task; a pause delays it.
  node* owner = nullptr;
  lineage origin;
};

using task_ptr = std::unique_ptr<task>;

template <class Function>
task_ptr make_task(node* owner, lineage origin, Function function) {
  struct wrapper final : task {
    explicit wrapper(Function&& wrapped) : body(std::move(wrapped)) {}
    void run() override { std::move(body)(); }
    Function body;
  };
  task_ptr made = std::make_unique<wrapper>(std::move(function));
  made->owner = owner;
  made->origin = origin;
  return made;
}

}  // namespace outboxlab::sim
