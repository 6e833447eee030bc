#pragma once

#include "model/families/transaction/claims.hpp"

namespace outboxlab::model::tcc {

/// These judge `atomic` and `no-phantom`, and also check that Cancel undoes exactly what Try did. Cancel is business
/// code, so it can be wrong.
sim::judgement judge_atomic_with_cancel(const transaction::ledger& books);
sim::judgement judge_no_phantom_with_cancel(const transaction::ledger& books);

}  // namespace outboxlab::model::tcc
