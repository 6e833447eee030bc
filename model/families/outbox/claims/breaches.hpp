#pragma once

#include "model/families/outbox/claims/ledger.hpp"
#include "sim/core/claim.hpp"

namespace outboxlab::model::outbox {

/// What one claim finds wrong with a history.
struct breaches {
  void add(const sim::event& what, std::optional<std::size_t> culprit = {}) {
    if (first.outcome != sim::verdict::violated) {
      first = sim::judgement::broken(what, culprit);
    }
    if (messages) {
      messages->push_back(what.message);
    }
  }

  /// Adds a breach if `is_final`. Otherwise later events could still fix it, so the verdict only becomes inconclusive.
  void add_if(bool is_final, const sim::event& what) {
    if (is_final) {
      add(what);
    } else {
      first.outcome = std::max(first.outcome, sim::verdict::inconclusive);
    }
  }

  sim::judgement first = {};
  /// If set, collects the message of every breach. A message may appear several times.
  std::optional<std::vector<message_id>> messages = {};
};

}  // namespace outboxlab::model::outbox
