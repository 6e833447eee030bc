#pragma once

#include <cstdint>

namespace outboxlab::scenarios {

/// How an outcome compares with what was expected, from best to worst.
enum class standing : std::uint8_t { as_expected, inconclusive, differs };

}  // namespace outboxlab::scenarios
