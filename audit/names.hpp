#pragma once

#include "scenarios/file/vocabulary.hpp"

/// Judges the claims on the logs of a real system. It uses the names of scenarios/ without a prefix.
namespace outboxlab::audit {
using namespace scenarios;
}  // namespace outboxlab::audit
