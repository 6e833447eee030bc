#include "drill/tracking/order_matcher.hpp"

#include <bit>

namespace outboxlab::drill {
namespace {

// A matched record counts as activity. Without these limits, unrelated records could keep a run going for ever.
constexpr int most_sightings = 12;
constexpr int most_records_per_request = 4;

}  // namespace

message_set order_matcher::match(const std::string& source, const std::string& identity, message_set known) {
  const std::size_t hash = std::hash<std::string>()(identity);
  source_state& state = sources_[source];
  if (const auto seen = records_.find(hash); seen != records_.end()) {
    state.matched |= seen->second.request;
    return ++seen->second.sightings < most_sightings ? seen->second.request : 0;
  }
  if (state.matched == 0 && (placed_ & ~known) == 0) {
    idle.noise.insert(source);
  }
  if (idle.noise.contains(source) || ++state.records > most_records_per_request * std::popcount(placed_)) {
    return 0;
  }
  const message_set unmatched = placed_ & ~known & ~state.matched;
  const message_set request = unmatched != 0 ? message_set{1} << std::countr_zero(unmatched) : std::bit_floor(placed_);
  state.matched |= request;
  records_.emplace(hash, matched_record{request});
  return request;
}

}  // namespace outboxlab::drill
