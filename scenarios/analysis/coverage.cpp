#include "scenarios/analysis/coverage.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "files/input/spelling.hpp"
#include "files/output/counts.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::scenarios {
namespace {

std::string kinds_text(const scenario& subject) {
  const auto& kinds = subject.experiment.bounds.kinds;
  return kinds.empty() ? "none" : fmt::format("{}", fmt::join(names_of(kinds, &sim::fault_kind::name), ", "));
}

std::string workload_text(const scenario& subject, const std::vector<sim::request>& requests) {
  std::vector<std::string> parts;
  for (const sim::request& each : requests) {
    const std::vector<std::size_t> ways = each.choices.ways();
    parts.push_back(fmt::format("{}{}@{}{}",
                                each.kind != 0 ? fmt::format("{}:", subject.family->request_kinds[each.kind]) : "",
                                subject.names.label(each.key), sim::exact_text(each.at),
                                ways.empty() ? "" : fmt::format(" choosing {}", fmt::join(ways, ","))));
  }
  return fmt::format("[{}]", fmt::join(parts, " "));
}

std::vector<std::string> exhaustive_coverage(const scenario& subject, std::size_t faults,
                                             const sim::search_result& searched) {
  std::vector<std::string> workloads;
  for (const auto& requests : covered_workloads(subject.experiment, requests_for(faults))) {
    workloads.push_back(workload_text(subject, requests));
  }
  std::vector<std::string> lengths;
  std::ranges::transform(coarse_ladder(subject.experiment), std::back_inserter(lengths), sim::exact_text);
  return {
      fmt::format("{} with at most {}: {}.", searched.complete ? "Ran every plan" : "Ran some of the plans",
                  counted(faults, "fault"), counted(searched.found.runs, "run")),
      fmt::format("Workloads, as key@time: {}.", fmt::join(workloads, " ")),
      fmt::format("Faults: {}; lasting {}.", kinds_text(subject), fmt::join(lengths, ", ")),
      fmt::format("Places: every point passed with a message in hand, up to its pass number {}. A client gets faults "
                  "at its steps and as a reply comes; a server as a request comes and, by a crash, before it replies.",
                  sim::deepest_occurrence)};
}

/// A sentence that says whether more runs would find new behaviour.
std::string novelty_text(const sim::tally& found, std::uint64_t guided_chunks) {
  const std::uint64_t all = found.seen.first_seen_from(0);
  const std::uint64_t late = found.seen.first_seen_from(std::min(found.chunks, guided_chunks) * 9 / 10);
  return fmt::format("They showed {}; the last tenth of the search found {}.", counted(all, "distinct behaviour"),
                     late == 0
                         ? "none that was new, so more runs are unlikely to help"
                         : fmt::format("{} of them, so more runs (--time 1m) would find more", with_commas(late)));
}

std::vector<std::string> guided_coverage(const scenario& subject, std::uint64_t seed, const search_summary& searched) {
  const sim::fault_bounds& bounds = subject.experiment.bounds;
  const sim::plan& script = subject.experiment.script;
  const std::string_view noun = subject.system->unit_of_work();
  const std::string workload =
      script.requests.empty()
          ? "up to " +
                counted(static_cast<std::uint64_t>(std::get<std::int64_t>(subject.values.at("workload.messages"))),
                        noun)
          : "the file's own " + counted(script.messages(), noun);
  const std::string faults = bounds.most == 0 || bounds.kinds.empty()
                                 ? "no faults"
                                 : fmt::format("up to {} of up to {} each ({})", counted(bounds.most, "fault"),
                                               sim::exact_text(bounds.longest), kinds_text(subject));
  const auto [singles, singles_run] = searched.single_faults;
  const std::string systematic =
      singles == 0
          ? ""
          : fmt::format(" They include {} {} of the {}.",
                        singles_run == singles ? "all" : with_commas(singles_run) + " of the",
                        counted(singles, "single fault"), script.requests.empty() ? "smallest workloads" : "workload");
  return {fmt::format("Tried {} from seed {}, with {}, races and {}{}.{} {} That is a search, not a proof.",
                      counted(searched.found.runs, "random run"), seed, workload, faults,
                      script.faults.empty() ? "" : ", beside the scripted ones", systematic,
                      novelty_text(searched.found, searched.guided_chunks))};
}

}  // namespace

std::vector<std::string> coverage_of(const scenario& subject, const check_options& options,
                                     const search_summary& searched) {
  return options.exhaustive ? exhaustive_coverage(subject, *options.exhaustive, searched)
                            : guided_coverage(subject, options.seed, searched);
}

std::string brief_coverage(const scenario& subject, const check_options& options, const search_summary& searched,
                           std::uint64_t runs_beyond) {
  const sim::fault_bounds& bounds = subject.experiment.bounds;
  const std::string runs = counted(searched.found.runs, "run");
  const std::string further =
      runs_beyond > 0 ? fmt::format(", and {} beyond those bounds", with_commas(runs_beyond)) : "";
  if (options.exhaustive) {
    return fmt::format("Ran {} on small workloads with at most {} ({}){}.",
                       searched.complete ? "every plan" : "some of the plans", counted(*options.exhaustive, "fault"),
                       runs, further);
  }
  const std::string faults =
      bounds.most == 0 || bounds.kinds.empty()
          ? "no faults"
          : fmt::format("up to {} of up to {}", counted(bounds.most, "fault"), sim::exact_text(bounds.longest));
  return fmt::format("Tried {} with {}{}. That is a search, not a proof.", runs, faults, further);
}

}  // namespace outboxlab::scenarios
