#pragma once

// Optional: link RapidCheck yourself.

#include <rapidcheck.h>

#include "outboxlab/lab.hpp"

namespace outboxlab {

/// Workloads and faults, as `check` draws them, which shrink as its counterexamples do.
inline rc::Gen<plan> plans(const lab& subject) {
  const auto shared = std::make_shared<const lab>(subject);
  const auto seeds = rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
  return rc::gen::shrink(rc::gen::map(seeds, [shared](std::uint64_t seed) { return shared->draw(seed); }),
                         [shared](const plan& larger) { return rc::seq::fromContainer(shared->simpler(larger)); });
}

/// The body of a property. Falsified, it reports the story, and leaves the replay file of the smallest case.
inline void require_claims(const lab& subject) {
  const findings found = subject.run(*plans(subject));
  if (!found.passed) {
    RC_FAIL(found.text);
  }
}

}  // namespace outboxlab
