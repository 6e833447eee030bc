#include "cli/review.hpp"

#include "cli/remedies.hpp"
#include "scenarios/file/files.hpp"

namespace outboxlab::cli {

void add_advice(const scenarios::advice& found, const scenarios::scenario& subject, scenarios::reviewed& design) {
  design.advice = summary_of(found, subject);
  std::ranges::transform(best_first(found.remedies), std::back_inserter(design.remedies), in_words);
}

void write_review(const review_arguments& given, const std::vector<scenarios::reviewed>& designs) {
  if (!wants_review(given) || designs.empty()) {
    return;
  }
  const scenarios::document page = review_document(designs);
  if (!given.html.empty()) {
    scenarios::write_file(given.html, html_of(page));
  }
  if (!given.markdown.empty()) {
    scenarios::write_file(given.markdown, markdown_of(page));
  }
}

}  // namespace outboxlab::cli
