#include "sim/search/mutator.hpp"

#include "sim/search/fault_chain.hpp"

namespace outboxlab::sim {
namespace {

using namespace std::chrono_literals;

/// Delays the requests from `moved` on as needed, so that requests still arrive in the order of their ids.
void keep_in_order(std::vector<request>& requests, std::size_t moved) {
  for (std::size_t index = std::max<std::size_t>(moved, 1); index < requests.size(); ++index) {
    requests[index].at = std::max(requests[index].at, requests[index - 1].at);
  }
}

}  // namespace

mutator::mutator(const experiment& tried, std::optional<fault_menu> extra)
    : tried_(tried),
      faults_{tried.bounds.kinds, fine_ladder(tried)},
      extra_(std::move(extra)),
      race_lengths_(race_ladder(tried)) {}

bool mutator::is_extra(const fault& what) const {
  return extra_ && !what.scripted && std::ranges::count(extra_->kinds, what.kind) > 0 &&
         (!what.kind->has_length || what.length >= extra_->lengths.front());
}

std::size_t mutator::depth_of(const plan& planned) const {
  return static_cast<std::size_t>(std::ranges::count_if(planned.faults, [this](const fault& each) {
    return !each.scripted && each.kind != &faults::race && !is_extra(each);
  }));
}

plan mutator::vary(const plan& parent, const outcome& ran, random& rng) const {
  plan child = parent;
  const bool lacks_extra = extra_ && std::ranges::none_of(parent.faults, [this](auto& each) { return is_extra(each); });
  if (lacks_extra && add_fault(child, ran, *extra_, rng)) {
    return child;
  }
  for (int attempt = 0; attempt < 16 && !change_somehow(child, ran, rng); ++attempt) {
  }
  return child;
}

bool mutator::change_somehow(plan& planned, const outcome& ran, random& rng) const {
  const bool has_room = depth_of(planned) < tried_.bounds.most;
  const bool free_workload = tried_.script.requests.empty();
  const std::uint64_t percent = rng.below(100);
  if (percent < 42) {
    return has_room && add_fault(planned, ran, faults_, rng);
  }
  if (percent < 55) {
    return has_room && free_workload && add_fault_under_traffic(planned, ran, rng);
  }
  if (percent < 67) {
    return has_room && repeat_fault(planned, ran, rng);
  }
  if (percent < 76) {
    return add_race(planned, ran, rng);
  }
  if (percent < 82) {
    return change_length(planned, rng);
  }
  return free_workload && (percent < 91 ? add_request_near_event(planned, ran, rng) : move_request(planned, ran, rng));
}

bool mutator::add_fault(plan& planned, const outcome& ran, const fault_menu& menu, random& rng) const {
  const std::optional<fault> next = fault_chain(tried_.system(), menu, rng, site_of_last_fault(planned, ran)).next(ran);
  if (next) {
    planned.faults.push_back(*next);
  }
  return next.has_value();
}

// Adds a fault and two requests: one just before the fault ends, and one just after. They arrive during the recovery.
bool mutator::add_fault_under_traffic(plan& planned, const outcome& ran, random& rng) const {
  if (!add_fault(planned, ran, faults_, rng)) {
    return false;
  }
  const instant faulted = ran.sites[site_of_last_fault(planned, ran).value_or(0)].time;
  const instant end = std::chrono::floor<std::chrono::microseconds>(faulted + planned.faults.back().length);
  const key_id key = rng.pick(planned.requests).key;
  add_request(planned, std::max(instant{}, end - rng.pick(race_lengths_)), key, rng);
  add_request(planned, end + rng.pick(race_lengths_), key, rng);
  return true;
}

// Repeats the last fault at a later call of the same node, because a node that is slow once is often slow again.
bool mutator::repeat_fault(plan& planned, const outcome& ran, random& rng) const {
  const std::optional<std::size_t> faulted = site_of_last_fault(planned, ran);
  if (!faulted || planned.faults.back().kind == &faults::race || is_extra(planned.faults.back())) {
    return false;
  }
  const fault last = planned.faults.back();
  const node_id troubled = rng.chance(0.5) ? ran.sites[*faulted].passer : ran.sites[*faulted].server;
  std::vector<fault> choices;
  for (std::size_t index = *faulted + 1; index < ran.sites.size() && (choices.empty() || rng.chance(0.5)); ++index) {
    if ((ran.sites[index].passer == troubled || ran.sites[index].server == troubled) && !too_deep(ran, index)) {
      add_faults_at(tried_.system(), ran, index, *last.kind, choices);
    }
  }
  if (!choices.empty()) {
    planned.faults.emplace_back(rng.pick(choices)).length = last.length;
  }
  return !choices.empty();
}

bool mutator::add_race(plan& planned, const outcome& ran, random& rng) const {
  duration left = race_lengths_.back();
  for (const fault& each : planned.faults) {
    left -= each.kind == &faults::race && !each.scripted ? each.length : 0s;
  }
  const fault_menu races{{&faults::race}, {race_lengths_.begin(), std::ranges::upper_bound(race_lengths_, left)}};
  constexpr std::size_t most_races = 3;
  return !races.lengths.empty() && planned.races() < most_races && add_fault(planned, ran, races, rng);
}

bool mutator::change_length(plan& planned, random& rng) const {
  if (planned.faults.empty()) {
    return false;
  }
  fault& changed = planned.faults[rng.below(planned.faults.size())];
  if (changed.scripted || !changed.kind->has_length || changed.kind == &faults::race) {
    return false;
  }
  changed.length = rng.pick((is_extra(changed) ? *extra_ : faults_).lengths);
  return true;
}

// The new request comes from a random workload, so that it uses only the scenario's sizes, keys and kinds.
bool mutator::add_request(plan& planned, instant at, key_id likely_key, random& rng) const {
  std::vector<request> drawn;
  for (int attempt = 0; attempt < 8 && drawn.size() <= planned.requests.size(); ++attempt) {
    drawn = tried_.system().draw_workload(rng);
  }
  if (drawn.size() <= planned.requests.size()) {
    return false;
  }
  request added = drawn[planned.requests.size()];
  if (added.kind != 0 && std::ranges::count(planned.requests, added.kind, &request::kind) > 0) {
    return false;
  }
  added.key = rng.chance(0.7) ? likely_key : added.key;
  added.at = at;
  planned.requests.push_back(added);
  keep_in_order(planned.requests, planned.requests.size() - 1);
  return true;
}

bool mutator::add_request_near_event(plan& planned, const outcome& ran, random& rng) const {
  const instant at = draw_moment(ran, rng);
  const key_id key = rng.pick(planned.requests).key;
  return add_request(planned, at, key, rng);
}

bool mutator::move_request(plan& planned, const outcome& ran, random& rng) const {
  const std::size_t moved = rng.below(planned.requests.size());
  const duration shift = draw_moment(ran, rng) - planned.requests[moved].at;
  for (request& each : std::span(planned.requests).subspan(moved, rng.chance(0.5) ? 1 : std::dynamic_extent)) {
    each.at += shift;
  }
  keep_in_order(planned.requests, moved);
  return true;
}

/// Draws a time just before or after some event of the run, such as a fetch or the end of a fault.
instant mutator::draw_moment(const outcome& ran, random& rng) const {
  const duration offset = rng.chance(0.4) ? 100us * static_cast<int>(rng.below(15)) : rng.pick(race_lengths_);
  const instant near = std::chrono::floor<std::chrono::microseconds>(rng.pick(ran.events).time);
  return std::max(instant{}, rng.chance(0.6) ? near - offset : near + offset);
}

}  // namespace outboxlab::sim
