#pragma once

#include "model/families/transaction/claims.hpp"

namespace outboxlab::model::tcc {

/// Cancel is business code, and can be wrong. So these also ask that it undoes exactly what Try did.
sim::judgement judge_atomic_with_cancel(const transaction::ledger& books);
sim::judgement judge_no_phantom_with_cancel(const transaction::ledger& books);

}  // namespace outboxlab::model::tcc
