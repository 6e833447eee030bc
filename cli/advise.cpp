#include <fmt/format.h>

#include <cmath>
#include <iostream>

#include "bench/report/sizing_table.hpp"
#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "scenarios/analysis/advice.hpp"
#include "scenarios/report/json.hpp"
#include "scenarios/report/text.hpp"

namespace outboxlab::cli {
namespace {

using scenarios::counted;

constexpr std::size_t keys_of_a_real_load = 1000;

scenarios::advice watched_advice(const scenarios::scenario& subject, const advise_arguments& given) {
  progress_line progress;
  const auto go_on = [&](const sim::search_progress& so_far) {
    return progress.update(fmt::format("{}: {} tried", subject.from.name, counted(so_far.runs, "design")));
  };
  return advise(
      subject,
      {.keep = given.keep, .runs = given.runs, .seed = given.seed, .search = {.jobs = given.jobs, .go_on = go_on}});
}

/// A remedy, with the rates that its stages can sustain where the family has a load model.
struct ranked_remedy {
  const scenarios::remedy* cure;
  std::optional<bench::capacities> capacity;

  [[nodiscard]] std::pair<double, double> speed() const {
    // Where another stage sets the pace for several remedies, the relays' own capacity breaks the tie.
    return capacity
               ? std::pair(std::round(capacity->bottleneck().messages_per_s), capacity->rate_of("relay").value_or(0))
               : std::pair(0.0, 0.0);
  }
};

std::vector<ranked_remedy> best_first(const std::vector<scenarios::remedy>& remedies) {
  std::vector<ranked_remedy> ranked;
  for (const scenarios::remedy& each : remedies) {
    auto design = bench::outbox_of(each.mended);
    // The few keys that help a search would limit every design that keeps a key's order to the same rate.
    if (design && !each.mended.explicit_settings.contains("workload.keys")) {
      design->services.front().config.workload.keys = keys_of_a_real_load;
    }
    ranked.push_back({&each, design ? std::optional(bench::measure_capacities(*design)) : std::nullopt});
  }
  std::ranges::stable_sort(ranked, std::greater(), &ranked_remedy::speed);
  std::ranges::stable_sort(ranked, {}, [](const ranked_remedy& each) { return each.cure->rank(); });
  return ranked;
}

std::string summary_of(const scenarios::advice& found, const scenarios::scenario& subject) {
  if (found.broken.empty()) {
    return found.complete
               ? fmt::format("Nothing to mend: the search finds no run that breaks {}.", fmt::join(found.wanted, ", "))
               : "Interrupted before anything was found.";
  }
  const std::string broken = fmt::format("Does not hold: {}.", fmt::join(found.broken, ", "));
  const std::string tried =
      fmt::format("{} tried{}", counted(found.designs_tried, "design"), found.complete ? "" : ", then interrupted");
  if (found.remedies.empty() && !found.complete) {
    return fmt::format("{} No remedy was found in the time ({}).", broken, tried);
  }
  if (found.remedies.empty()) {
    return fmt::format(
        "{} Nothing helps: no set of up to {} design changes mends it ({}). Advice leaves alone the workload, "
        "the faults, the expectations, the rules of a system and whatever --keep names; `outboxlab check {}` tells the "
        "story.",
        broken, scenarios::most_changes, tried, scenarios::shell_word(subject.from.name));
  }
  return fmt::format(
      "{}{} Under each remedy below, a fresh search finds no run that breaks {}, except where it says so ({}).", broken,
      found.mends_all() || !found.complete
          ? ""
          : fmt::format(" No set of up to {} changes mends all of it.", scenarios::most_changes),
      fmt::join(found.wanted, ", "), tried);
}

std::string text_of(const ranked_remedy& ranked, std::size_t number) {
  const scenarios::remedy& cure = *ranked.cure;
  std::string text = fmt::format("\n{}.", number);
  for (const scenarios::change& each : cure.changes) {
    text += " --set " + scenarios::shell_word(each.as_override());
  }
  text += "\n";
  for (const scenarios::change& each : cure.changes) {
    text += scenarios::wrapped("   In practice: ", each.remedy.in_practice);
  }
  for (const std::string& each : cure.gives_up) {
    text += scenarios::wrapped("   Gives up: ", each);
  }
  if (!cure.still_broken.empty()) {
    text += scenarios::wrapped(
        "   Stays broken: ",
        fmt::format("{}{}", fmt::join(cure.still_broken, ", "),
                    cure.only_for_set_aside ? ", but only for a message that is dead-lettered or parked" : ""));
  }
  if (ranked.capacity) {
    const bench::stage_capacity limit = ranked.capacity->bottleneck();
    const auto relays = ranked.capacity->rate_of("relay");
    text +=
        fmt::format("   Modelled throughput: {} {} a second, limited by the {}{}\n",
                    bench::rate_text(limit.messages_per_s), cure.mended.system ? "requests" : "messages", limit.stage,
                    relays && limit.stage != "relay" ? "; the relays could do " + bench::rate_text(*relays) : "");
  }
  for (const std::string& each : cure.mended.model->all_conditions()) {
    text += scenarios::wrapped("   Only while: ", each);
  }
  return text;
}

scenarios::json json_for(const ranked_remedy& ranked) {
  const scenarios::remedy& cure = *ranked.cure;
  scenarios::json line = scenarios::json_line();
  for (const scenarios::change& each : cure.changes) {
    line["set"][each.setting->path] = scenarios::json_of(each.remedy.to);
    line["in_practice"][each.setting->path] = each.remedy.in_practice;
  }
  line["throughput_per_s"] =
      ranked.capacity ? scenarios::json(std::round(ranked.capacity->bottleneck().messages_per_s)) : scenarios::json();
  line["gives_up"] = cure.gives_up;
  line["still_broken"] = cure.still_broken;
  line["conditions"] = cure.mended.model->all_conditions();
  return line;
}

}  // namespace

exit_code advise(const advise_arguments& given) {
  const scenarios::scenario subject = load(scenarios::find_source(given.scenarios.front(), given.overrides));
  const scenarios::advice found = watched_advice(subject, given);

  (given.json ? std::cerr : std::cout) << scenarios::heading(subject.from.name, subject.title)
                                       << scenarios::wrapped("", summary_of(found, subject));
  const std::vector<ranked_remedy> ranked = best_first(found.remedies);
  for (std::size_t index = 0; index < ranked.size(); ++index) {
    if (given.json) {
      scenarios::print_line(json_for(ranked[index]));
    } else {
      std::cout << text_of(ranked[index], index + 1);
    }
  }
  if (!found.complete) {
    return inconclusive;
  }
  return found.mends_all() ? as_expected : differs;
}

}  // namespace outboxlab::cli
