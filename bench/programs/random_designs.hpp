#pragma once

#include "scenarios/file/scenario.hpp"
#include "sim/core/random.hpp"

namespace outboxlab::bench {

/// Draws a design with two to four changes from `textbook`, each of which has an effect.
scenarios::scenario draw_design(sim::random& rng);

/// Draws a system with two or three changes from one that keeps its claims. In half of them, one change is to a rule.
scenarios::scenario draw_system(sim::random& rng);

}  // namespace outboxlab::bench
