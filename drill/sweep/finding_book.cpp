#include "drill/sweep/finding_book.hpp"

#include "drill/config/claims.hpp"

namespace outboxlab::drill {

finding_book::finding_book(const drill_file& file, plan_runner& programs, const sweep_options& options)
    : file_(file),
      system_(programs.system()),
      options_(options),
      confirmer_({.runner = {std::shared_ptr<void>(), &programs}}),
      claims_(system_.claims.size()),
      suspects_(claims_.size()) {}

void finding_book::note(const sim::plan& planned, const sim::outcome& ran) {
  constexpr std::uint64_t most_for_a_cause = 8;
  const std::scoped_lock lock(guard_);
  for (std::size_t claim = 0; claim < ran.claims.size(); ++claim) {
    const bool is_judged = std::ranges::count(claims_beyond_a_drill, system_.claims[claim].name) == 0;
    if (is_judged && ran.claims[claim].outcome == sim::verdict::violated) {
      ++claims_[claim].violated;
      const std::string cause = cause_of(system_, planned, ran, claim);
      if (++claims_[claim].causes[cause] <= most_for_a_cause && options_.required[claim] &&
          acceptance_of(file_.accepted, claim, cause) == nullptr) {
        suspects_[claim].emplace_back(planned, ran);
      }
    }
  }
}

void finding_book::confirm(bool shrinks) {
  for (std::size_t claim = 0; claim < suspects_.size(); ++claim) {
    while (const std::optional<witness> next = next_suspect(claim)) {
      confirm(claim, *next, shrinks);
    }
  }
}

void finding_book::confirm(std::size_t claim, const witness& suspect, bool shrinks) {
  const std::scoped_lock others_wait(confirming_);
  const auto& [planned, ran] = suspect;
  sim::counterexample finding =
      shrinks ? confirmer_.confirm(planned, ran, claim) : confirmer_.repeat(planned, ran, claim);
  const std::scoped_lock lock(guard_);
  suspects_[claim].pop_front();
  std::vector<sim::counterexample>& known = claims_[claim].findings;
  const auto rival = std::ranges::find_if(
      known, [&](const auto& each) { return !options_.every_cause || each.cause == finding.cause; });
  // A finding that is hard to reproduce is kept for the final report, as a later run may give a better one.
  if (repeats_well(finding)) {
    news_.emplace_back(claim, finding);
  }
  if (rival == known.end()) {
    known.push_back(std::move(finding));
  } else if (finding.repeats->reproduced > rival->repeats->reproduced) {
    *rival = std::move(finding);
  }
}

std::optional<finding_book::witness> finding_book::next_suspect(std::size_t claim) {
  const std::scoped_lock lock(guard_);
  std::erase_if(suspects_[claim], [&](const witness& each) {
    return std::ranges::any_of(claims_[claim].findings, [&](const sim::counterexample& finding) {
      return repeats_well(finding) &&
             (!options_.every_cause || finding.cause == cause_of(system_, each.first, each.second, claim));
    });
  });
  // If a baseline run does not drain, the drill file is probably wrong. Report that at once, without more runs.
  if (suspects_[claim].empty() || (claim == drains_claim() && suspects_[claim].front().first.faults.empty())) {
    return std::nullopt;
  }
  return suspects_[claim].front();
}

std::vector<std::pair<std::size_t, sim::counterexample>> finding_book::take_news() {
  const std::scoped_lock lock(guard_);
  return std::exchange(news_, {});
}

std::size_t finding_book::broken_claims() const {
  const std::scoped_lock lock(guard_);
  std::size_t count = 0;
  for (std::size_t claim = 0; claim < claims_.size(); ++claim) {
    count += claims_[claim].findings.empty() && suspects_[claim].empty() ? 0 : 1;
  }
  return count;
}

bool finding_book::has_failed() const {
  const std::scoped_lock lock(guard_);
  for (std::size_t claim = 0; claim < claims_.size(); ++claim) {
    if (claim != drains_claim() && options_.required[claim] == sim::verdict::holds &&
        (!claims_[claim].findings.empty() || !suspects_[claim].empty())) {
      return true;
    }
  }
  return false;
}

std::vector<sweep_result::claim_tally> finding_book::close() && {
  for (std::size_t claim = 0; claim < claims_.size(); ++claim) {
    if (claims_[claim].findings.empty() && !suspects_[claim].empty()) {
      const auto& [planned, ran] = suspects_[claim].front();
      claims_[claim].findings.push_back(
          {planned, ran, cause_of(system_, planned, ran, claim), planned, sim::repetition{}});
    }
  }
  return std::move(claims_);
}

}  // namespace outboxlab::drill
