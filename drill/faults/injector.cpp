#include "drill/faults/injector.hpp"

namespace outboxlab::drill {

treatment injector::on_arrival(const call& what, const wire_point& place, const std::shared_ptr<victim>& program) {
  std::optional<treatment> treated;
  for (planned_fault& due : faults_) {
    const sim::fault& fault = due.fault;
    const bool names_message = fault.message != sim::message_id::none;
    const wire_point& wanted = on_wire(fault.at);
    const bool is_addressed = (&wanted == &place || (wanted.program == place.program && wanted.from == place.from &&
                                                     wanted.call == what.general_name)) &&
                              (!names_message || (what.messages & set_of(fault.message)) != 0);
    if (!is_addressed || ++due.matches - fault.nth >= type_of(fault.kind).times || treated) {
      continue;
    }
    const std::string earlier_miss = std::exchange(due.miss, "");
    const sim::message_id about = names_message ? fault.message : first_of(what.messages);
    treated = type_of(fault.kind).inject({fault, what, about, program, due.miss});
    if (treated) {
      due.fired_at = about;
      program->record({.kind = &sim::events::fault, .message = about, .value = &due - faults_.data()});
      calm_from_ = std::max(calm_from_, time_.now() + std::max(fault.length, treated->hold));
      ++faults_fired_;
    } else if (due.fired_at != sim::message_id::none) {
      // This repeat could not be injected. Keep the result of the earlier injection, as one is enough.
      due.miss = earlier_miss;
    }
  }
  return treated.value_or(treatment{});
}

void injector::on_forward(const call& what, const std::string& program) {
  for (planned_fault& each : faults_) {
    const auto is_shown_by = type_of(each.fault.kind).is_shown_by;
    if (each.fired_at != sim::message_id::none && is_shown_by != nullptr && on_wire(each.fault.at).program == program &&
        is_shown_by(what, each.fired_at)) {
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
