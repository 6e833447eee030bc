#pragma once

#include "tests/support/property.hpp"

namespace outboxlab::tests {

/// Generates overrides with random values for some of a family's settings, based on the settings' declarations.
rc::Gen<std::string> any_settings(const model::family& family);

/// Generates trials on the designs from `any_settings` that the loader accepts. The `fixed` overrides are applied last.
rc::Gen<trial> trials_of_any_design(const std::string& name, const std::string& fixed = "");

}  // namespace outboxlab::tests
