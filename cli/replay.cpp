#include <iostream>

#include "audit/trace.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "model/families/outbox/family.hpp"
#include "reports/json.hpp"
#include "reports/junit.hpp"
#include "reports/stories.hpp"
#include "reports/text.hpp"
#include "reports/timeline.hpp"

namespace outboxlab::cli {
namespace {

void write_files(const replay_arguments& given, const scenarios::scenario& subject, const scenarios::replayed& run) {
  reports::junit_report junit;
  junit.add(subject.from.name, run.summary, subject.names);
  write_output({junit_output, given.junit}, [&] { return junit.xml(); });
  write_output({trace_output, given.trace}, [&] {
    const std::string heading = model::outbox::is_outbox(*subject.family) ? "" : audit::foreign_trace_heading();
    return heading + audit::trace_of(run.ran.events, run.planned, subject);
  });
  if (given.mermaid.empty() && given.html.empty()) {
    return;
  }
  const reports::timeline drawn =
      reports::timeline_of(subject, run.planned, reports::claims_to_report(subject, run.summary));
  write_output({mermaid_output, given.mermaid}, [&] { return mermaid_of(drawn); });
  write_output({html_output, given.html},
               [&] { return page_of(drawn, subject.from.name, subject.title, subject.names, run.summary); });
}

}  // namespace

exit_code replay(const replay_arguments& given) {
  prepare_outputs({{junit_output, given.junit},
                   {trace_output, given.trace},
                   {mermaid_output, given.mermaid},
                   {html_output, given.html}},
                  given.scenarios, given.json);
  const scenarios::scenario subject = load(scenarios::find_source(given.scenarios.front(), given.overrides));
  const scenarios::replayed run = scenarios::replay(subject);
  write_files(given, subject, run);

  if (given.json) {
    reports::print_line(reports::json_of(subject.from.name, run.summary, subject.names));
  } else {
    std::cout << reports::heading(subject.from.name, subject.title) << reports::verdict_table(run.summary)
              << reports::stories_of(subject, run) << "\nHistory hash: " << run.summary.history_hash
              << reports::closing_text(run.summary);
  }
  return exit_code_of(run.summary.overall());
}

}  // namespace outboxlab::cli
