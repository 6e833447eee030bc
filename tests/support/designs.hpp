#pragma once

#include "tests/support/property.hpp"

namespace outboxlab::tests {

/// Draws values for some of a family's settings, from their declarations, as overrides.
rc::Gen<std::string> any_settings(const model::family& family);

/// Trials on those of `any_settings` that the loader accepts; `fixed` overrides go last.
rc::Gen<trial> trials_of_any_design(const std::string& name, const std::string& fixed = "");

}  // namespace outboxlab::tests
