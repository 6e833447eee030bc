#include "bench/programs/random_designs.hpp"

#include "files/input/input_error.hpp"
#include "scenarios/analysis/changes.hpp"

namespace outboxlab::bench {
namespace {

namespace sagas = model::sagas;

/// Draws a value for a setting: any of its choices, the opposite boolean, or a number or duration near its default.
model::value draw_value(const model::setting& declared, sim::random& rng) {
  using namespace std::chrono_literals;
  if (const auto* flag = std::get_if<bool>(&declared.initial)) {
    return !*flag;
  }
  if (const auto* count = std::get_if<std::int64_t>(&declared.initial)) {
    return rng.pick(std::array<std::int64_t, 4>{1, *count + 1, *count + 3, 10 * *count + 10});
  }
  if (const auto* length = std::get_if<sim::duration>(&declared.initial)) {
    const bool scales = *length > 0s && *length < 1h;
    return rng.pick(scales ? std::array{*length / 8, *length * 3} : std::array<sim::duration, 2>{1s, 20s});
  }
  return declared.choices.empty() ? declared.initial : model::value(std::string(rng.pick(declared.choices)));
}

/// Draws a `--set` argument for a setting of the design. Returns nothing for a setting of the load, the faults or the
/// costs, for one that is set already, and for a default value.
std::optional<std::string> draw_setting(const scenarios::scenario& design, sim::random& rng) {
  const model::setting& declared = rng.pick(design.family->settings);
  const std::string_view table = declared.table().substr(declared.table().rfind('.') + 1);
  if (table == "workload" || table == "faults" || table == "costs" ||
      design.explicit_settings.contains(declared.path)) {
    return std::nullopt;
  }
  const scenarios::change drawn{.path = declared.path, .to = draw_value(declared, rng), .setting = &declared};
  return drawn.to != declared.initial ? std::optional(drawn.as_override()) : std::nullopt;
}

/// Draws a `--set` argument that changes one rule of a service, as a slip in a design might.
std::optional<std::string> draw_rules(const sagas::system& whole, sim::random& rng) {
  const sagas::service& owner = rng.pick(whole.services);
  std::vector<sagas::rule> rules = owner.rules;
  std::erase_if(rules, [](const sagas::rule& each) { return each.is_start(); });
  if (rules.empty()) {
    return std::nullopt;
  }
  const auto chosen = rules.begin() + static_cast<std::ptrdiff_t>(rng.below(rules.size()));
  sagas::rule changed = *chosen;
  const auto state = sim::to_id<sagas::state_id>(rng.below(owner.states.size()));
  enum class slip : std::uint8_t {
    missing,
    any_state,
    further_state,
    other_result,
    other_timeout,
    unknown_answer,
    count
  };
  switch (static_cast<slip>(rng.below(static_cast<std::size_t>(slip::count)))) {
    case slip::any_state:
      chosen->when.clear();
      break;
    case slip::further_state:
      chosen->when.push_back(state);
      break;
    case slip::other_result:
      chosen->set = state;
      break;
    case slip::other_timeout:
      chosen->after = rng.chance(0.5) ? chosen->after / 8 : chosen->after * 20;
      break;
    case slip::unknown_answer:
      chosen->on_answer = chosen->on_answer.value_or(sagas::answer::done);
      changed.on_answer = sagas::answer::unknown;
      changed.set = rng.chance(0.5) ? changed.set : state;
      rules.push_back(changed);
      break;
    default:
      rules.erase(chosen);
  }
  const std::string drawn = scenarios::with_rules(whole, owner, rules, "").as_override();
  return drawn != scenarios::with_rules(whole, owner, owner.rules, "").as_override() ? std::optional(drawn)
                                                                                     : std::nullopt;
}

/// Makes changes to a design until it has `count` of them. Each must be valid, and cause no warning.
scenarios::scenario with_changes(scenarios::scenario design, std::size_t count,
                                 const std::function<std::optional<std::string>(const scenarios::scenario&)>& draw) {
  while (design.from.overrides.size() < count) {
    const std::optional<std::string> change = draw(design);
    if (!change) {
      continue;
    }
    scenarios::source changed = design.from;
    changed.overrides.push_back(*change);
    try {
      scenarios::scenario next = load(std::move(changed));
      if (next.warnings.empty()) {
        design = std::move(next);
      }
    } catch (const files::input_error&) {
      continue;
    }
  }
  return design;
}

}  // namespace

scenarios::scenario draw_design(sim::random& rng) {
  return with_changes(load(scenarios::find_source("textbook")), 2 + rng.below(3),
                      [&rng](const scenarios::scenario& so_far) { return draw_setting(so_far, rng); });
}

scenarios::scenario draw_system(sim::random& rng) {
  constexpr std::array sound{"saga-overtaken-fixed",       "saga-late-reply-fixed",
                             "saga-early-reply-fixed",     "saga-compensated-twice-fixed",
                             "saga-timeout-refused-fixed", "saga-refund-overtakes-fixed",
                             "chain-dual-write-fixed",     "shop"};
  scenarios::scenario lesson = load(scenarios::find_source(rng.pick(sound)));
  const bool changes_rules = rng.chance(0.5);
  return with_changes(std::move(lesson), 2 + rng.below(2), [&](const scenarios::scenario& so_far) {
    return changes_rules && so_far.from.overrides.empty() ? draw_rules(*so_far.system, rng) : draw_setting(so_far, rng);
  });
}

}  // namespace outboxlab::bench
