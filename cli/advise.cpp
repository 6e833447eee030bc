#include <fmt/format.h>

#include <iostream>

#include "cli/json.hpp"
#include "cli/progress.hpp"
#include "cli/text.hpp"
#include "scenarios/advice.hpp"

namespace outboxlab::cli {
namespace {

using scenarios::counted;

scenarios::advice watched_advice(const scenarios::scenario& of, const advise_arguments& given) {
  progress_line progress;
  const auto go_on = [&](const sim::search_progress& so_far) {
    return progress.update(fmt::format("{}: {} tried", of.from.name, counted(so_far.runs, "design")));
  };
  return advise(of, {.keep = given.keep,
                     .runs = given.runs.value_or(scenarios::default_runs),
                     .seed = given.seed,
                     .search = {.jobs = given.jobs, .go_on = go_on}});
}

std::string summary_of(const scenarios::advice& found, const scenarios::scenario& of) {
  if (found.broken.empty()) {
    return found.complete
               ? fmt::format("Nothing to mend: the search finds no run that breaks {}.", fmt::join(found.wanted, ", "))
               : "Interrupted before anything was found.";
  }
  const std::string broken = fmt::format("Does not hold: {}.", fmt::join(found.broken, ", "));
  const std::string tried =
      fmt::format("{} tried{}", counted(found.designs_tried, "design"), found.complete ? "" : ", then interrupted");
  if (found.remedies.empty()) {
    return fmt::format(
        "{} Nothing helps: no set of up to {} design changes mends it ({}). Advice leaves alone the workload, "
        "the faults, the expectations and whatever --keep names; `outboxlab check {}` tells the story.",
        broken, scenarios::most_changes, tried, shell_word(of.from.name));
  }
  return fmt::format("{} Under each remedy below, a fresh search finds no run that breaks {} ({}).", broken,
                     fmt::join(found.wanted, ", "), tried);
}

std::string text_of(const scenarios::remedy& cure, std::size_t number) {
  std::string text = fmt::format("\n{}.", number);
  for (const scenarios::change& each : cure.changes) {
    text += " --set " + shell_word(each.as_override());
  }
  text += "\n";
  for (const scenarios::change& each : cure.changes) {
    text += wrapped("   In practice: ", each.remedy.in_practice);
  }
  for (const std::string& each : cure.mended.design->conditions()) {
    text += wrapped("   Only while: ", each);
  }
  return text;
}

json json_for(const scenarios::remedy& cure) {
  json line = json_line();
  for (const scenarios::change& each : cure.changes) {
    line["set"][each.setting->path] = json_of(each.remedy.to);
    line["in_practice"][each.setting->path] = each.remedy.in_practice;
  }
  line["conditions"] = cure.mended.design->conditions();
  return line;
}

}  // namespace

exit_code advise(const advise_arguments& given) {
  const scenarios::scenario of = load(scenarios::find_source(given.scenarios.front(), given.overrides));
  const scenarios::advice found = watched_advice(of, given);

  (given.json ? std::cerr : std::cout) << heading(of.from.name, of.title) << wrapped("", summary_of(found, of));
  for (std::size_t index = 0; index < found.remedies.size(); ++index) {
    if (given.json) {
      print_line(json_for(found.remedies[index]));
    } else {
      std::cout << text_of(found.remedies[index], index + 1);
    }
  }
  if (!found.complete) {
    return inconclusive;
  }
  return found.broken.empty() || !found.remedies.empty() ? as_expected : differs;
}

}  // namespace outboxlab::cli
