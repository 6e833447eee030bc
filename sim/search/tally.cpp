#include "sim/search/tally.hpp"

#include <algorithm>
#include <boost/container/flat_set.hpp>

namespace outboxlab::sim {
namespace {

/// To a caller, a paused node, a cut-off node and a slow node look the same, so these faults count as one symptom.
std::string_view symptom_of(const fault_kind& kind) {
  // Compare by name, because the drill has its own kinds with these names.
  const std::array silent{faults::pause.name, faults::netsplit.name, faults::delay.name, faults::drop.name,
                          faults::error.name};
  return std::ranges::count(silent, kind.name) > 0 ? "silence" : kind.name;
}

/// Returns where to store a witness for this cause, or null if a smaller witness is stored already.
tally::witness* slot_for(tally::claim_tally& claim, const std::string& cause, const plan& planned, run_number number) {
  const auto [known, fresh] = claim.witnesses.try_emplace(cause);
  return fresh || std::pair(plan_size(planned), number) < known->second.rank() ? &known->second : nullptr;
}

}  // namespace

std::string cause_of(const outline& system, const plan& planned, const outcome& ran, std::size_t claim) {
  const violation& proof = ran.claims[claim].proof;
  std::string cause(proof.what.kind->name);
  if (proof.how) {
    return proof.how->empty() ? cause : cause.append(", ").append(*proof.how);
  }
  boost::container::flat_set<std::pair<std::string_view, std::string_view>> symptoms;
  for (const event& each : ran.events) {
    if (each.is(events::fault)) {
      symptoms.emplace(role_of(system.nodes[number(each.node)]),
                       symptom_of(*planned.faults[static_cast<std::size_t>(each.value)].kind));
    }
  }
  for (const auto& [role, trouble] : symptoms) {
    cause.append(", ").append(role).append(" ").append(trouble);
  }
  // A cause of one part would stand for all others in an [[accept]].
  return symptoms.empty() ? cause + ", with no fault" : cause;
}

tally::tally(const experiment& tried)
    : claims(tried.system().claims.size()), script_fired(tried.script.faults.size()) {}

void tally::add(const experiment& tried, const plan& planned, const outcome& ran, run_number number) {
  ++runs;
  tasks_run += ran.tasks_run;
  for (std::size_t index = 0; index < claims.size(); ++index) {
    if (ran.claims[index].outcome == verdict::inconclusive) {
      ++claims[index].inconclusive;
    } else if (ran.claims[index].outcome == verdict::violated) {
      ++claims[index].violated;
      if (witness* slot = slot_for(claims[index], cause_of(tried.system(), planned, ran, index), planned, number)) {
        *slot = {planned, number, tried.runner->repeats() ? nullptr : std::make_shared<outcome>(ran)};
      }
    }
  }
  for (const site& each : ran.sites) {
    if (each.at->where == point::place::step) {
      reached.insert(each.at->id);
    }
  }
  for (const event& each : ran.events) {
    reached.insert(each.kind->fact().id);
  }
  for (std::size_t index = 0; index < script_fired.size(); ++index) {
    script_fired[index] = script_fired[index] || ran.fired(index);
  }
}

void tally::learn(const sightings& shown, const plan& planned, run_number number) {
  seen.add(shown.seen, planned, number);
  new_sites.add(shown.new_sites, planned, number);
}

void tally::merge(const tally& other) {
  runs += other.runs;
  tasks_run += other.tasks_run;
  for (std::size_t index = 0; index < claims.size(); ++index) {
    claims[index].violated += other.claims[index].violated;
    claims[index].inconclusive += other.claims[index].inconclusive;
    for (const auto& [cause, found] : other.claims[index].witnesses) {
      if (witness* slot = slot_for(claims[index], cause, found.planned, found.number)) {
        *slot = found;
      }
    }
  }
  reached.insert(other.reached.begin(), other.reached.end());
  seen.merge(other.seen);
  new_sites.merge(other.new_sites);
  for (std::size_t index = 0; index < script_fired.size(); ++index) {
    script_fired[index] = script_fired[index] || other.script_fired[index];
  }
}

}  // namespace outboxlab::sim
