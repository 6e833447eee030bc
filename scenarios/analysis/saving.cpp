#include "scenarios/analysis/saving.hpp"

#include <fmt/format.h>

#include "scenarios/file/writer.hpp"

namespace outboxlab::scenarios {

void save_replays(report& found, const scenario& subject, findings_folder& saved) {
  for (claim_report& about : found.claims) {
    for (breaking_condition& beyond : about.breaks_if) {
      beyond.replay_file = saved.save(fmt::format("{}.{}", about.claim.name, beyond.cause), beyond.replay_text);
    }
  }
  save_counterexamples(found, saved, [&subject](const sim::counterexample& each, std::size_t claim) {
    return replay_text(subject, each, claim);
  });
}

void save_counterexamples(report& found, findings_folder& folder,
                          const std::function<std::string(const sim::counterexample&, std::size_t claim)>& text_of) {
  for (std::size_t index = 0; index < found.claims.size(); ++index) {
    claim_report& about = found.claims[index];
    for (const sim::counterexample& each : about.counterexamples) {
      const std::size_t number = about.replay_files.size() + 1;
      about.replay_files.push_back(
          folder.save(number > 1 ? fmt::format("{}.{}", about.claim.name, number) : std::string(about.claim.name),
                      text_of(each, index)));
    }
  }
}

}  // namespace outboxlab::scenarios
