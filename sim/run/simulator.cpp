#include "sim/run/simulator.hpp"

#include "sim/run/execution.hpp"

namespace outboxlab::sim {
namespace {

constexpr std::uint64_t tasks_per_stretch = 512;

bool advance_watched(execution& running, const run_options& options) {
  scheduler& tasks = running.scheduler();
  bool ended = false;
  for (std::uint64_t step = 0; step < tasks_per_stretch && !ended; ++step) {
    ended = tasks.advance(1);
    options.watch(running.deployment(), tasks.events().size() + running.sites().size());
  }
  return ended;
}

}  // namespace

outcome run(const model& subject, const plan& planned, const run_options& options) {
  execution running(subject, planned.faults, {.idle = options.idle, .calls = options.calls});
  if (options.watch) {
    running.scheduler().spans().switch_on();
    options.watch(running.deployment(), running.scheduler().events().size());
  }
  running.submit(planned.requests);
  std::uint64_t spent = 0;
  const bool ended = running.run({.advance =
                                      [&] {
                                        return options.watch ? advance_watched(running, options)
                                                             : running.scheduler().advance(tasks_per_stretch);
                                      },
                                  .go_on = [&] { return (spent += tasks_per_stretch) < options.budget; }});
  return running.conclude(ended, options.wanted);
}

}  // namespace outboxlab::sim
