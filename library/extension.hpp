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

/// Returns the family with the added points and claims. The result counts its runs in `runs_begun`. Both `added` and
/// `runs_begun` must outlive the result.
model::family extended(const model::family& base, const extension& added, std::atomic<std::uint64_t>& runs_begun);

/// Wraps a user's protocol in a family that has no built-in claims.
model::family family_of(const protocol& own);

}  // namespace outboxlab::scenarios
