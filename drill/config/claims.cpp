#include "drill/config/claims.hpp"

#include "drill/faults/points.hpp"
#include "model/families/outbox/claims/claims.hpp"

namespace outboxlab::drill {

const std::vector<sim::claim>& drill_claims() {
  static const std::vector<sim::claim> all = [] {
    std::vector<sim::claim> claims = model::outbox::claims();
    claims.push_back({"drains", "every run ends with nothing left to do"});
    return claims;
  }();
  return all;
}

sim::judgement not_drained(const std::string& why, sim::message_id about) {
  return sim::judgement::broken({kind_worded("undrained", "the system does not drain: " + as_wording(why)), about});
}

}  // namespace outboxlab::drill
