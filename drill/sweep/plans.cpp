#include "drill/sweep/plans.hpp"

#include "drill/faults/points.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::live::drill {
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

/// Whether a fault of this kind can strike there, and does anything that one at the point before does not.
bool suits(const sim::fault_kind& kind, const trial_result& run, std::size_t index) {
  const sim::site& here = run.ran.sites[index];
  const wire_point& place = on_wire(here.at);
  const bool is_request = place.from == wire::side::client;
  const auto earlier = [&](const auto& test) {
    return std::ranges::any_of(std::span(run.ran.sites).first(index), [&](const sim::site& each) {
      return each.message == here.message && on_wire(each.at).program == place.program && test(each);
    });
  };
  // A poll's reply, or a delivery, is where a program first has the message in hand.
  const bool is_first = !earlier([](const sim::site& /*any*/) { return true; });
  if (&kind == &faults::error) {
    return run.traits[index].can_fail;
  }
  if (&kind == &faults::crash_child) {
    return run.traits[index].is_in_child;
  }
  if (&kind == &faults::duplicate) {
    return is_request && earlier([](const sim::site& each) { return on_wire(each.at).is_delivery(); });
  }
  if (&kind == &faults::netsplit) {
    return !earlier([&here](const sim::site& each) { return each.server == here.server; });
  }
  if (&kind == &faults::drop) {
    return !is_request && !place.is_delivery();
  }
  if (&kind == &faults::cut) {
    return is_request || place.is_delivery();
  }
  if (&kind == &faults::pause || &kind == &faults::sigterm || &kind == &faults::crash_loop) {
    return is_request || is_first;
  }
  return true;
}

/// The positions of the sites from `first` on. Most bugs lie between two servers, so programs that use both lead.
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

/// A message's number is its request's position.
sim::plan without_request(sim::plan planned, std::size_t index) {
  const sim::message_id gone = planned.requests[index].id;
  const auto close_up = [gone](sim::message_id& id) { id = id > gone ? to_id<sim::message_id>(number(id) - 1) : id; };
  planned.requests.erase(planned.requests.begin() + static_cast<std::ptrdiff_t>(index));
  std::ranges::for_each(planned.requests, close_up, &sim::request::id);
  std::ranges::for_each(planned.faults, close_up, &sim::fault::message);
  return planned;
}

}  // namespace

std::vector<sim::plan> plain_plans(const drill_file& file) {
  std::vector<sim::plan> plans{plan_of({{1, 'a'}, {2, 'b'}, {2, 'a'}}), plan_of({{1, 'a'}, {1, 'a'}, {1, 'a'}})};
  for (const request_kind kind : {request_kind::rollback, request_kind::poison}) {
    if (file.send.texts.at(sim::number(kind))) {
      plans.push_back(plan_of({{1, 'a', kind}, {2, 'b'}}));
    }
  }
  return plans;
}

std::vector<sim::fault> faults_for(const drill_file& file, const sim::plan& planned, const trial_result& run,
                                   std::size_t first_site) {
  std::vector<sim::fault> found;
  const std::vector<std::size_t> sites = likeliest_first(run.ran.sites, first_site);
  for (const sim::fault_kind* kind : file.bounds.kinds) {
    for (const std::size_t index : sites) {
      const sim::site& here = run.ran.sites[index];
      const bool stands_by = planned.requests.size() == 3 && here.message == sim::message_id{2};
      if (!stands_by && suits(*kind, run, index)) {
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

std::vector<listed_plan> single_faults(const drill_file& file, const sim::plan& plain, const trial_result& one,
                                       const trial_result& other) {
  const wire::message_set rolled_back = messages_of(plain, request_kind::rollback);
  std::vector<sim::fault> faults = faults_for(file, plain, one);
  const std::vector<sim::fault> of_other = faults_for(file, plain, other);
  const std::size_t of_one = faults.size();
  for (const sim::fault& each : of_other) {
    if (std::ranges::count(faults, each) == 0) {
      faults.push_back(each);
    }
  }
  std::vector<listed_plan> plans;
  for (std::size_t index = 0; index < faults.size(); ++index) {
    if (const sim::fault& each = faults[index]; rolled_back == 0 || set_of(each.message) == rolled_back) {
      plans.push_back({{plain.requests, {each}}, index < of_one && std::ranges::count(of_other, each) > 0});
    }
  }
  return plans;
}

std::vector<sim::plan> plans_with_fewer_parts(const sim::plan& planned) {
  std::vector<sim::plan> smaller{planned};
  for (std::size_t index = planned.requests.size(); index-- > 0;) {
    if (std::ranges::count(planned.faults, planned.requests[index].id, &sim::fault::message) == 0) {
      for (std::size_t known = smaller.size(), each = 0; each < known; ++each) {
        smaller.push_back(without_request(smaller[each], index));
      }
    }
  }
  for (std::size_t index = 0; planned.faults.size() > 1 && index < planned.faults.size(); ++index) {
    auto& faults = smaller.emplace_back(planned).faults;
    faults.erase(faults.begin() + static_cast<std::ptrdiff_t>(index));
  }
  std::erase_if(smaller, [&planned](const sim::plan& each) { return each == planned || each.requests.empty(); });
  std::ranges::stable_sort(smaller, {},
                           [](const sim::plan& each) { return each.requests.size() + each.faults.size(); });
  return smaller;
}

}  // namespace outboxlab::live::drill
