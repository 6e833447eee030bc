#include "drill/config/claims.hpp"

#include "drill/faults/points.hpp"
#include "model/families/outbox/claims/claims.hpp"

namespace outboxlab::drill {

const std::vector<sim::claim>& drill_claims() {
  static const std::vector<sim::claim> all = [] {
    std::vector<sim::claim> claims = model::outbox::claims();
    claims.push_back({"drains", "every run ends with nothing left to do"});
    claims.push_back({"same-outcome", "if the workload succeeds, the observed tables end as they do with no fault"});
    claims.push_back({"recovers-in-time", "the last effect comes soon enough after the fault has ended"});
    return claims;
  }();
  return all;
}

sim::judgement broken_by(const std::string& cause, const std::string& text) {
  return sim::judgement::broken({kind_worded(cause, as_wording(sim::printable(text)))});
}

sim::judgement not_drained(const std::string& why) {
  return broken_by("undrained", "the system does not drain: " + why);
}

}  // namespace outboxlab::drill
