#include "sim/search/side_paths.hpp"

#include "sim/search/fault_space.hpp"

namespace outboxlab::sim {

side_paths::side_paths(const experiment& tried) : tried_(tried), roles_(role_ids(tried.system())) {}

behaviour side_paths::kind_of(const site& here) const {
  return behaviour{(number(here.at->id) ^ std::rotl(number(roles_[number(here.server)]), 1)) + serial_of(here.message)};
}

void side_paths::note(const outcome& ran) {
  for (const site& each : ran.sites) {
    known_.insert(kind_of(each));
    can_exist_ = can_exist_ || serial_of(each.message) > 0;
  }
}

behaviours side_paths::new_sites_in(const plan& planned, const outcome& ran) const {
  behaviours found;
  if (can_exist_) {
    for (const site& each : std::span(ran.sites).subspan(first_site_after_faults(planned, ran))) {
      if (const behaviour kind = kind_of(each); !known_.contains(kind)) {
        found.push_back(kind);
      }
    }
  }
  return found;
}

void side_paths::list_faults(const corpus& passed, plan_queue& into) {
  std::map<corpus::entry::order, const plan*> parents;
  for (const auto& [kind, shown] : passed.entries) {
    if (!known_.contains(kind)) {
      parents.emplace(shown.rank(), shown.smallest.get());
    }
  }
  for (const auto& [rank, parent] : parents) {
    list_faults_after(*parent, into);
  }
}

void side_paths::list_faults_after(const plan& parent, plan_queue& into) {
  const outcome ran = tried_.run(parent);
  const std::vector<duration> lengths = coarse_ladder(tried_);
  const fault_menu shortest_and_longest{tried_.bounds.kinds, {lengths.front(), lengths.back()}};
  std::vector<fault> further;
  for (std::size_t index = first_site_after_faults(parent, ran); index < ran.sites.size(); ++index) {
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
