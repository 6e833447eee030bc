#pragma once

#include "scenarios/file/scenario.hpp"

namespace outboxlab::scenarios {

/// The defaults that a verdict rests on and that a real system may not share, each as "path = value". A default that
/// holds for only some of the services that use it is listed for each of those.
std::vector<std::string> assumed_defaults(const scenario& subject);

}  // namespace outboxlab::scenarios
