#include "sim/kernel/scheduler.hpp"

namespace outboxlab::sim {

scheduler::scheduler(std::size_t nodes, scheduler_options options)
    : quiet_(tasks_, options.idle), observer_(std::move(options.observer)), calls_(options.calls) {
  nodes_.reserve(nodes);
  for (std::size_t index = 0; index < nodes; ++index) {
    nodes_.push_back(std::make_unique<node>(*this, to_id<node_id>(index)));
  }
  history_.reserve(96);
  graveyard_.reserve(16);
}

// The nodes refer to members of this class, so destroy the nodes here. The base class would destroy them too late.
scheduler::~scheduler() {
  halt();
  nodes_.clear();
}

void scheduler::start_nodes(std::size_t spares) {
  for (const auto& each : std::span(nodes_).first(nodes_.size() - spares)) {
    each->start();
  }
}

inline bool scheduler::run_task(task_ptr work) {
  if (work->owner != nullptr && work->owner->paused()) {
    node& owner = *work->owner;
    owner.hold(std::move(work));
    return false;
  }
  running_ = work->owner;
  origin_ = work->origin;
  ++tasks_run_;
  work->run();
  return true;
}

bool scheduler::advance(std::uint64_t steps) {
  while (steps > 0 && !finished_) {
    task_ptr work = tasks_.next();
    if (!work) {
      finish();
      break;
    }
    quiet_.observe_clock();
    const bool counts = !quiet_.repeats(work->origin);
    steps -= run_task(std::move(work)) && counts ? 1U : 0U;
  }
  running_ = nullptr;
  origin_ = {};
  return finished_;
}

instant scheduler::run_due() {
  while (tasks_.next_time() <= now()) {
    task_ptr work = tasks_.next();
    tasks_.catch_up(now());
    run_task(std::move(work));
  }
  running_ = nullptr;
  origin_ = {};
  return tasks_.next_time();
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
