#include "drill/runner/run_judge.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim_all.hpp>

#include "drill/config/claims.hpp"
#include "drill/diagnosis/diagnosis.hpp"
#include "drill/runner/run_history.hpp"
#include "model/families/outbox/claims/claims.hpp"
#include "sim/search/tally.hpp"

namespace outboxlab::drill {
namespace {

class run_judge {
 public:
  run_judge(const run_setting& setting, const run_record& seen, run_result& result)
      : setting_(setting), seen_(seen), result_(result) {}

  void judge() {
    ran_.ended = !seen_.undrained;
    history_options wanted{seen_.began, ran_.ended, false};
    ran_.events = history_of(seen_.timed, file_, wanted);
    judge_claims();
    const bool is_violated = std::ranges::count(ran_.claims, sim::verdict::violated, &sim::judgement::outcome) > 0;
    if (is_violated) {
      steps_ = traces_of(seen_.timed, seen_.planned, file_, setting_.drill.nodes);
      const step* departure = first_departure(steps_, usual());
      wanted.departure = departure != nullptr ? &seen_.timed[departure->at] : nullptr;
    }
    wanted.shows_values = is_violated || setting_.purpose == run_purpose::rehearsal || !file_.script.faults.empty();
    if (wanted.shows_values) {
      ran_.events = history_of(seen_.timed, file_, wanted);
    }
    ran_.evidence.resize(ran_.claims.size());
    for (std::size_t claim = 0; claim < ran_.claims.size(); ++claim) {
      if (ran_.claims[claim].outcome == sim::verdict::violated) {
        explain(claim);
        look_past_accepted(claim);
      }
    }
    if (seen_.undrained && (seen_.planned.faults.empty() || !is_accepted(drains_claim()))) {
      ran_.remarks.push_back({sim::remark::level::inconclusive, "the system did not drain: " + *seen_.undrained});
    }
    // A plan with tokens is shrunk to the requests that matter. A team's own test cannot be, so shorten its story.
    if (is_violated && !has_tokens_ && with_fault() != 0) {
      keep_only(with_fault() | unusual_messages(), ran_.events);
    }
  }

 private:
  /// The first run has no other to be compared with.
  [[nodiscard]] const traces& usual() const {
    return setting_.purpose == run_purpose::rehearsal ? steps_ : setting_.known.steps;
  }

  [[nodiscard]] message_set with_fault() const {
    message_set found = 0;
    for (const sim::event& each : ran_.events) {
      found |= each.is(sim::events::fault) ? set_of(each.message) : 0;
    }
    return found;
  }

  /// The messages that a run with no fault does not have, such as the test's own retries.
  [[nodiscard]] message_set unusual_messages() const {
    message_set found = 0;
    for (const auto& [message, steps] : steps_) {
      found |= usual().contains(message) ? 0 : set_of(message);
    }
    return found;
  }

  void judge_claims() {
    ran_.claims = has_tokens_ ? model::outbox::judge(ran_.events) : std::vector<sim::judgement>();
    ran_.claims.resize(file_.claims.size());
    if (seen_.undrained) {
      ran_.claims[drains_claim()] = not_drained(*seen_.undrained);
    }
    for (const auto& [claim, text] : seen_.state.violations) {
      ran_.claims[claim] =
          broken_by(claim == same_outcome_claim() ? "differs" : "false", without_env_values(text, file_));
    }
    if (const std::optional<sim::duration> limit = file_.observe.within; limit && result_.recovery > limit) {
      ran_.claims[recovery_claim()] =
          broken_by("slow", fmt::format("the system recovers {} after the fault, but must within {}",
                                        sim::rounded_text(result_.recovery.value_or(*limit)), sim::exact_text(*limit)));
    }
  }

  void explain(std::size_t claim) {
    sim::violation& proof = ran_.claims[claim].proof;
    ran_.diagnoses[claim] = diagnose(file_.claims[claim].name, proof, steps_, usual());
    proof.how = sim::interned(cause_by(ran_.diagnoses[claim]));
    if (proof.what.message != sim::message_id::none) {
      ran_.evidence[claim] = seen_.facts.evidence(proof.what.message);
    } else if (claim >= drill_claims().size()) {
      for (const in_database& query : file_.invariants[claim - drill_claims().size()].queries) {
        ran_.evidence[claim].push_back(sim::printable(fmt::format(
            "{} was asked `{}`", file_.databases[query.database].name, boost::trim_fill_copy(query.text, " "))));
      }
    }
  }

  [[nodiscard]] bool is_accepted(std::size_t claim) const {
    return ran_.claims[claim].outcome == sim::verdict::violated &&
           acceptance_of(file_.accepted, claim, sim::cause_of({}, seen_.planned, ran_, claim)) != nullptr;
  }

  /// A run names only the first violation of a claim. If that one is accepted, look for one about another message.
  void look_past_accepted(std::size_t claim) {
    constexpr static sim::event_kind left_out{"left-out", ""};
    sim::history rest = ran_.events;
    while (claim < drains_claim() && is_accepted(claim)) {
      const sim::message_id excused = ran_.claims[claim].proof.what.message;
      std::ranges::replace_if(
          rest, [excused](const sim::event& each) { return each.message == excused; }, sim::event{&left_out});
      const sim::judgement next = model::outbox::judge(rest)[claim];
      if (next.outcome != sim::verdict::violated || next.proof.what.message == excused) {
        return;
      }
      ran_.claims[claim] = next;
      explain(claim);
    }
  }

  const run_setting& setting_;
  const run_record& seen_;
  run_result& result_;
  sim::outcome& ran_ = result_.ran;
  const drill_file& file_ = setting_.drill.file;
  const bool has_tokens_ = file_.observe.follows_tokens();
  traces steps_;
};

}  // namespace

void judge_run(const run_setting& setting, const run_record& seen, run_result& result) {
  run_judge(setting, seen, result).judge();
}

}  // namespace outboxlab::drill
