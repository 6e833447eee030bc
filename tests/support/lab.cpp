#include "tests/support/lab.hpp"

#include <cstdlib>
#include <numeric>
#include <sstream>

#include "files/input/reading.hpp"

namespace outboxlab::tests {

scenarios::scenario lesson(const std::string& name, const std::string& overrides) {
  return load(scenarios::find_source(name, split(overrides)));
}

scenarios::scenario from_text(const std::string& text, const std::string& overrides) {
  return scenarios::load({"test.toml", text, split(overrides)});
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream in(text);
  for (std::string part; std::getline(in, part, separator);) {
    parts.push_back(part);
  }
  return parts;
}

std::size_t claim_index(const scenarios::scenario& subject, std::string_view claim) {
  const auto& claims = subject.family->claims;
  const auto found = std::ranges::find(claims, claim, &sim::claim::name);
  if (found == claims.end()) {
    throw std::invalid_argument("no claim " + std::string(claim));
  }
  return static_cast<std::size_t>(found - claims.begin());
}

const scenarios::claim_report& claim_in(const scenarios::report& found, std::string_view claim) {
  const auto position = std::ranges::find(found.claims, claim, [](const auto& each) { return each.claim.name; });
  return found.claims.at(static_cast<std::size_t>(position - found.claims.begin()));
}

bool default_search_breaks(const scenarios::scenario& subject, std::string_view claim, std::uint64_t seed) {
  const std::size_t index = claim_index(subject, claim);
  const auto holds = [index](const sim::outcome& ran) { return ran.claims[index].outcome != sim::verdict::violated; };
  return run_search(subject, {.seed = seed, .search = {.go_on_after = holds}}).found.claims[index].violated > 0;
}

scenarios::report check_with_effort(const scenarios::scenario& subject, std::uint64_t seed,
                                    const std::vector<std::string>& until_violated) {
  const auto at_full_effort = seed == 1 ? std::nullopt : std::optional(scenarios::default_runs);
  scenarios::check_options options{.runs = full_effort() ? at_full_effort : 800, .seed = seed};
  scenarios::search_summary searched = run_search(subject, options);
  const auto violated = [&](const std::string& claim) {
    // Require frequent failures, or one with few faults. A rare failure with many faults may shrink to a different
    // story than the one that the default check finds.
    const auto& seen = searched.found.claims[claim_index(subject, claim)];
    return seen.violated > 10 ||
           std::ranges::any_of(seen.witnesses, [](const auto& each) { return each.second.planned.fault_count() <= 2; });
  };
  while (options.runs && !std::ranges::all_of(until_violated, violated)) {
    options.runs = *options.runs < 3000 ? std::optional(4000) : std::nullopt;
    searched = run_search(subject, options);
  }
  return report_on(subject, options, searched);
}

void expect_verdicts(const scenarios::scenario& subject, const std::string& held, const std::string& violated) {
  SCOPED_TRACE(subject.from.name + " " + testing::PrintToString(subject.from.overrides));
  for (const std::uint64_t seed : seeds()) {
    const scenarios::report found = check_with_effort(subject, seed, split(violated));
    for (const auto& [claims, verdict] : {std::pair{held, "holds"}, {violated, "violated"}}) {
      for (const std::string& claim : split(claims)) {
        EXPECT_EQ(name_of(claim_in(found, claim).verdict), verdict) << claim << ", seed " << seed;
      }
    }
  }
}

std::size_t count_of(const sim::history& events, std::string_view name) {
  return static_cast<std::size_t>(
      std::ranges::count_if(events, [name](const sim::event& each) { return each.kind->fact().name == name; }));
}

std::filesystem::path source_path(const std::string& relative) {
  return std::filesystem::path(OUTBOXLAB_SOURCE_DIR) / relative;
}

std::string text_of_file(const std::filesystem::path& path) { return files::read_file(path, 16 * files::largest_file); }

std::string test_name(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return text;
}

}  // namespace outboxlab::tests
