#include "scenarios/analysis/beyond/step.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/analysis/excusing.hpp"
#include "sim/run/simulator.hpp"

namespace outboxlab::scenarios {
namespace {

using namespace std::chrono_literals;
using condition_text = std::optional<std::string>;

/// A run stops unfinished after this many tasks. For some designs, the work grows with the length of an outage.
constexpr std::uint64_t tasks_for_a_run = 200'000;

further_step step_on(scenario subject, std::string_view cause, std::string tried) {
  sim::experiment experiment = subject.experiment;
  experiment.runner = std::make_shared<sim::simulator>(subject.model, tasks_for_a_run);
  return {std::string(cause), std::move(tried), std::move(subject), std::move(experiment)};
}

/// Makes a step that adds one fault to each plan. That fault replaces an ordinary one, so plans keep to `faults.max`.
further_step step_by_fault(const scenario& subject, const model::values& changes, std::string_view cause,
                           std::string tried, sim::fault_menu extra) {
  further_step step = step_on(subject.with(changes), cause, std::move(tried));
  step.experiment.bounds = subject.experiment.bounds;
  step.experiment.bounds.most -= std::min<std::size_t>(step.experiment.bounds.most, 1);
  step.extra = std::move(extra);
  return step;
}

/// Names a node for a sentence: "the broker", "a relay", or "a pod of orders".
std::string phrase_for(sim::node_id id, const scenario& subject) {
  const std::string node = subject.names.label(id);
  const std::string_view role = sim::role_of(node);
  if (role != node && std::ranges::count(subject.system->services, role, &model::sagas::service::name) > 0) {
    return fmt::format("a pod of {}", role);
  }
  const bool begins_with_vowel = std::string_view("aeiou").find(node.front()) != std::string_view::npos;
  return fmt::format("{} {}", role == node ? "the" : (begins_with_vowel ? "an" : "a"), role);
}

/// Finds the run's first unscripted fault that satisfies `test`. Returns the fault, and a phrase that names its node.
template <class Test>
std::optional<std::pair<sim::fault, std::string>> first_injected(const sim::plan& planned, const sim::outcome& ran,
                                                                 const scenario& subject, Test test) {
  for (const sim::event& each : ran.events) {
    const auto index = static_cast<std::size_t>(each.value);
    if (each.is(sim::events::fault) && !planned.faults[index].scripted && test(planned.faults[index])) {
      return std::pair(planned.faults[index], phrase_for(each.node, subject));
    }
  }
  return std::nullopt;
}

std::string in_brief(const std::pair<sim::fault, std::string>& faulted) {
  return fmt::format(fmt::runtime(faulted.first.kind->in_brief), faulted.second);
}

std::string threshold_text(sim::duration length) {
  return sim::rounded_text(length > 1h ? std::chrono::round<std::chrono::minutes>(length) : length);
}

/// Returns a fault length a little longer than each timer. It uses only the timers from about `above` to `up_to`.
std::vector<sim::duration> outlasting_timers(const scenario& subject, sim::duration above, sim::duration up_to) {
  std::vector<sim::duration> lengths;
  for (const sim::duration timer : subject.model->timers) {
    if (const sim::duration length = sim::rounded_up(timer + timer / 4); length > above && timer <= up_to) {
      lengths.push_back(length);
    }
  }
  std::ranges::sort(lengths);
  return lengths;
}

further_step bad_message(const scenario& subject, const model::hazards::bad_message& bad) {
  const std::string_view name = subject.family->request_kinds[bad.request_kind];
  further_step step =
      step_on(subject.with({{bad.setting, std::int64_t{1}}}), name, fmt::format("one {} message", name));
  step.experiment.runner = excusing(bad.request_kind, step.experiment.runner, step.subject.model);
  step.condition = [bad](const sim::plan& planned, const sim::outcome& /*ran*/) {
    return std::ranges::count(planned.requests, bad.request_kind, &sim::request::kind) > 0 ? condition_text(bad.text)
                                                                                           : std::nullopt;
  };
  return step;
}

further_step slow_handler(const scenario& subject) {
  const std::vector<model::hazards::slow_work> slow = subject.model->beyond.slow_steps;
  sim::fault_menu stalls{{&sim::faults::stall}, outlasting_timers(subject, 0s, 24h)};
  std::ranges::transform(slow, std::back_inserter(stalls.points), &model::hazards::slow_work::step);
  further_step step = step_by_fault(subject, {}, "slow-handler", "a slow handler or publish", std::move(stalls));
  step.has_threshold = true;
  step.condition = [slow](const sim::plan& planned, const sim::outcome& /*ran*/) -> condition_text {
    for (const sim::fault& each : planned.faults) {
      for (const auto& [place, text] : slow) {
        if (each.kind == &sim::faults::stall && !each.scripted && sim::same_point(each.at, place)) {
          return fmt::format("{} over {}", text, threshold_text(each.length));
        }
      }
    }
    return std::nullopt;
  };
  return step;
}

std::optional<further_step> long_fault(const scenario& subject) {
  const sim::fault_bounds& bounds = subject.experiment.bounds;
  sim::fault_menu outages{{}, outlasting_timers(subject, bounds.longest, sim::never)};
  std::ranges::copy_if(bounds.kinds, std::back_inserter(outages.kinds), [](const sim::fault_kind* kind) {
    return kind == &sim::faults::crash || kind == &sim::faults::pause || kind == &sim::faults::netsplit;
  });
  if (outages.kinds.empty() || bounds.most == 0) {
    return std::nullopt;
  }
  // Also try multiples of the longest fault, as consecutive timers can add up to a threshold far from any one timer.
  for (const int times : {2, 6, 24, 144}) {
    outages.lengths.push_back(std::min<sim::duration>(bounds.longest, 365 * 24h) * times);
  }
  std::erase_if(outages.lengths, [&](sim::duration each) { return each <= bounds.longest || each > 180 * 24h; });
  if (outages.lengths.empty()) {
    return std::nullopt;
  }
  std::ranges::sort(outages.lengths);
  const std::string tried = "an outage or pause of up to " + sim::rounded_text(outages.lengths.back());
  further_step step = step_by_fault(subject, {}, long_fault_cause, tried, std::move(outages));
  step.has_threshold = true;
  step.condition = [subject, longest = bounds.longest](const sim::plan& planned, const sim::outcome& ran) {
    const auto faulted =
        first_injected(planned, ran, subject, [longest](const sim::fault& each) { return each.length > longest; });
    return faulted ? condition_text(in_brief(*faulted) + " for over " + threshold_text(faulted->first.length))
                   : std::nullopt;
  };
  return step;
}

/// Draws more than `usual` requests. In half of the draws, one burst arrives first, and the rest while it is handled.
std::vector<sim::request> draw_backlog(const std::shared_ptr<const model::workload>& traffic, std::size_t usual,
                                       const std::vector<sim::duration>& gaps, sim::random& rng) {
  const std::size_t count = usual + 1 + rng.below(std::max<std::size_t>(1, traffic->most_requests() - usual));
  std::vector<sim::request> requests = traffic->draw(count, rng);
  if (rng.chance(0.5)) {
    const std::size_t at_once = rng.below(requests.size());
    const sim::duration gap = rng.pick(gaps);
    for (std::size_t index = 0; index < requests.size(); ++index) {
      requests[index].at = index <= at_once ? 0s : requests[index].at + gap;
    }
  }
  return requests;
}

std::optional<further_step> backlog(const scenario& subject) {
  const std::size_t batch = subject.model->beyond.batch;
  const std::size_t usual = subject.model->traffic->config.messages;
  const std::size_t wanted = std::min(4 * batch, largest_backlog);
  if (wanted <= usual || wanted < 2 * batch) {
    return std::nullopt;
  }
  further_step step = step_on(subject.with({{"workload.messages", static_cast<std::int64_t>(wanted)}}), "backlog",
                              fmt::format("a backlog of {} {}s", wanted, subject.system->unit_of_work()));
  const auto crowded = std::make_shared<model::design_model>(*step.subject.model);
  crowded->draw_workload = std::bind_front(draw_backlog, crowded->traffic, subject.model->traffic->most_requests(),
                                           coarse_ladder(subject.experiment));
  step.experiment.runner = std::make_shared<sim::simulator>(crowded, tasks_for_a_run);
  step.experiment.bounds.most = std::min<std::size_t>(step.experiment.bounds.most, 1);
  step.messages = wanted * subject.system->emissions.size();
  step.condition = [usual, noun = subject.system->unit_of_work()](const sim::plan& planned,
                                                                  const sim::outcome& /*ran*/) {
    return planned.messages() > usual ? condition_text(fmt::format("{} {}s back up", planned.messages(), noun))
                                      : std::nullopt;
  };
  return step;
}

further_step other_kind(const scenario& subject, const sim::fault_kind& kind) {
  auto kinds = std::get<std::vector<std::string>>(subject.values.at("faults.kinds"));
  if (std::ranges::count(kinds, kind.name) == 0) {
    kinds.emplace_back(kind.name);
  }
  further_step step =
      step_by_fault(subject, {{"faults.kinds", kinds}}, kind.name, std::string(kind.name), {{&kind}, {}});
  step.extra = {{&kind}, coarse_ladder(step.experiment)};
  const auto& limited = subject.model->beyond.only_claim_broken_by;
  step.only_claim = limited.contains(&kind) ? limited.at(&kind) : "";
  step.condition = [subject, &kind](const sim::plan& planned, const sim::outcome& ran) {
    const auto faulted =
        first_injected(planned, ran, subject, [&kind](const sim::fault& each) { return each.kind == &kind; });
    return faulted ? condition_text(in_brief(*faulted)) : std::nullopt;
  };
  return step;
}

}  // namespace

std::optional<std::size_t> further_step::extra_fault(const sim::plan& planned) const {
  std::optional<std::size_t> longest;
  for (std::size_t index = 0; extra && index < planned.faults.size(); ++index) {
    const sim::fault& each = planned.faults[index];
    if (!each.scripted && std::ranges::count(extra->kinds, each.kind) > 0 &&
        (!longest || each.length > planned.faults[*longest].length)) {
      longest = index;
    }
  }
  return longest;
}

std::vector<further_step> further_steps(const scenario& subject) {
  const model::hazards& beyond = subject.model->beyond;
  const bool free_workload = subject.experiment.script.requests.empty();
  std::vector<further_step> steps;
  const auto add = [&steps](const auto& make) {
    try {
      if (std::optional<further_step> step = make()) {
        steps.push_back(std::move(*step));
      }
    } catch (const model::bad_design& /*meaningless_here*/) {
      return;
    }
  };
  for (const model::hazards::bad_message& each : beyond.bad_messages) {
    add([&] { return free_workload ? std::optional(bad_message(subject, each)) : std::nullopt; });
  }
  add([&] { return beyond.slow_steps.empty() ? std::nullopt : std::optional(slow_handler(subject)); });
  add([&] { return long_fault(subject); });
  add([&] { return free_workload ? backlog(subject) : std::nullopt; });
  for (const sim::fault_kind* kind : untried_kinds(subject)) {
    add([&] { return other_kind(subject, *kind); });
  }
  return steps;
}

std::vector<const sim::fault_kind*> untried_kinds(const scenario& subject) {
  const sim::fault_bounds& bounds = subject.experiment.bounds;
  std::vector<const sim::fault_kind*> untried = subject.family->faults;
  std::erase_if(untried, [&](const sim::fault_kind* kind) {
    return (bounds.most > 0 && bounds.allows(*kind)) ||
           std::ranges::count(subject.model->beyond.foreign_faults, kind) > 0;
  });
  return untried;
}

}  // namespace outboxlab::scenarios
