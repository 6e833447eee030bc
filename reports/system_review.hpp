#pragma once

#include "reports/document.hpp"

namespace outboxlab::reports {

/// The part of a review that describes a system: each service's states and rules, the topics, and the allowed outcomes.
/// Its headings have this level.
std::vector<document::block> blocks_about(const model::sagas::system& whole, int level);

}  // namespace outboxlab::reports
