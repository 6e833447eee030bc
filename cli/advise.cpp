#include <fmt/format.h>

#include <cmath>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/progress.hpp"
#include "cli/remedies.hpp"
#include "cli/review.hpp"
#include "reports/json.hpp"
#include "reports/text.hpp"

namespace outboxlab::cli {
namespace {

std::string text_of(const reports::remedy_text& shown, std::size_t number) {
  std::string text = fmt::format("\n{}. {}\n", number, shown.flags);
  for (const auto& [label, note] : shown.notes) {
    text += reports::wrapped("   " + label + ": ", note);
  }
  return text;
}

reports::json json_for(const ranked_remedy& ranked) {
  const scenarios::remedy& cure = *ranked.cure;
  reports::json line = reports::json_line();
  for (const scenarios::change& each : cure.changes) {
    line["set"][each.setting->path] = reports::json_of(each.remedy.to);
    line["in_practice"][each.setting->path] = each.remedy.in_practice;
  }
  line["throughput_per_s"] =
      ranked.capacity ? reports::json(std::round(ranked.capacity->bottleneck().messages_per_s)) : reports::json();
  line["gives_up"] = cure.gives_up;
  line["still_broken"] = cure.still_broken;
  line["conditions"] = cure.fixed.model->all_conditions();
  return line;
}

scenarios::report watched_check(const scenarios::scenario& subject, const search_arguments& given) {
  progress_line progress;
  const auto go_on = [&](const sim::search_progress& /*so_far*/) {
    return progress.update("checking, for the review");
  };
  return scenarios::check(
      subject,
      {.runs = given.runs, .seed = given.seed, .beyond = true, .search = {.jobs = given.jobs, .go_on = go_on}});
}

}  // namespace

exit_code advise(const advise_arguments& given) {
  prepare_outputs({{html_output, given.html}, {markdown_output, given.markdown}}, given.scenarios, given.json);
  const scenarios::scenario subject = load(scenarios::find_source(given.scenarios.front(), given.overrides));
  const scenarios::advice found = watched_advice(subject, given, given.keep);

  std::ostream& prose = given.json ? std::cerr : std::cout;
  prose << reports::heading(subject.from.name, subject.title);
  std::ranges::for_each(subject.premises, [&](const std::string& each) { prose << reports::wrapped("", each); });
  std::ranges::for_each(subject.warnings,
                        [&](const std::string& each) { prose << reports::wrapped("warning: ", each); });
  prose << reports::wrapped("", summary_of(found, subject));
  const std::vector<ranked_remedy> ranked = best_first(found.remedies);
  for (std::size_t index = 0; index < ranked.size(); ++index) {
    if (given.json) {
      reports::print_line(json_for(ranked[index]));
    } else {
      std::cout << text_of(in_words(ranked[index]), index + 1);
    }
  }
  if (wants_review(given) && found.complete) {
    reports::reviewed design = reports::review_of(subject, watched_check(subject, given));
    add_advice(found, subject, design);
    write_review(given, {design});
  }
  if (!found.complete || (found.broken.empty() && !found.inconclusive_reasons.empty())) {
    return inconclusive;
  }
  return found.fixes_all() ? as_expected : differs;
}

}  // namespace outboxlab::cli
