#include <iostream>

#include "cli/live/with_servers.hpp"
#include "live/reproduce/limits.hpp"
#include "live/reproduce/reproduce.hpp"
#include "scenarios/report/json.hpp"
#include "scenarios/report/text.hpp"

namespace outboxlab::cli {

exit_code run_live(const live_arguments& given) {
  const scenarios::scenario subject = load(scenarios::find_source(given.scenarios.front(), given.overrides));
  const scenarios::replayed simulated = scenarios::replay(subject);
  live::require_runnable(subject, simulated);
  const scenarios::replayed real = with_servers(given, [&](const live::addresses& where, const live::progress& report) {
    return live::reproduce(subject, simulated, where, report);
  });

  if (given.json) {
    scenarios::print_line(scenarios::json_of(subject.from.name, real.summary, subject.names));
  } else {
    std::cout << scenarios::heading(subject.from.name, subject.title) << verdict_table(real.summary)
              << "\nOn PostgreSQL and RabbitMQ:\n"
              << stories_of(subject, real) << closing_text(real.summary);
  }
  return exit_code_of(real.summary.overall());
}

}  // namespace outboxlab::cli
