#include "sim/search/side_paths.hpp"

#include "sim/core/labels.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::sim {

side_paths::site_kind side_paths::kind_of(const site& here) const {
  return {serial_of(here.message), here.at->name, std::string(role_of(tried_.system().nodes[number(here.server)]))};
}

void side_paths::note(const outcome& ran) {
  for (const site& each : ran.sites) {
    known_.insert(kind_of(each));
  }
}

bool side_paths::can_exist() const { return !known_.empty() && std::get<std::size_t>(*known_.rbegin()) > 0; }

void side_paths::list_faults(const plan& parent, plan_queue& into) {
  const outcome ran = tried_.run(parent);
  const std::vector<duration> lengths = coarse_ladder(tried_);
  const fault_menu shortest_and_longest{tried_.bounds.kinds, {lengths.front(), lengths.back()}};
  std::vector<fault> further;
  for (std::size_t index = site_of_last_fault(parent, ran).value_or(0) + 1; index < ran.sites.size(); ++index) {
    if (known_.insert(kind_of(ran.sites[index])).second) {
      std::ranges::copy(every_fault_at(tried_.system(), ran, index, shortest_and_longest, pruning::on),
                        std::back_inserter(further));
    }
  }
  if (!further.empty()) {
    into.add(parent, further);
  }
}

}  // namespace outboxlab::sim
