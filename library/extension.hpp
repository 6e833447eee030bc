#pragma once

#include <atomic>

#include "model/families/family.hpp"
#include "outboxlab/lab.hpp"

namespace outboxlab::scenarios {

/// The points and claims that a user adds to a family.
struct extension {
  struct own_claim {
    std::string name;
    std::function<std::optional<breach>(const sim::history&)> check;
  };

  std::vector<const sim::point*> steps;
  std::vector<own_claim> claims;
};

/// The family with those added. Its models count the runs that they begin in `runs_begun`. Both must outlive it.
model::family extended(const model::family& base, const extension& added, std::atomic<std::uint64_t>& runs_begun);

/// A family with no claims of its own, around a user's protocol.
model::family family_of(const protocol& own);

}  // namespace outboxlab::scenarios
