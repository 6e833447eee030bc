#include "live/reproduce/reproduce.hpp"

#include <fmt/format.h>

#include "live/reproduce/backend.hpp"

namespace outboxlab::live {

scenarios::replayed reproduce(const scenarios::scenario& subject, const scenarios::replayed& simulated,
                              const addresses& where, const progress& report) {
  const real_backend real(design_from<design>(subject.values), where, report);
  sim::outcome ran = real.run(simulated.planned, sim::run_detail::evidence);

  scenarios::report summary = scenarios::report_of_run(subject, simulated.planned, ran);
  summary.events = ran.events.size();
  if (subject.recorded && subject.recorded->history_hash != simulated.summary.history_hash) {
    summary.warnings.push_back(
        fmt::format("even in the model this is not the recorded run; unless you are trying a remedy, `check` again "
                    "with these settings for a counterexample to {}",
                    subject.recorded->claim));
  }
  for (std::size_t index = 0; index < summary.claims.size(); ++index) {
    summary.claims[index].simulated = simulated.ran.claims[index].outcome;
  }
  return {simulated.planned, std::move(ran), std::move(summary)};
}

}  // namespace outboxlab::live
