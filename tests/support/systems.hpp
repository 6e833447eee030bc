#pragma once

#include "tests/support/property.hpp"

namespace outboxlab::tests {

/// Draws the text of a scenario with up to four services, each with rules and settings of its own. Many make no sense.
rc::Gen<std::string> any_system();

}  // namespace outboxlab::tests
