#include "sim/search/orphaned_calls.hpp"

#include "sim/search/explorer.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::sim {
namespace {

/// Lists plans that delay the call at `here` and crash its caller, one plan for each length of the outage.
void orphan_call_at(const experiment& tried, plan planned, const site& here, const fault& delay, plan_queue& into) {
  planned.faults.push_back(delay);
  for (const duration outage : coarse_ladder(tried)) {
    fault crash = delay;
    crash.kind = &faults::crash;
    crash.target = here.passer;
    crash.length = outage;
    if (tried.script.requests.empty()) {
      planned.requests.back().at = std::chrono::ceil<std::chrono::milliseconds>(here.time + outage);
    }
    into.add(planned, {crash});
  }
}

}  // namespace

void list_orphaned_calls(const experiment& tried, plan_queue& into) {
  if (tried.bounds.most < 2 || !tried.bounds.allows(faults::delay) || !tried.bounds.allows(faults::crash)) {
    return;
  }
  const fault_menu longest_delay{{&faults::delay}, {tried.bounds.longest}};
  const bool is_scripted = !tried.script.requests.empty();
  for (const auto& requests : covered_workloads(tried, 2)) {
    if (!is_scripted && requests.back().at == requests.front().at) {
      continue;
    }
    // Unless the script fixes the requests, the last request is the newer work, and will arrive at the restart.
    const outcome ran = tried.run({{requests.begin(), requests.end() - (is_scripted ? 0 : 1)}, tried.script.faults});
    for (std::size_t index = 0; index < ran.sites.size(); ++index) {
      const site& here = ran.sites[index];
      if (here.at->where != point::place::request) {
        continue;
      }
      for (const fault& delay : every_fault_at(tried.system(), ran, index, longest_delay, pruning::on)) {
        orphan_call_at(tried, {requests, tried.script.faults}, here, delay, into);
      }
    }
  }
}

}  // namespace outboxlab::sim
