#pragma once

#include "model/families/transaction/claims.hpp"

namespace outboxlab::model::tcc {

/// These functions judge `atomic` and `no-phantom`. They also check that Cancel undoes exactly what Try did, because
/// Cancel is business code and can be wrong.
sim::judgement judge_atomic_with_cancel(const transaction::ledger& books);
sim::judgement judge_no_phantom_with_cancel(const transaction::ledger& books);

}  // namespace outboxlab::model::tcc
