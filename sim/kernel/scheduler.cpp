#include "sim/kernel/scheduler.hpp"

namespace outboxlab::sim {

scheduler::scheduler(std::size_t nodes, std::span<const fault> faults, scheduler_options options)
    : quiet_(tasks_, options.skip_quiet_time),
      observer_(std::move(options.observer)),
      tap_(options.tap),
      injector_(*this, faults, keeps_history()) {
  nodes_.reserve(nodes);
  for (std::size_t index = 0; index < nodes; ++index) {
    nodes_.push_back(std::make_unique<node>(*this, to_id<node_id>(index)));
  }
  history_.reserve(96);
  graveyard_.reserve(16);
}

scheduler::~scheduler() { halt(); }

void scheduler::start() {
  for (const auto& each : nodes_) {
    each->start();
  }
  injector_.start();
}

bool scheduler::advance(std::uint64_t steps) {
  while (steps > 0 && !finished_) {
    task_ptr work = tasks_.next();
    if (!work) {
      finish();
      break;
    }
    quiet_.observe_clock();
    if (work->owner != nullptr && work->owner->paused()) {
      node& owner = *work->owner;
      owner.hold(std::move(work));
      continue;
    }
    running_ = work->owner;
    origin_ = work->origin;
    ++tasks_run_;
    steps -= quiet_.repeats(work->origin) ? 0 : 1;
    work->run();
  }
  running_ = nullptr;
  origin_ = {};
  return finished_;
}

void scheduler::halt() {
  for (const auto& each : nodes_) {
    each->halt();
  }
  tasks_.withdraw(nullptr, graveyard_);
  clear_graveyard();
}

void scheduler::record(event what) {
  what.time = now();
  if (observer_) {
    observer_(what);
  } else if (!repeating()) {
    history_.push_back(what);
  }
}

void scheduler::bury_tasks_of(const node& owner) {
  tasks_.withdraw(&owner, graveyard_);
  clear_graveyard();
}

void scheduler::clear_graveyard() {
  while (!graveyard_.empty()) {
    const task_ptr last = std::move(graveyard_.back());
    graveyard_.pop_back();
  }
}

}  // namespace outboxlab::sim
