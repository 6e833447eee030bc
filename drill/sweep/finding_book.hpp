#pragma once

#include <deque>
#include <mutex>

#include "drill/sweep/sweep.hpp"
#include "sim/search/confirmer.hpp"

namespace outboxlab::drill {

/// Counts a sweep's violations, and turns those that decide its result into findings, by shrinking and repeating them.
/// Any thread may call it, but only one may confirm.
class finding_book {
 public:
  /// All three must outlive the book.
  finding_book(const drill_file& file, plan_runner& programs, const sweep_options& options);

  void note(const sim::plan& planned, const sim::outcome& ran);
  /// Reruns the plans that broke each claim, until one violation is reproduced. With `every_cause`, it goes on until
  /// one is reproduced for each cause.
  void confirm(bool shrinks);
  /// Returns when no finding is being confirmed. Workers call it, so that the confirming runs come first.
  void wait_for_confirmation() { const std::scoped_lock wait(confirming_); }

  /// The findings that have been reproduced since the last call, each with its claim.
  std::vector<std::pair<std::size_t, sim::counterexample>> take_news();
  /// How many claims have been broken by a cause that the file does not accept.
  [[nodiscard]] std::size_t broken_claims() const;
  /// Whether a claim that must hold has a finding, so that the drill fails whatever else it finds.
  [[nodiscard]] bool has_failed() const;
  /// A claim whose violations could not be confirmed in time gets the first of them as its finding.
  std::vector<sweep_result::claim_tally> close() &&;

 private:
  using witness = std::pair<sim::plan, sim::outcome>;

  void confirm(std::size_t claim, const witness& suspect, bool shrinks);
  std::optional<witness> next_suspect(std::size_t claim);

  const drill_file& file_;
  const sim::outline& system_;
  const sweep_options& options_;
  sim::confirmer confirmer_;
  std::mutex confirming_;

  /// This mutex guards all members below it.
  mutable std::mutex guard_;
  std::vector<sweep_result::claim_tally> claims_;
  /// For each claim: the runs that have broken it, and have not yet been confirmed.
  std::vector<std::deque<witness>> suspects_;
  std::vector<std::pair<std::size_t, sim::counterexample>> news_;
};

}  // namespace outboxlab::drill
