#include "drill/faults/injector.hpp"

namespace outboxlab::drill {

treatment injector::on_arrival(const call& what, const wire_point& place, const std::shared_ptr<victim>& program) {
  std::optional<treatment> treated;
  for (planned_fault& due : faults_) {
    const sim::fault& fault = due.fault;
    const bool is_addressed = fault.at == &place && (what.messages & set_of(fault.message)) != 0;
    if (!is_addressed || ++due.matches - fault.nth >= type_of(fault.kind).times || treated) {
      continue;
    }
    const std::string earlier_miss = std::exchange(due.miss, "");
    treated = type_of(fault.kind).inject({fault, what, program, due.miss});
    if (treated) {
      due.has_fired = true;
      program->record({.kind = &sim::events::fault, .message = fault.message, .value = &due - faults_.data()});
      calm_from_ = std::max(calm_from_, clock::now() + std::max(fault.length, treated->hold));
      ++faults_fired_;
    } else if (due.has_fired) {
      // This repeat could not be injected. Keep the result of the earlier injection, as one is enough.
      due.miss = earlier_miss;
    }
  }
  return treated.value_or(treatment{});
}

void injector::on_forward(const call& what, const std::string& program) {
  for (planned_fault& each : faults_) {
    const auto is_shown_by = type_of(each.fault.kind).is_shown_by;
    if (each.has_fired && is_shown_by != nullptr && on_wire(each.fault.at).program == program &&
        is_shown_by(what, each.fault.message)) {
      each.miss.clear();
    }
  }
}

std::vector<std::string> injector::misses() const {
  std::vector<std::string> found;
  std::ranges::transform(faults_, std::back_inserter(found), &planned_fault::miss);
  return found;
}

}  // namespace outboxlab::drill
