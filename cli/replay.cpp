#include <iostream>

#include "cli/json.hpp"
#include "cli/junit.hpp"
#include "cli/text.hpp"
#include "sim/story.hpp"

namespace outboxlab::cli {
namespace {

/// The violations that matter; or, where there is none, all that happened.
std::string stories_of(const scenarios::scenario& of, const scenarios::replayed& run) {
  std::string text;
  for (std::size_t index = 0; index < run.summary.claims.size(); ++index) {
    const scenarios::claim_report& each = run.summary.claims[index];
    const bool recorded = of.recorded && of.recorded->claim == each.claim.name;
    if (!each.counterexamples.empty() && (each.expected || recorded)) {
      text += "\n" + counterexample_text(run.summary, index, 0, of.names);
    }
  }
  const bool is_lesson = !of.recorded && !of.experiment.script.requests.empty();
  if (text.empty() || is_lesson) {
    text = "\nThe whole run:\n\n" + story_of(run.ran.events, run.planned, of.names) + text;
  }
  return text;
}

}  // namespace

exit_code replay(const replay_arguments& given) {
  const scenarios::scenario of = load(scenarios::find_source(given.scenarios.front(), given.overrides));
  const scenarios::replayed run = scenarios::replay(of);

  junit_report junit;
  junit.add(of.from.name, run.summary, of.names);
  junit.write(given.junit);

  if (given.json) {
    print_line(json_of(of.from.name, run.summary, of.names));
  } else {
    std::cout << heading(of.from.name, of.title) << verdict_table(run.summary) << stories_of(of, run)
              << "\nHistory hash: " << run.summary.history_hash << closing_text(run.summary);
  }
  return exit_code_of(run.summary.overall());
}

}  // namespace outboxlab::cli
