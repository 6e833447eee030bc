#include <iostream>

#include "cli/live/with_servers.hpp"
#include "live/reproduce/limits.hpp"
#include "live/reproduce/reproduce.hpp"
#include "reports/json.hpp"
#include "reports/text.hpp"

namespace outboxlab::cli {

exit_code run_live(const live_arguments& given) {
  const scenarios::scenario subject = load(scenarios::find_source(given.scenarios.front(), given.overrides));
  const scenarios::replayed simulated = scenarios::replay(subject);
  live::require_runnable(subject, simulated);
  const model::broker_kind kind = model::design_from<model::outbox::design>(subject.values).broker.kind;
  const scenarios::replayed real =
      with_servers(given, kind, [&](const live::addresses& where, const live::progress& report) {
        return live::reproduce(subject, simulated, where, report);
      });

  if (given.json) {
    scenarios::print_line(scenarios::json_of(subject.from.name, real.summary, subject.names));
  } else {
    std::cout << scenarios::heading(subject.from.name, subject.title) << verdict_table(real.summary)
              << fmt::format("\nOn PostgreSQL and {}:\n", live::product_for(kind)) << stories_of(subject, real)
              << closing_text(real.summary);
  }
  return exit_code_of(real.summary.overall());
}

}  // namespace outboxlab::cli
