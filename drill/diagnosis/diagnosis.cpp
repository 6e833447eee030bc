#include "drill/diagnosis/diagnosis.hpp"

#include "drill/diagnosis/hop.hpp"

namespace outboxlab::drill {
namespace {

/// The usual trace of a message. That is the first of those that begin with the same call, or the one with the same
/// number, as each request of a team's own test may take another way. Null if there is none.
const trace* usual_for(sim::message_id message, const trace& now, const traces& usual) {
  const step_list calls = steps_where(now, [](const step& /*any*/) { return true; });
  const auto begins_alike = [&calls](const traces::value_type& each) {
    return !calls.empty() && !each.second.empty() && each.second.front().made.name == calls.front()->made.name;
  };
  auto found = usual.find(message);
  if (found == usual.end() || !begins_alike(*found)) {
    found = std::ranges::find_if(usual, begins_alike);
  }
  return found != usual.end() ? &found->second : nullptr;
}

fate fate_named(std::string_view what) {
  if (what == "parked" || what == "dead-lettered") {
    return fate::set_aside;
  }
  if (what == "lost") {
    return fate::lost;
  }
  return what == "slow" ? fate::late : fate::unknown;
}

maybe_diagnosis about_message(std::string_view claim, const sim::event& broken, const traces& run, const trace& usual) {
  const std::string_view what = broken.kind->name;
  const trace& now = run.at(broken.message);
  if (what == "repeated") {
    return why_repeated(now, usual, claim == "external-once" ? repetition_of::outside_call : repetition_of::write);
  }
  if (what == "reordered") {
    return run.contains(broken.other) ? why_reordered(now, run.at(broken.other), usual) : std::nullopt;
  }
  if (what == "phantom") {
    return why_phantom(now, usual);
  }
  return fate_named(what) != fate::unknown ? why_missing(run, broken.message, usual, fate_named(what)) : std::nullopt;
}

/// A violation by the final state names no message and no symptom. So look at every message for every symptom, and
/// believe the rules only if they agree.
maybe_diagnosis about_whole_run(std::string_view what, const traces& run, const traces& usual) {
  std::map<std::string, sim::diagnosis> by_cause;
  for (const auto& [message, now] : run) {
    if (const trace* plain = usual_for(message, now, usual)) {
      const bool is_about_time = what == "slow" || what == "undrained";
      for (const maybe_diagnosis& each :
           {why_missing(run, message, *plain, fate_named(what)),
            is_about_time ? std::nullopt : why_repeated(now, *plain, repetition_of::write)}) {
        if (each) {
          by_cause.try_emplace(cause_by(*each), *each);
        }
      }
    }
  }
  return by_cause.size() == 1 ? maybe_diagnosis(by_cause.begin()->second) : std::nullopt;
}

sim::diagnosis without_rule(const traces& run, const traces& usual) {
  sim::diagnosis found{.text = "no known mistake fits"};
  const trace any = run.empty() ? trace() : run.begin()->second;
  if (const auto fault = std::ranges::find_if(any, [](const step& each) { return !each.fault.empty(); });
      fault != any.end()) {
    found.program = fault->program;
  }
  if (const step* departure = first_departure(run, usual)) {
    found.text += fmt::format("; the run first differs from one with no fault at {} of {}", quoted(*departure),
                              departure->program);
  }
  return found;
}

}  // namespace

sim::diagnosis diagnose(std::string_view claim, const sim::violation& broken, const traces& run, const traces& usual) {
  const sim::message_id message = broken.what.message;
  maybe_diagnosis found;
  if (message == sim::message_id::none) {
    found = about_whole_run(broken.what.kind->name, run, usual);
  } else if (const trace* plain = run.contains(message) ? usual_for(message, run.at(message), usual) : nullptr) {
    found = about_message(claim, broken.what, run, *plain);
  }
  return found ? *found : without_rule(run, usual);
}

std::string cause_by(const sim::diagnosis& found) {
  if (found.rule.empty()) {
    return found.program.empty() ? "with no fault" : "after a fault of " + found.program;
  }
  return found.rule + " in " + found.program;
}

const step* first_departure(const traces& run, const traces& usual) {
  const step* first = nullptr;
  for (const auto& [message, now] : run) {
    const trace* plain = usual_for(message, now, usual);
    const bool has_fault = std::ranges::any_of(now, [about = set_of(message)](const step& each) {
      return !each.fault.empty() && (each.made.messages & about) != 0;
    });
    if (const step* found = plain != nullptr && has_fault ? first_departure(now, *plain) : nullptr) {
      first = first == nullptr || found->at < first->at ? found : first;
    }
  }
  return first;
}

}  // namespace outboxlab::drill
