#include "cli/remedies.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "bench/report/sizing_table.hpp"
#include "cli/progress.hpp"
#include "files/output/counts.hpp"
#include "reports/text.hpp"

namespace outboxlab::cli {
namespace {

using files::counted;

/// The key that sorts remedies by speed: the bottleneck's capacity, and then the relays' capacity to break a tie.
std::pair<double, double> speed_of(const ranked_remedy& ranked) {
  const std::optional<bench::capacities>& capacity = ranked.capacity;
  return capacity ? std::pair(std::round(capacity->bottleneck().messages_per_s), capacity->rate_of("relay").value_or(0))
                  : std::pair(0.0, 0.0);
}

/// Whether the design gives a rate, and a stage cannot keep up with it.
bool is_too_slow(const bench::stage_capacity& stage, const scenarios::scenario& design) {
  return design.explicit_settings.contains("workload.rate") &&
         stage.messages_per_s < bench::outbox_of(design).value().shared().workload.committed_per_s();
}

std::string flags_of(const scenarios::remedy& cure) {
  std::string flags;
  for (const scenarios::change& each : cure.changes) {
    flags += (flags.empty() ? "--set " : " --set ") + reports::shell_word(each.as_override());
  }
  return flags;
}

}  // namespace

std::string design_arguments(const scenarios::scenario& subject) {
  std::string words = reports::shell_word(subject.from.name);
  for (const std::string& each : subject.from.overrides) {
    words += " --set " + reports::shell_word(each);
  }
  return words;
}

scenarios::advice watched_advice(const scenarios::scenario& subject, const search_arguments& given,
                                 const std::vector<std::string>& keep, std::chrono::steady_clock::time_point deadline) {
  progress_line progress;
  std::size_t remedies = 0;
  const auto go_on = [&](const sim::search_progress& so_far) {
    return progress.update(fmt::format("{}: {} tried, {} that help", subject.from.name, counted(so_far.runs, "design"),
                                       remedies)) &&
           std::chrono::steady_clock::now() < deadline;
  };
  const auto on_remedy = [&](const scenarios::remedy& found) {
    ++remedies;
    progress.say(fmt::format("found{}: {}\n", found.still_broken.empty() ? "" : ", as a part of a fix",
                             sim::printable(flags_of(found))));
  };
  return advise(subject, {.keep = keep,
                          .runs = given.runs,
                          .seed = given.seed,
                          .search = {.jobs = given.jobs, .go_on = go_on},
                          .on_remedy = on_remedy});
}

std::vector<ranked_remedy> best_first(const std::vector<scenarios::remedy>& remedies) {
  std::vector<ranked_remedy> ranked;
  for (const scenarios::remedy& each : remedies) {
    auto design = bench::outbox_of(each.fixed);
    // Use many message keys. A search uses only a few, which gives the same rate to all designs that keep key order.
    if (design && !each.fixed.explicit_settings.contains("workload.keys")) {
      design->services.front().config.workload.keys = bench::keys_of_a_real_load;
    }
    ranked.push_back({&each, design ? std::optional(bench::measure_capacities(*design)) : std::nullopt});
  }
  std::ranges::stable_sort(ranked, std::greater(), speed_of);
  std::ranges::stable_sort(ranked, {}, [](const ranked_remedy& each) { return each.cure->rank(); });
  return ranked;
}

std::string summary_of(const scenarios::advice& found, const scenarios::scenario& subject) {
  if (found.broken.empty() && found.complete && !found.inconclusive_reasons.empty()) {
    return fmt::format("Inconclusive: {}.", fmt::join(found.inconclusive_reasons, "; "));
  }
  if (found.broken.empty()) {
    return found.complete
               ? fmt::format("Nothing to fix: the search finds no run that breaks {}.", fmt::join(found.wanted, ", "))
               : "Interrupted before anything was found.";
  }
  const std::string broken = fmt::format("Does not hold: {}.", fmt::join(found.broken, ", "));
  const std::string tried =
      fmt::format("{} tried{}", counted(found.designs_tried, "design"), found.complete ? "" : ", then stopped");
  if (found.remedies.empty() && !found.complete) {
    return fmt::format("{} No remedy was found in the time ({}).", broken, tried);
  }
  if (found.remedies.empty()) {
    return fmt::format(
        "{} Nothing helps: no set of up to {} design changes fixes it ({}). Advice leaves alone the workload, "
        "the faults, the expectations, the outcomes and whatever --keep names; `outboxlab check {}` prints the story.",
        broken, scenarios::most_changes, tried, design_arguments(subject));
  }
  return fmt::format(
      "{}{} Under each remedy below, a fresh search finds no run that breaks {}, except where it says so ({}).", broken,
      found.fixes_all() || !found.complete
          ? ""
          : fmt::format(" No set of up to {} changes fixes all of it.", scenarios::most_changes),
      fmt::join(found.wanted, ", "), tried);
}

reports::remedy_text in_words(const ranked_remedy& ranked) {
  const scenarios::remedy& cure = *ranked.cure;
  reports::remedy_text shown{flags_of(cure), {}};
  for (const scenarios::change& each : cure.changes) {
    shown.notes.emplace_back("In practice", each.in_practice);
  }
  for (const std::string& each : cure.gives_up) {
    shown.notes.emplace_back("Gives up", each);
  }
  if (!cure.still_broken.empty()) {
    shown.notes.emplace_back(
        "Stays broken",
        fmt::format("{}{}", fmt::join(cure.still_broken, ", "),
                    cure.only_for_set_aside ? ", but only for a message that is dead-lettered or parked" : ""));
  }
  if (ranked.capacity) {
    const bench::stage_capacity limit = ranked.capacity->bottleneck();
    const auto relays = ranked.capacity->rate_of("relay");
    shown.notes.emplace_back(
        "Modelled throughput",
        fmt::format("{} {} a second, limited by the {}{}", bench::rate_text(limit.messages_per_s),
                    cure.fixed.system->has_rules() ? "requests" : "messages", limit.stage,
                    relays && limit.role() != "relay" ? "; the relays could do " + bench::rate_text(*relays) : ""));
    if (is_too_slow(limit, cure.fixed)) {
      shown.notes.emplace_back("Too slow", "workload.rate is " + model::text_of(cure.fixed.values.at("workload.rate")));
    }
  }
  for (const std::string& each : cure.fixed.model->all_conditions()) {
    shown.notes.emplace_back("Only while", each);
  }
  return shown;
}

}  // namespace outboxlab::cli
