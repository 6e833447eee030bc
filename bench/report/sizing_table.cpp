#include "bench/report/sizing_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "files/output/counts.hpp"

namespace outboxlab::bench {
namespace {

std::string bare(const model::value& given) {
  std::string text = model::text_of(given);
  std::erase(text, '"');
  return sim::printable(text);
}

/// Advice on how to raise a stage's capacity, in the terms that people use to size a deployment.
std::string_view way_to_grow(std::string_view stage, bool is_system) {
  if (stage.ends_with("service")) {
    return is_system ? "more pods, or a larger service.pool" : "more pods (workload.writers), or a larger service.pool";
  }
  if (stage.ends_with("relay")) {
    return "a larger relay.batch or relay.in_flight, or more relays";
  }
  if (stage.ends_with("consumer")) {
    return "more consumers and broker.partitions, or more keys at once (consumer.threads, with consumer.dispatch = "
           "\"by-key\")";
  }
  if (stage.ends_with("pool")) {
    return "more database.connections, or shorter transactions: a handler holds a connection until it commits";
  }
  return stage == "broker" ? "more broker.connections" : "more database.connections";
}

std::string claims_text(const combination& one) {
  if (one.violates_claims) {
    return fmt::format("BREAKS {}", fmt::join(one.broken_claims, ", "));
  }
  return one.broken_claims.empty() ? "hold" : "INCONCLUSIVE";
}

const char* standing_of(const combination& one) {
  if (one.unmet.empty()) {
    return one.cheapest ? "met, CHEAPEST" : "met";
  }
  return one.short_stages().empty() ? "missed" : "OVERLOADED";
}

std::vector<std::string> shortfalls_of(const combination& one) {
  std::vector<std::string> found;
  std::vector<std::string> short_stages = one.short_stages();
  for (const stage_capacity& each : one.limited_by_keys) {
    const bool is_short = std::erase(short_stages, each.stage) > 0;
    found.push_back(fmt::format(
        "the {} {}is limited by the keys (workload.keys = {}, workload.hot_key = {}); on many equally busy keys, it "
        "could take {} a second",
        each.stage, is_short ? "cannot take the load, as it " : "", bare(one.design.values.at("workload.keys")),
        bare(one.design.values.at("workload.hot_key")), rate_text(each.messages_per_s)));
  }
  for (const std::string& stage : short_stages) {
    found.push_back(fmt::format("the {} cannot take the load; it needs {}", stage,
                                way_to_grow(stage, one.design.system->has_rules())));
  }
  return found;
}

std::string requirement_outcome(const sizing& report, const std::vector<std::string>& requirements) {
  const auto& all = report.combinations;
  const std::string asked = fmt::format("{}", fmt::join(requirements, " and "));
  if (const auto best = std::ranges::find(all, true, &combination::cheapest); best != all.end()) {
    return fmt::format("Cheapest that meets {} and keeps its claims (fewest nodes, then least database work): {}.",
                       asked, label_of(*best));
  }
  const bool fast_but_wrong = std::ranges::any_of(all, [](const auto& each) { return each.unmet.empty(); });
  return fmt::format("No combination meets {}{}.", asked, fast_but_wrong ? " and keeps its claims" : "");
}

}  // namespace

std::string rate_text(double per_second) {
  return per_second < 99.95 ? fmt::format("{:.1f}", per_second)
                            : files::with_commas(static_cast<std::uint64_t>(std::llround(per_second)));
}

std::string label_of(const combination& one) {
  std::vector<std::string> parts;
  for (const auto& [path, value] : one.set) {
    parts.push_back(path + "=" + bare(value));
  }
  return parts.empty() ? sim::printable(one.design.from.name) : fmt::format("{}", fmt::join(parts, " "));
}

std::vector<std::vector<std::string>> sizing_cells(const sizing& report, bool has_requirements) {
  using files::with_commas;
  using sim::rounded_text;
  std::vector<std::vector<std::string>> rows(1);
  for (const combination& one : report.combinations) {
    std::vector<std::string> row;
    const auto cell = [&](const std::string& heading, std::string text) {
      if (rows.size() == 1) {
        rows.front().push_back(heading);
      }
      row.push_back(std::move(text));
    };
    for (const auto& [path, value] : one.set) {
      cell(path, bare(value));
    }
    const readings& read = one.load.read;
    const auto lease = one.shortest_safe_lease();
    cell(one.design.system->has_rules() ? "req/s" : "msg/s", rate_text(one.load.throughput_per_s));
    const auto latency = [&read](sim::duration length) { return read.applied > 0 ? rounded_text(length) : "-"; };
    cell("p50", latency(read.commit_to_effect.percentile(0.5)));
    cell("p99", latency(read.commit_to_effect.percentile(0.99)));
    cell("max", latency(read.commit_to_effect.max()));
    cell("arrival p99", latency(read.arrival_to_effect.percentile(0.99)));
    cell("unsent", with_commas(read.backlog_peak));
    cell("oldest", rounded_text(read.oldest_unsent));
    cell("drain", read.drain ? rounded_text(*read.drain) : "never");
    cell("copies", with_commas(read.duplicates));
    cell("idle polls", with_commas(read.wasted_polls));
    cell("lock waits", with_commas(one.load.lock_waits));
    cell("bottleneck", fmt::format("{} {:.2f}x", one.capacity.bottleneck().stage, one.headroom()));
    cell("safe lease", lease ? rounded_text(*lease) : "-");
    cell("claims", claims_text(one));
    if (has_requirements) {
      cell("required", standing_of(one));
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

std::vector<std::string> sizing_notes(const sizing& report, const std::vector<std::string>& requirements,
                                      std::optional<std::uint64_t> runs) {
  std::vector<std::string> notes;
  if (!requirements.empty()) {
    notes.push_back(requirement_outcome(report, requirements));
  }
  if (!report.combinations.empty()) {
    notes.push_back("All figures are modelled, not measured on a real system. " +
                    costs_provenance(report.combinations.front().design));
  }
  const bool is_system = !report.combinations.empty() && report.combinations.front().design.system->has_rules();
  notes.push_back(fmt::format(
      "{} "
      "arrival p99: the same from the request's arrival, with its wait for the service. unsent, oldest: the outbox at "
      "its worst. drain: until the relays catch up, from the end of the last scripted "
      "outage or else of the load. copies: second copies in the broker. bottleneck: the slowest stage, and how many "
      "times the rate it could take. safe lease: the shortest lease that outlasts every batch when nothing fails; set "
      "a much longer one.{}{}",
      is_system ? "req/s: requests that had their last effect while load was offered. p50, p99, max: from end to end, "
                  "from a request's first commit to its last effect."
                : "msg/s: distinct messages that the broker stored while load was offered. p50, p99, max: from commit "
                  "to effect.",
      std::ranges::none_of(report.combinations, &combination::cheapest)
          ? ""
          : " CHEAPEST: of those that meet the requirement, the one with the fewest nodes.",
      runs ? fmt::format(" claims: from {} of each.", files::counted(*runs, "random run")) : ""));

  std::map<std::string, std::vector<std::string>> warned;
  for (const combination& one : report.combinations) {
    const std::vector<std::string> shortfalls = shortfalls_of(one);
    for (const auto* warnings : {&one.design.warnings, &one.load.warnings, &shortfalls}) {
      std::ranges::for_each(*warnings, [&](const std::string& each) { warned[each].push_back(label_of(one)); });
    }
  }
  for (const auto& [warning, labels] : warned) {
    const bool of_all = labels.size() == report.combinations.size();
    notes.push_back("warning: " + warning + (of_all ? "" : fmt::format(" ({})", fmt::join(labels, "; "))));
  }
  if (!report.complete) {
    notes.emplace_back("warning: interrupted; combinations that had not finished are left out");
  }
  return notes;
}

}  // namespace outboxlab::bench
