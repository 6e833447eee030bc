#pragma once

#include "model/families/transaction/blueprint.hpp"

/// Best-effort notification.
namespace outboxlab::model::notify {

struct design : transaction::common_design {
  /// The waits before the retries, one for each retry.
  std::vector<sim::duration> schedule = {1s, 5s, 30s};
  bool dedupe = true;
  bool reconcile = false;
  sim::duration reconcile_every = 1min;
  sim::duration retention = 30 * 24h;
};

namespace points {
inline const sim::point after_commit{"sender.after-commit", "just after committing {message}", "notify"};
inline const sim::point after_query{"receiver.after-query", "having learnt of {message}, and not yet applied it",
                                    "notify"};
}  // namespace points

namespace operations {
using enum sim::operation::transport;
inline const sim::operation notice{"notice", "notice of {message}", datagram, "notify"};
inline const sim::operation query{"query", "query that lists {message}", datagram, "notify"};
}  // namespace operations

std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, const design& config);

}  // namespace outboxlab::model::notify
