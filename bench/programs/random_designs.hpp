#pragma once

#include "scenarios/file/scenario.hpp"
#include "sim/core/random.hpp"

namespace outboxlab::bench {

/// Draws a design with two to four changes from `textbook`, each of which has an effect.
scenarios::scenario draw_design(sim::random& rng);

}  // namespace outboxlab::bench
