#include "drill/sweep/plans.hpp"

#include "drill/faults/points.hpp"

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
/// Within each group, the sites come first at which a crash leaves new stored state.
std::vector<std::size_t> likeliest_first(const run_result& run, std::size_t first) {
  const std::vector<sim::site>& sites = run.ran.sites;
  std::map<std::string, std::set<sim::node_id>> servers_of;
  std::vector<std::size_t> positions;
  for (std::size_t index = first; index < sites.size(); ++index) {
    servers_of[on_wire(sites[index].at).program].insert(sites[index].server);
    positions.push_back(index);
  }
  std::ranges::stable_sort(positions, std::greater(), [&](std::size_t each) {
    return std::pair(servers_of[on_wire(sites[each].at).program].size() > 1, run.facts[each].follows_change);
  });
  return positions;
}

bool has_placeholder(const std::string& text) {
  return std::ranges::any_of(std::array{"{token}", "{key}", "{number}"},
                             [&text](const char* each) { return text.find(each) != std::string::npos; });
}

}  // namespace

std::vector<baseline> baseline_plans(const drill_file& file) {
  constexpr message_set all = ~message_set{0};
  if (file.send.by == sending::way::run && !has_placeholder(file.send.target.text)) {
    return {{plan_of({{1, 'a'}}), all}};
  }
  // The request with the other key is there to be overtaken or held up, and gets no faults itself.
  const message_set targets = file.observe.follows_tokens() ? all & ~set_of(sim::message_id{2}) : all;
  std::vector<baseline> plans{{plan_of({{1, 'a'}, {2, 'b'}, {2, 'a'}}), targets},
                              {plan_of({{1, 'a'}, {1, 'a'}, {1, 'a'}})}};
  for (const request_kind kind : {request_kind::rollback, request_kind::poison}) {
    if (file.send.texts.at(sim::number(kind))) {
      const sim::plan planned = plan_of({{1, 'a', kind}, {2, 'b'}});
      plans.push_back({planned, messages_of(planned, request_kind::rollback)});
    }
  }
  return plans;
}

std::vector<sim::fault> faults_for(const drill_file& file, const run_result& run, message_set targets,
                                   std::size_t first_site) {
  std::vector<sim::fault> found;
  const std::vector<std::size_t> sites = likeliest_first(run, first_site);
  for (const sim::fault_kind* kind : file.bounds.kinds) {
    for (const std::size_t index : sites) {
      const site_facts& facts = run.facts[index];
      if ((set_of(run.ran.sites[index].message) & targets) != 0 && type_of(kind).fits(facts) &&
          !file.spared.contains(on_wire(run.ran.sites[index].at).program)) {
        found.push_back({.kind = kind,
                         .at = run.ran.sites[index].at,
                         .message = facts.message,
                         .nth = facts.nth,
                         .length = kind->has_length ? file.bounds.longest : sim::duration{}});
      }
    }
  }
  std::ranges::stable_sort(found, {}, &sim::fault::message);
  return found;
}

bool is_within_bounds(const drill_file& file, const sim::plan& planned) {
  const auto can_be_sent = [&file](const sim::request& each) { return file.send.texts.at(each.kind).has_value(); };
  const auto is_allowed = [&file](const sim::fault& each) {
    return file.bounds.allows(*each.kind) && each.length <= file.bounds.longest &&
           !file.spared.contains(on_wire(each.at).program);
  };
  return !planned.faults.empty() && planned.faults.size() <= file.bounds.most && !planned.requests.empty() &&
         planned.requests.size() <= baseline_plans(file).front().planned.requests.size() &&
         std::ranges::all_of(planned.requests, can_be_sent) && std::ranges::all_of(planned.faults, is_allowed);
}

bool share::has(const sim::fault& single) const {
  // The low bits of this hash depend only on the low bits of the letters.
  return (static_cast<std::uint64_t>(sim::id_of_name(single.kind->name, sim::id_of_name(single.at->name))) >> 16U) %
             of ==
         number - 1;
}

std::vector<listed_plan> single_faults(const drill_file& file, const baseline& plain, const run_result& one,
                                       const run_result& other) {
  const std::vector<sim::fault> of_one = faults_for(file, one, plain.targets);
  const std::vector<sim::fault> of_other = faults_for(file, other, plain.targets);
  std::vector<listed_plan> plans;
  for (const sim::fault& each : of_one) {
    plans.push_back({{plain.planned.requests, {each}}, std::ranges::count(of_other, each) > 0});
  }
  for (const sim::fault& each : of_other) {
    if (std::ranges::count(of_one, each) == 0) {
      plans.push_back({{plain.planned.requests, {each}}, false});
    }
  }
  return plans;
}

std::optional<sim::plan> just_past_timeout(const drill_file& file, const sim::plan& single, const run_result& run,
                                           const std::map<std::string, seen_timers>& usual) {
  sim::duration length = file.bounds.longest;
  for (const auto& [program, seen] : run.timers) {
    for (const sim::duration expired : seen.expired) {
      // The workload's own timeout only ends the test.
      if (program != sender_name && usual.contains(program) && usual.at(program).timeouts.contains(expired)) {
        length = std::min(length, expired + expired / 10);
      }
    }
  }
  if (single.faults.size() != 1 || single.faults.front().length != file.bounds.longest ||
      length == file.bounds.longest) {
    return std::nullopt;
  }
  sim::plan shorter = single;
  shorter.faults.front().length = length;
  return shorter;
}

}  // namespace outboxlab::drill
