#pragma once

#include <functional>

#include "model/settings/common.hpp"
#include "model/workload/workload.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::model {

/// One design of a family, ready to run, with what a report needs to say about it.
struct design_model : sim::model {
  sim::fault_bounds bounds;
  /// The claims that must hold when a scenario has no [expect].
  std::vector<std::string_view> default_claims;
  /// Those about something that the design lacks.
  std::vector<std::string_view> inapplicable_claims;
  std::shared_ptr<const workload> traffic;

  /// Limits of the design that no fault within the bounds could reach, each completing "only while ...".
  std::vector<std::string> conditions;
  /// Runs that never record this have tested nothing. Null for a design that is meant to refuse every request.
  const sim::event_kind* sign_of_work = nullptr;
  /// What a search left untried, given the probes that it hit.
  std::function<std::vector<std::string>(const sim::probe_set&)> blind_spots = [](const sim::probe_set& /*seen*/) {
    return std::vector<std::string>();
  };

  void use_workload(workload requests) {
    traffic = std::make_shared<const workload>(std::move(requests));
    draw_workload = [source = traffic](sim::random& rng) { return source->draw(rng); };
    small_workloads = [source = traffic](std::size_t most) { return source->small(most); };
  }
};

/// A kind of system that the lab can model.
struct family {
  std::string_view name;
  std::vector<sim::claim> claims;
  std::vector<const sim::fault_kind*> faults;
  /// The names of `sim::request::kind`.
  std::vector<std::string_view> request_kinds;

  std::vector<setting> settings;
  /// Throws `bad_design`.
  std::function<design_model(const values& given)> build;
};

/// The design that the values describe. A family provides `describe(settings_table&, Design&)`.
template <class Design>
Design design_from(const values& given, Design design = {}) {
  settings_table table(given);
  describe(table, design);
  return design;
}

template <class Design>
std::vector<setting> settings_of(Design design = {}) {
  settings_table table;
  describe(table, design);
  return std::move(table).list();
}

}  // namespace outboxlab::model
