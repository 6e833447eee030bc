#include "bench/programs/random_designs.hpp"

#include "files/input/input_error.hpp"

namespace outboxlab::bench {
namespace {

/// Draws a value for a setting: any of its choices, the opposite boolean, or a number or duration near its default.
std::string draw_value(const model::setting& declared, sim::random& rng) {
  using namespace std::chrono_literals;
  if (const auto* flag = std::get_if<bool>(&declared.initial)) {
    return model::text_of(!*flag);
  }
  if (const auto* count = std::get_if<std::int64_t>(&declared.initial)) {
    return model::text_of(rng.pick(std::array<std::int64_t, 4>{1, *count + 1, *count + 3, 10 * *count + 10}));
  }
  if (const auto* length = std::get_if<sim::duration>(&declared.initial)) {
    const bool scales = *length > 0s && *length < 1h;
    return model::text_of(
        rng.pick(scales ? std::array{*length / 8, *length * 3} : std::array<sim::duration, 2>{1s, 20s}));
  }
  return declared.choices.empty() ? model::text_of(declared.initial) : std::string(rng.pick(declared.choices));
}

}  // namespace

scenarios::scenario draw_design(sim::random& rng) {
  const scenarios::scenario textbook = load(scenarios::find_source("textbook"));
  scenarios::scenario drawn = textbook;
  for (const std::size_t changes = 2 + rng.below(3); drawn.from.overrides.size() < changes;) {
    const model::setting& declared = rng.pick(textbook.family->settings);
    const std::string_view table = declared.table();
    if (table == "workload" || table == "faults" || table == "costs" ||
        drawn.explicit_settings.contains(declared.path)) {
      continue;
    }
    scenarios::source changed = drawn.from;
    changed.overrides.push_back(declared.path + "=" + draw_value(declared, rng));
    try {
      scenarios::scenario next = load(std::move(changed));
      if (next.warnings.empty() && next.values.at(declared.path) != declared.initial) {
        drawn = std::move(next);
      }
    } catch (const files::input_error&) {
      continue;
    }
  }
  return drawn;
}

}  // namespace outboxlab::bench
