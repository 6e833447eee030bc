#include "cli/review.hpp"

#include "cli/outputs.hpp"
#include "cli/remedies.hpp"

namespace outboxlab::cli {

void add_advice(const scenarios::advice& found, const scenarios::scenario& subject, reports::reviewed& design) {
  design.advice = summary_of(found, subject);
  std::ranges::transform(best_first(found.remedies), std::back_inserter(design.remedies), in_words);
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
