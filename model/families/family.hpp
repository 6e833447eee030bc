#pragma once

#include <functional>

#include "model/settings/common.hpp"

namespace outboxlab::model {

/// One design of a family, ready to run, with what a report needs to say about it.
class design_model : public sim::model {
 public:
  [[nodiscard]] virtual sim::fault_bounds bounds() const = 0;

  /// The claims that must hold when a scenario has no [expect].
  [[nodiscard]] virtual std::vector<std::string_view> default_claims() const = 0;

  /// The nodes that take requests.
  [[nodiscard]] virtual std::vector<sim::node_id> entry_nodes() const = 0;

  /// The workload of a replay that names none.
  [[nodiscard]] virtual std::vector<sim::request> plain_requests() const = 0;

  /// Limits of the design that no fault within the bounds could reach, each completing "only while ...".
  [[nodiscard]] virtual std::vector<std::string> conditions() const { return {}; }

  /// What a search left untried, given the probes that it hit.
  [[nodiscard]] virtual std::vector<std::string> blind_spots(const sim::probe_set& /*probes*/) const { return {}; }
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
  std::function<std::shared_ptr<const design_model>(const values& given)> build;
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
