#pragma once

#include "audit/history_file.hpp"
#include "scenarios/analysis/report.hpp"

namespace outboxlab::audit {

std::size_t occurrences(const logged_history& log, const sim::event_kind& fact);

/// Judges a logged history by the claims and expectations of an outbox scenario. If the log never mentions one of the
/// scenario's consumer groups, this adds the group to the log.
report audit(const scenario& subject, logged_history& log);

}  // namespace outboxlab::audit
