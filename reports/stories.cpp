#include "reports/stories.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "files/output/counts.hpp"
#include "reports/text.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::reports {
namespace {

std::string size_of(const sim::counterexample& found, std::size_t claim, const sim::labels& names) {
  const sim::plan& planned = found.planned;
  const sim::plan& before = found.unshrunk;
  if (planned.requests.empty()) {
    return "";
  }
  // A finding about the final state is about no message, and its one request is a whole test.
  if (!found.ran.diagnoses.empty() && found.ran.claims[claim].proof.what.message == sim::message_id::none) {
    return " (" + counted(planned.fault_count(), "fault") + ")";
  }
  const bool shrunk = before.messages() != planned.messages() || before.fault_count() != planned.fault_count();
  return fmt::format(" ({}, {}{}{})", counted(planned.messages(), names.name_of_state ? "request" : "message"),
                     counted(planned.fault_count(), "fault"),
                     planned.races() > 0 ? ", " + counted(planned.races(), "race") : "",
                     shrunk ? fmt::format("; shrunk from {} and {}", before.messages(), before.fault_count()) : "");
}

std::string finding_foot(const report& found, std::size_t claim, std::size_t which, const sim::labels& names) {
  const claim_report& about = found.claims[claim];
  const sim::counterexample& shown = about.counterexamples[which];
  const sim::violation& proof = shown.ran.claims[claim].proof;
  std::string text;
  if (!shown.ran.evidence.empty() && !shown.ran.evidence[claim].empty()) {
    const std::string of_whom =
        proof.what.message != sim::message_id::none ? " for " + names.label(proof.what.message) : "";
    text += fmt::format("  evidence{}: {}\n", of_whom, fmt::join(shown.ran.evidence[claim], "; "));
  }
  if (shown.repeats && shown.repeats->tried > 0) {
    text += fmt::format("  it happened again in {} of {}\n", shown.repeats->reproduced,
                        counted(shown.repeats->tried, "more run"));
  }
  if (which < about.replay_files.size() && !shown.ran.logs.empty()) {
    text += fmt::format("  logs: {}\n",
                        shell_word(std::filesystem::path(about.replay_files[which]).replace_extension("logs")));
  }
  if (which < about.replay_files.size()) {
    text += fmt::format("  replay: {}{}\n", found.replay_command, shell_word(about.replay_files[which]));
  }
  return text;
}

}  // namespace

std::string finding_head(const report& found, std::size_t claim, std::size_t which, const sim::labels& names) {
  const claim_report& about = found.claims[claim];
  const sim::counterexample& shown = about.counterexamples[which];
  std::string text = fmt::format("{}: {}{}\n", about.claim.name, name_of(about.verdict), size_of(shown, claim, names));
  if (const sim::diagnosis* why = diagnosis_in(shown, claim)) {
    text += wrapped("  cause: ", why->text);
    text += why->file.empty()
                ? ""
                : sim::printable(fmt::format("  where: {}:{}, `{}`", why->file, why->line, sim::abridged(why->call))) +
                      "\n";
    text += why->fix.empty() ? "" : wrapped("  fix:   ", why->fix);
  } else if (about.counterexamples.size() > 1) {
    text += fmt::format("  cause {} of {}: {}\n", which + 1, about.counterexamples.size(), shown.cause);
  }
  return text;
}

std::vector<std::string> diagnosis_lines(const sim::counterexample& shown, std::size_t claim) {
  std::vector<std::string> lines;
  if (const sim::diagnosis* why = diagnosis_in(shown, claim)) {
    lines.push_back("Cause: " + why->text);
    lines.insert(lines.end(), why->file.empty() ? 0 : 1, fmt::format("Where: `{}:{}`", why->file, why->line));
    lines.insert(lines.end(), why->fix.empty() ? 0 : 1, "Fix: " + why->fix);
  }
  return lines;
}

std::string counterexample_text(const report& found, std::size_t claim, std::size_t which, const sim::labels& names) {
  const sim::counterexample& shown = found.claims[claim].counterexamples[which];
  return fmt::format("{}\n{}\n{}", finding_head(found, claim, which, names),
                     story_of(shown.ran.claims[claim].proof, shown.ran.events, shown.planned, names),
                     finding_foot(found, claim, which, names));
}

std::string deciding_stories(const report& found, const sim::labels& names) {
  std::string text;
  std::vector<std::pair<std::pair<sim::plan, std::vector<std::string>>, std::string_view>> told;
  for (std::size_t claim = 0; claim < found.claims.size(); ++claim) {
    for (std::size_t which = 0; found.claims[claim].matters() && which < found.claims[claim].counterexamples.size();
         ++which) {
      const sim::counterexample& shown = found.claims[claim].counterexamples[which];
      // The story of a real application is long, so tell it once.
      const auto same = std::ranges::find(told, std::pair(shown.planned, diagnosis_lines(shown, claim)),
                                          [](const auto& each) { return each.first; });
      const claim_report& about = found.claims[claim];
      if (same != told.end() && !shown.ran.diagnoses.empty()) {
        text += fmt::format("\n{}: {}, by the same faults and cause as {}\n  {}\n{}", about.claim.name,
                            name_of(about.verdict), same->second,
                            sentence_of(shown.ran.claims[claim].proof, shown.ran.events, shown.planned, names),
                            finding_foot(found, claim, which, names));
      } else {
        text += "\n" + counterexample_text(found, claim, which, names);
        told.push_back({{shown.planned, diagnosis_lines(shown, claim)}, about.claim.name});
      }
    }
  }
  return text;
}

std::vector<std::size_t> claims_to_report(const scenario& subject, const report& summary) {
  std::vector<std::size_t> claims;
  for (std::size_t index = 0; index < summary.claims.size(); ++index) {
    const claim_report& each = summary.claims[index];
    const bool recorded = subject.recorded && subject.recorded->claim == each.claim.name;
    if (!each.counterexamples.empty() && (subject.recorded ? each.expected || recorded : each.matters())) {
      claims.push_back(index);
    }
  }
  return claims;
}

std::string stories_of(const scenario& subject, const replayed& run) {
  std::string text;
  for (const std::size_t claim : claims_to_report(subject, run.summary)) {
    text += "\n" + counterexample_text(run.summary, claim, 0, subject.names);
  }
  const bool is_lesson = !subject.recorded && !subject.experiment.script.requests.empty();
  if (text.empty() || is_lesson) {
    text = "\nThe whole run:\n\n" + story_of(run.ran.events, run.planned, subject.names) + text;
  }
  return text;
}

}  // namespace outboxlab::reports
