#include "drill/sweep/plans.hpp"

#include "drill/faults/points.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::drill {
namespace {

using sim::to_id;

struct drafted_request {
  int wave;
  char key;
  request_kind kind = request_kind::commit;
};

sim::plan plan_of(std::initializer_list<drafted_request> drafts) {
  sim::plan planned;
  for (const auto& [wave, key, kind] : drafts) {
    planned.requests.push_back({.id = to_id<sim::message_id>(planned.requests.size() + 1),
                                .at = one_wave * (wave - 1),
                                .key = to_id<sim::key_id>(key - 'a'),
                                .kind = static_cast<std::uint8_t>(kind)});
  }
  return planned;
}

/// The indexes of the sites from `first` on. Programs that use several servers have most bugs, so they come first.
std::vector<std::size_t> likeliest_first(const std::vector<sim::site>& sites, std::size_t first) {
  std::map<std::string, std::set<sim::node_id>> servers_of;
  std::vector<std::size_t> positions;
  for (std::size_t index = first; index < sites.size(); ++index) {
    servers_of[on_wire(sites[index].at).program].insert(sites[index].server);
    positions.push_back(index);
  }
  std::ranges::stable_partition(
      positions, [&](std::size_t each) { return servers_of[on_wire(sites[each].at).program].size() > 1; });
  return positions;
}

}  // namespace

std::vector<sim::plan> baseline_plans(const drill_file& file) {
  std::vector<sim::plan> plans{plan_of({{1, 'a'}, {2, 'b'}, {2, 'a'}}), plan_of({{1, 'a'}, {1, 'a'}, {1, 'a'}})};
  for (const request_kind kind : {request_kind::rollback, request_kind::poison}) {
    if (file.send.texts.at(sim::number(kind))) {
      plans.push_back(plan_of({{1, 'a', kind}, {2, 'b'}}));
    }
  }
  return plans;
}

std::vector<sim::fault> faults_for(const drill_file& file, const sim::plan& planned, const run_result& run,
                                   std::size_t first_site) {
  std::vector<sim::fault> found;
  const std::vector<std::size_t> sites = likeliest_first(run.ran.sites, first_site);
  for (const sim::fault_kind* kind : file.bounds.kinds) {
    for (const std::size_t index : sites) {
      const sim::site& here = run.ran.sites[index];
      const bool stands_by = planned.requests.size() == 3 && here.message == sim::message_id{2};
      if (!stands_by && type_of(kind).fits(run.facts[index])) {
        found.push_back({.kind = kind,
                         .at = here.at,
                         .message = here.message,
                         .nth = occurrence(run.ran, index),
                         .length = kind->has_length ? file.bounds.longest : sim::duration{}});
      }
    }
  }
  std::ranges::stable_sort(found, {}, &sim::fault::message);
  return found;
}

std::vector<listed_plan> single_faults(const drill_file& file, const sim::plan& baseline, const run_result& one,
                                       const run_result& other) {
  const message_set rolled_back = messages_of(baseline, request_kind::rollback);
  std::vector<sim::fault> faults = faults_for(file, baseline, one);
  const std::vector<sim::fault> of_other = faults_for(file, baseline, other);
  const std::size_t of_one = faults.size();
  for (const sim::fault& each : of_other) {
    if (std::ranges::count(faults, each) == 0) {
      faults.push_back(each);
    }
  }
  std::vector<listed_plan> plans;
  for (std::size_t index = 0; index < faults.size(); ++index) {
    if (const sim::fault& each = faults[index]; rolled_back == 0 || set_of(each.message) == rolled_back) {
      plans.push_back({{baseline.requests, {each}}, index < of_one && std::ranges::count(of_other, each) > 0});
    }
  }
  return plans;
}

}  // namespace outboxlab::drill
