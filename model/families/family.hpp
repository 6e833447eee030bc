#pragma once

#include <functional>

#include "model/sagas/system.hpp"
#include "model/settings/common.hpp"
#include "model/workload/workload.hpp"
#include "sim/core/labels.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::model {

/// Problems that a design could meet outside its scenario's bounds. Each text completes "breaks if ..." in a report.
struct hazards {
  /// A kind of request whose message can never get through, and the setting that adds such a request to each plan.
  struct bad_message {
    std::uint8_t request_kind;
    std::string setting;
    std::string_view text;
  };
  /// A step at which a stall stands for slow work.
  struct slow_work {
    const sim::point* step;
    std::string_view text;
  };

  std::vector<bad_message> bad_messages;
  std::vector<slow_work> slow_steps;
  /// The most messages that are handled as one batch; 0 if there are no batches.
  std::size_t batch = 0;
  /// The family's kinds of fault that have no meaning in this design.
  std::vector<const sim::fault_kind*> foreign_faults;
  /// Some kinds of fault break most claims in every design. This gives the one claim that is worth checking under each.
  std::map<const sim::fault_kind*, std::string_view> only_claim_broken_by;
};

/// One design of a family, ready to run, with what a report needs to say about it.
struct design_model : sim::model {
  sim::fault_bounds bounds;
  /// The claims that must hold unless [expect] says otherwise.
  std::vector<std::string_view> default_claims;
  /// The claims that do not apply, because they are about something that the design lacks.
  std::vector<std::string_view> inapplicable_claims;
  /// The services' settings that have no effect, each with the reason. Only for reasons outside the service's settings.
  std::map<std::string, std::string> meaningless_settings;
  std::shared_ptr<const workload> traffic;
  /// Names for the messages, groups and states, where the design has its own.
  sim::labels names;
  /// For some of the family's own kinds of fault: the nodes that a scripted fault may target.
  std::map<const sim::fault_kind*, std::vector<sim::node_id>> possible_victims;

  /// The model's assumptions, and the timers that no fault within the bounds could outlast. Each text completes "only
  /// while ..." in a report.
  std::vector<std::string> conditions;
  std::vector<std::string> unreached_timers;
  hazards beyond;
  /// An event that shows real work. A run without it has tested nothing. Null if the design may refuse every request.
  const sim::event_kind* sign_of_work = nullptr;
  /// Lists what a search left untried, given the probes that it reached.
  std::function<std::vector<std::string>(const sim::probe_set&)> blind_spots = [](const sim::probe_set& /*seen*/) {
    return std::vector<std::string>();
  };

  [[nodiscard]] std::vector<std::string> all_conditions() const {
    std::vector<std::string> all = unreached_timers;
    all.insert(all.end(), conditions.begin(), conditions.end());
    return all;
  }

  void use_workload(workload requests) {
    has_key_per_request = requests.config.has_key_per_request;
    traffic = std::make_shared<const workload>(std::move(requests));
    draw_workload = [source = traffic](sim::random& rng) { return source->draw(rng); };
    small_workloads = [source = traffic](std::size_t most) { return source->small(most); };
  }
};

/// Everything that a scenario file says about a design.
struct design_source {
  values settings;
  std::shared_ptr<const sagas::system> system = sagas::single_hop();
};

/// A kind of system that the lab can model.
struct family {
  std::string_view name;
  std::vector<sim::claim> claims;
  std::vector<const sim::fault_kind*> faults;
  /// The name of each value of `sim::request::kind`.
  std::vector<std::string_view> request_kinds;

  std::vector<setting> settings;
  /// Builds the model of one design. Throws `bad_design`.
  std::function<design_model(const design_source& given)> build;
};

/// Builds the design that the values describe. The family must provide `describe(settings_table&, Design&)`.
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
