#include "drill/sweep/fault_coverage.hpp"

namespace outboxlab::drill {

void fault_coverage::add(const listed_plan& listed, const std::vector<std::string>& misses, bool is_scripted) {
  for (std::size_t index = 0; index < misses.size(); ++index) {
    const sim::fault& fault = listed.planned.faults[index];
    if (misses[index].empty()) {
      if (!kinds_.contains(fault.at)) {
        points_.push_back(fault.at);
      }
      kinds_[fault.at].insert(fault.kind->name);
    } else if (is_scripted || misses.size() == 1) {
      missed_.emplace_back(listed, misses[index]);
    }
  }
}

int fault_coverage::tries_for(const listed_plan& listed) const {
  if (listed.planned.faults.size() > 1 || is_covered(listed)) {
    return 1;
  }
  // A baseline run has reached the site, but perhaps only by winning a race, so retry. A rarely reached site gets more
  // tries if another fault has taken effect at the same point, as that proves that the point can be reached again.
  const bool is_rare_but_real = !listed.is_steady && kinds_.contains(listed.planned.faults.front().at);
  return is_rare_but_real ? 48 : 12;
}

std::vector<std::pair<sim::plan, std::string>> fault_coverage::gaps() const {
  std::vector<std::pair<sim::plan, std::string>> found;
  for (const auto& [listed, why] : missed_) {
    if (!is_covered(listed)) {
      found.emplace_back(listed.planned, listed.is_steady ? why : why + ", as only some runs make that call");
    }
  }
  return found;
}

std::vector<std::string_view> fault_coverage::kinds_at(const sim::point* place) const {
  const auto found = kinds_.find(place);
  return found != kinds_.end() ? std::vector(found->second.begin(), found->second.end())
                               : std::vector<std::string_view>();
}

bool fault_coverage::is_covered(const listed_plan& listed) const {
  const sim::fault& fault = listed.planned.faults.front();
  return !listed.is_steady && std::ranges::count(kinds_at(fault.at), fault.kind->name) > 0;
}

}  // namespace outboxlab::drill
