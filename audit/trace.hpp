#pragma once

#include "audit/names.hpp"
#include "scenarios/file/scenario.hpp"
#include "sim/core/labels.hpp"
#include "sim/core/plan.hpp"

namespace outboxlab::audit {

/// A run's history as JSON Lines, which `audit` can read.
std::string trace_of(const sim::history& events, const sim::plan& planned, const scenario& subject);

/// The first line of a trace from a family other than the outbox. This line makes `audit` reject the trace, because
/// that family's event names have other meanings.
std::string foreign_trace_heading();

}  // namespace outboxlab::audit
