#include "cli/review.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/report/sizing_table.hpp"
#include "cli/outputs.hpp"
#include "cli/progress.hpp"
#include "cli/remedies.hpp"

namespace outboxlab::cli {
namespace {

/// The costs and the parts of the load that the design's file leaves out, so that the review does not show them yet.
std::string defaults_of_sizing(const scenarios::scenario& subject) {
  const bool calls_outside = std::get<bool>(subject.values.at("external.enabled")) ||
                             std::ranges::any_of(subject.system->services, &model::sagas::service::calls_outside);
  std::vector<std::string> paths{"workload.duration", "workload.keys", "workload.rollback_rate"};
  for (const model::setting& each : subject.family->settings) {
    // A cost that the verdicts rest on, such as the timeout, is in the review's list of defaults already.
    const bool is_cost =
        each.table() == "costs" && std::holds_alternative<sim::duration>(each.initial) && !each.is_assumption;
    if (is_cost && (calls_outside || each.path != "costs.external")) {
      paths.push_back(each.path);
    }
  }
  std::vector<std::string> values;
  for (const std::string& path : paths) {
    if (!subject.explicit_settings.contains(path)) {
      values.push_back(path + " = " + model::text_of(subject.values.at(path)));
    }
  }
  return fmt::format("The figures rest on these defaults: {}.",
                     values.empty() ? "none" : fmt::to_string(fmt::join(values, ", ")));
}

}  // namespace

void add_advice(const scenarios::advice& found, const scenarios::scenario& subject, reports::reviewed& design) {
  design.advice = summary_of(found, subject);
  std::ranges::transform(best_first(found.remedies), std::back_inserter(design.remedies), in_words);
}

void add_sizing(const scenarios::scenario& subject, reports::reviewed& design) {
  if (!subject.explicit_settings.contains("workload.rate") || !bench::outbox_of(subject)) {
    return;
  }
  progress_line progress;
  const bench::sizing sized =
      bench::run_sizing(subject.from, {.runs = 1, .go_on = [&progress](std::size_t /*done*/, std::size_t /*all*/) {
                                         return progress.update("sizing, for the review");
                                       }});
  if (sized.combinations.empty()) {
    return;
  }
  // One figure to a line. The review has its own verdicts, from a longer search.
  const std::vector<std::vector<std::string>> cells = sizing_cells(sized, false);
  design.sizing = {{"Figure", fmt::format("At a rate of {}", model::text_of(subject.values.at("workload.rate")))}};
  for (std::size_t column = 0; column < cells.front().size(); ++column) {
    if (cells.front()[column] != "claims") {
      design.sizing.push_back({cells.front()[column], cells.back()[column]});
    }
  }
  design.sizing_notes = sizing_notes(sized, {}, std::nullopt);
  design.sizing_notes.insert(design.sizing_notes.begin(), defaults_of_sizing(subject));
  for (const std::string& stage : sized.combinations.front().short_stages()) {
    design.found.warnings.push_back(fmt::format(R"(the {} cannot take the design's own rate; see "Sizing")", stage));
  }
}

void write_review(const review_arguments& given, const std::vector<reports::reviewed>& designs) {
  if (!wants_review(given) || designs.empty()) {
    return;
  }
  const reports::document page = review_document(designs);
  write_output({html_output, given.html}, [&] { return html_of(page); });
  write_output({markdown_output, given.markdown}, [&] { return markdown_of(page); });
}

}  // namespace outboxlab::cli
