#include <fmt/format.h>

#include <cmath>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/progress.hpp"
#include "cli/remedies.hpp"
#include "cli/review.hpp"
#include "files/input/durations.hpp"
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
    line["set"][each.path] = reports::json_of(each.to);
    line["in_practice"][each.path] = each.in_practice;
  }
  line["throughput_per_s"] =
      ranked.capacity ? reports::json(std::round(ranked.capacity->bottleneck().messages_per_s)) : reports::json();
  line["gives_up"] = cure.gives_up;
  line["still_broken"] = cure.still_broken;
  line["conditions"] = cure.fixed.model->all_conditions();
  return line;
}

/// The check for the review. After an interrupt it is brief, so that the document is still written at once.
scenarios::report watched_check(const scenarios::scenario& subject, const search_arguments& given, bool is_brief) {
  constexpr std::uint64_t brief_runs = 2000;
  progress_line progress;
  const auto go_on = [&](const sim::search_progress& /*so_far*/) {
    return progress.update("checking, for the review") || is_brief;
  };
  return scenarios::check(subject, {.runs = is_brief ? brief_runs : given.runs,
                                    .seed = given.seed,
                                    .beyond = !is_brief,
                                    .search = {.jobs = given.jobs, .go_on = go_on}});
}

}  // namespace

exit_code advise(const advise_arguments& given) {
  prepare_outputs({{html_output, given.html}, {markdown_output, given.markdown}}, given.scenarios, given.json);
  const auto deadline = std::chrono::steady_clock::now() +
                        (given.time ? files::parse_duration(*given.time, "--time") : std::chrono::years(1));
  const scenarios::scenario subject = load(scenarios::find_source(given.scenarios.front(), given.overrides));
  const scenarios::advice found = watched_advice(subject, given, given.keep, deadline);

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
  if (given.json && !found.complete) {
    reports::json line = reports::json_line();
    line.update({{"complete", false}, {"broken", found.broken}, {"designs_tried", found.designs_tried}});
    reports::print_line(line);
  }
  if (wants_review(given)) {
    reports::reviewed design = reports::review_of(subject, watched_check(subject, given, !found.complete));
    add_sizing(subject, design);
    add_advice(found, subject, design);
    write_review(given, {design});
  }
  if (!found.complete || (found.broken.empty() && !found.inconclusive_reasons.empty())) {
    return inconclusive;
  }
  return found.fixes_all() ? as_expected : differs;
}

}  // namespace outboxlab::cli
