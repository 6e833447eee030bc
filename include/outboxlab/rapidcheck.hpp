#pragma once

// Optional support for RapidCheck. To use this header, link RapidCheck yourself.

#include <rapidcheck.h>

#include "outboxlab/lab.hpp"

namespace outboxlab {

/// A generator of plans (workloads and faults). It draws and shrinks them in the same way as `check`.
inline rc::Gen<plan> plans(const lab& subject) {
  const auto shared = std::make_shared<const lab>(subject);
  const auto seeds = rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
  return rc::gen::shrink(rc::gen::map(seeds, [shared](std::uint64_t seed) { return shared->draw(seed); }),
                         [shared](const plan& larger) { return rc::seq::fromContainer(shared->simpler(larger)); });
}

/// The body of a property. On failure, it reports the story and saves the replay file of the smallest case.
inline void require_claims(const lab& subject) {
  const findings found = subject.run(*plans(subject));
  if (!found.passed) {
    RC_FAIL(found.text);
  }
}

}  // namespace outboxlab
