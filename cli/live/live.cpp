#include <iostream>

#include "cli/live/with_servers.hpp"
#include "live/reproduce/limits.hpp"
#include "live/reproduce/reproduce.hpp"
#include "reports/json.hpp"
#include "reports/stories.hpp"
#include "reports/text.hpp"

namespace outboxlab::cli {

exit_code run_live(const live_arguments& given) {
  const scenarios::scenario subject = load(scenarios::find_source(given.scenarios.front(), given.overrides));
  const scenarios::replayed simulated = scenarios::replay(subject);
  live::require_runnable(subject, simulated);
  const model::broker_kind kind = model::design_from<model::outbox::design>(subject.values).broker.kind;
  const scenarios::replayed real =
      with_servers(given, kind, [&](const servers::addresses& where, const servers::progress& report) {
        return live::reproduce(subject, simulated, where, report);
      });

  if (given.json) {
    reports::print_line(reports::json_of(subject.from.name, real.summary, subject.names));
  } else {
    std::cout << reports::heading(subject.from.name, subject.title) << reports::verdict_table(real.summary)
              << fmt::format("\nOn PostgreSQL and {}:\n", live::product_for(kind)) << reports::stories_of(subject, real)
              << reports::closing_text(real.summary);
  }
  return exit_code_of(real.summary.overall());
}

}  // namespace outboxlab::cli
