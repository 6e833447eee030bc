#pragma once

#include "scenarios/file/scenario.hpp"

namespace outboxlab::scenarios {

/// The text of the [services], [topics] and [[outcome]] tables of a scenario file; empty for a single hop. A service
/// lists only the settings in which it differs from the top level.
std::string system_text(const scenario& subject);

/// A rule as an inline table.
std::string rule_text(const model::sagas::rule& given, const model::sagas::service& owner,
                      const model::sagas::system& whole);

}  // namespace outboxlab::scenarios
