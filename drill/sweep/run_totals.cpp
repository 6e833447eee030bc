#include "drill/sweep/run_totals.hpp"

namespace outboxlab::drill {

void run_totals::add(const sim::plan& planned, const run_result& run) {
  clock_time += run.clock_time;
  columns_left_out.insert(run.columns_left_out.begin(), run.columns_left_out.end());
  hindrances.insert(run.hindrances.begin(), run.hindrances.end());
  if (planned.faults.empty()) {
    std::ranges::for_each(run.ran.sites, [this](const sim::site& each) { used.insert({each.passer, each.server}); });
    // A change may have come through calls that the tracker took for idle ones. The server is then used, but has no
    // point.
    used.insert(run.changed_servers.begin(), run.changed_servers.end());
    return;
  }
  ++with_faults;
  undrained += run.ran.ended ? 0 : 1;
  unchanged += run.has_changed_something ? 0 : 1;
  compared += run.was_compared ? 1 : 0;
  if (run.recovery && (!slowest_recovery || *run.recovery > slowest_recovery->first)) {
    slowest_recovery = {*run.recovery, planned.faults.back()};
  }
  for (std::size_t index = 0; index < planned.faults.size() && run.has_changed_something; ++index) {
    if (const std::optional<std::size_t> site = site_of(planned.faults[index], run);
        site && run.misses[index].empty()) {
      ++faults_met[run.ran.sites[*site].passer][planned.faults[index].kind->name];
      ++faults_met[run.ran.sites[*site].server][planned.faults[index].kind->name];
    }
  }
}

}  // namespace outboxlab::drill
