#include "sim/search/stalled_steps.hpp"

#include <set>

#include "sim/search/explorer.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::sim {
namespace {

std::set<node_id> servers_in(const outcome& ran) {
  std::set<node_id> servers;
  for (const site& each : ran.sites) {
    if (each.at->where == point::place::request) {
      servers.insert(each.server);
    }
  }
  return servers;
}

/// Lists plans that crash each server when the stall begins. Unless the script fixes the requests, a second request
/// comes just before the stall ends, so that this request is in progress when the stalled node continues.
void crash_during_stall(const experiment& tried, plan stalled, const outcome& baseline_run, plan_queue& into) {
  const fault stall = stalled.faults.back();
  if (tried.script.requests.empty() && stalled.requests.size() > 1) {
    const instant begins = baseline_run.sites[site_of_last_fault(stalled, baseline_run).value_or(0)].time;
    const instant ends = std::chrono::floor<std::chrono::microseconds>(begins + stall.length);
    stalled.requests.back().at = std::max(stalled.requests.front().at, ends - race_ladder(tried).front());
  }
  std::vector<fault> crashes;
  for (const node_id server : servers_in(baseline_run)) {
    fault& crash = crashes.emplace_back(stall);
    crash.kind = &faults::crash;
    crash.target = server;
    crash.length = coarse_ladder(tried).front();
  }
  into.add(stalled, crashes);
}

/// Lists plans that crash the server at each later call about the stalled message.
void crash_after_stall(const experiment& tried, const plan& stalled, plan_queue& into) {
  const fault_menu shortest_crash{{&faults::crash}, {coarse_ladder(tried).front()}};
  const outcome ran = tried.run(stalled);
  std::vector<fault> crashes = faults_from(tried.system(), ran, first_site_after_faults(stalled, ran), shortest_crash);
  std::erase_if(crashes, [&stalled](const fault& each) {
    return !each.target || each.nth > 1 || each.message != stalled.faults.back().message;
  });
  into.add(stalled, crashes);
}

}  // namespace

void list_stalled_steps(const experiment& tried, plan_queue& into) {
  if (tried.bounds.most < 2 || !tried.bounds.allows(faults::pause) || !tried.bounds.allows(faults::crash)) {
    return;
  }
  const std::vector<std::vector<request>> workloads = covered_workloads(tried, 2);
  const auto pair = std::ranges::find(workloads, 2U, &std::vector<request>::size);
  const plan plain{workloads.front(), tried.script.faults};
  const outcome ran = tried.run(plain);
  const fault_menu longest_pause{{&faults::pause}, {tried.bounds.longest}, tried.system().steps};
  for (const fault& stall : faults_from(tried.system(), ran, 0, longest_pause)) {
    if (stall.nth > 1) {
      continue;
    }
    plan stalled = plain;
    stalled.faults.push_back(stall);
    crash_after_stall(tried, stalled, into);
    stalled.requests = pair != workloads.end() ? *pair : plain.requests;
    crash_during_stall(tried, stalled, ran, into);
  }
}

}  // namespace outboxlab::sim
