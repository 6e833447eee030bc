#pragma once

#include "tests/support/property.hpp"

namespace outboxlab::tests {

/// Generates the text of a scenario with up to four services, each with its own rules and settings. Many are invalid.
rc::Gen<std::string> any_system();

}  // namespace outboxlab::tests
