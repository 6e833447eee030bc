#include "model/sagas/flow.hpp"

#include <fmt/format.h>

#include <bitset>
#include <functional>
#include <numeric>

namespace outboxlab::model::sagas {
namespace {

/// For each state, whether the rules can lead away from it and back.
std::vector<bool> recurring_states(const service& owner) {
  const std::size_t count = owner.states.size();
  std::vector<std::bitset<most_states>> leads_to(count);
  for (const rule& each : owner.rules) {
    for (std::size_t from = 0; each.set && from < count; ++from) {
      if (each.fires_in(to_id<state_id>(from)) && from != number(*each.set)) {
        leads_to[from].set(number(*each.set));
      }
    }
  }
  for (std::size_t via = 0; via < count; ++via) {
    for (auto& reached : leads_to) {
      reached |= reached[via] ? leads_to[via] : 0;
    }
  }
  std::vector<bool> recurs(count);
  for (std::size_t state = 0; state < count; ++state) {
    recurs[state] = leads_to[state][state];
  }
  return recurs;
}

/// Computes upper bounds on the rule firings and messages of one request in a run with no faults. The bounds start at
/// 0, and rise until none changes.
class flow_bounds {
 public:
  explicit flow_bounds(const system& whole) : whole_(whole), sent_(whole.messages.size()) {
    for (const service& each : whole.services) {
      services_.push_back({recurring_states(each), std::vector<std::size_t>(each.rules.size())});
    }
  }

  const rule* runaway() {
    for (bool rising = true; std::exchange(rising, false);) {
      for (std::size_t owner = 0; owner < services_.size(); ++owner) {
        for (std::size_t index = 0; index < services_[owner].firings.size(); ++index) {
          const rule& each = whole_.services[owner].rules[index];
          const std::size_t bound = firings_of(each, owner);
          const std::size_t more = bound - std::exchange(services_[owner].firings[index], bound);
          rising |= more > 0;
          if (more > 0 && !count_messages(each, bound, more)) {
            return &each;
          }
        }
      }
    }
    return nullptr;
  }

 private:
  struct service_bounds {
    std::vector<bool> recurs;
    std::vector<std::size_t> firings;
  };

  [[nodiscard]] std::size_t entries_into(state_id state, std::size_t owner) const {
    std::size_t entries = state == state_id::none ? 1 : 0;
    for (std::size_t index = 0; const rule& each : whole_.services[owner].rules) {
      const std::size_t firings = services_[owner].firings[index++];
      entries += each.set == state && each.when != std::vector{state} ? firings : 0;
    }
    return services_[owner].recurs[number(state)] ? entries : std::min<std::size_t>(entries, 1);
  }

  [[nodiscard]] std::size_t firings_of(const rule& one, std::size_t owner) const {
    std::size_t chances = 0;
    for (std::size_t index = 0; index < whole_.services[owner].states.size(); ++index) {
      const auto state = to_id<state_id>(index);
      const std::size_t entries = one.fires_in(state) ? entries_into(state, owner) : 0;
      // A message rule that keeps the state can fire for every message. Other rules fire once per entry into the state.
      chances += entries > 0 && one.message && one.set.value_or(state) == state ? most_for_a_request : entries;
    }
    const bool leaves_for_good = one.set && !one.fires_in(*one.set) && !services_[owner].recurs[number(*one.set)];
    chances = leaves_for_good || one.is_start() ? std::min<std::size_t>(chances, 1) : chances;
    return one.message ? std::min(chances, sent_[*one.message]) : chances;
  }

  /// Counts the messages that a rule sends if it fires another `more` times. Returns false once a limit is exceeded.
  bool count_messages(const rule& fired, std::size_t firings, std::size_t more) {
    for (const std::size_t each : fired.emits) {
      sent_[whole_.emissions[each].message] += more;
    }
    return firings <= most_of_a_type && std::reduce(sent_.begin(), sent_.end()) <= most_for_a_request &&
           std::ranges::all_of(sent_, [](std::size_t each) { return each <= most_of_a_type; });
  }

  const system& whole_;
  std::vector<std::size_t> sent_;
  std::vector<service_bounds> services_;
};

}  // namespace

const rule* runaway_rule(const system& whole) { return flow_bounds(whole).runaway(); }

std::size_t alternatives_to(const rule& one, const service& owner) {
  std::ptrdiff_t most = 0;
  for (std::size_t index = 0; index < owner.states.size(); ++index) {
    if (const auto state = to_id<state_id>(index); one.fires_in(state)) {
      const auto answered = one.on_answer ? std::optional(std::pair(one.outside, *one.on_answer)) : std::nullopt;
      most = std::max(most, std::ranges::count_if(owner.rules, rule_filter{one.message, one.after, state, answered}));
    }
  }
  return static_cast<std::size_t>(most);
}

std::string flaw_in_outside_call(const rule& one, const service& owner) {
  const auto any_rule = [&owner](const auto& test) { return std::ranges::any_of(owner.rules, test); };
  const auto is_done_rule = [&one](const rule& each) {
    return each.message == one.message && each.after == one.after && each.outside == one.outside &&
           each.on_answer == answer::done &&
           (each.when.empty() ||
            (!one.when.empty() && std::ranges::all_of(one.when, std::bind_front(&rule::fires_in, &each))));
  };
  if (one.outside == outside_step::none) {
    return one.on_answer ? R"(this rule has an `answer`, so it must also name the call, such as outside = "act")" : "";
  }
  if (!any_rule([](const rule& each) { return each.outside == outside_step::act; })) {
    return fmt::format(R"(this rule {} an outside action, but no rule of {} has outside = "act")",
                       one.outside == outside_step::undo ? "undoes" : "asks about", owner.name);
  }
  if (!one.on_answer) {
    const bool needs_answer =
        one.outside == outside_step::ask || (one.outside == outside_step::act && owner.can_be_refused());
    return needs_answer ? "this call can get several answers, so the rule needs an `answer`: done, refused or unknown"
                        : "";
  }
  if (one.outside == outside_step::undo && one.on_answer == answer::refused) {
    return "the outside API never refuses to undo an action";
  }
  return any_rule(is_done_rule)
             ? ""
             : R"(this rule needs another beside it, with the same trigger, `when` and `outside`, and with answer = "done")";
}

std::vector<std::string_view> untaken_messages(const system& whole) {
  std::vector<std::string_view> untaken;
  for (std::size_t index = 0; index < whole.messages.size(); ++index) {
    const auto takes = [index](const service& each) {
      return std::ranges::count(each.rules, index, &rule::message) > 0;
    };
    if (std::ranges::none_of(whole.services, takes)) {
      untaken.emplace_back(whole.messages[index].name);
    }
  }
  return untaken;
}

}  // namespace outboxlab::model::sagas
