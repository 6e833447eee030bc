#pragma once

#include <optional>
#include <set>

#include "model/families/family.hpp"
#include "scenarios/file/expectations.hpp"
#include "scenarios/file/vocabulary.hpp"
#include "sim/core/labels.hpp"
#include "sim/search/experiment.hpp"

namespace outboxlab::scenarios {

/// The newest version of the scenario and replay format.
inline constexpr int file_format = 1;

/// A scenario as it was given, before it is read.
struct source {
  /// What messages call it: a path, or a catalog name.
  std::string name;
  std::string text;
  /// Each is "table.key=value".
  std::vector<std::string> overrides = {};
  bool from_catalog = false;
};

/// A file if there is one of this name, or else a scenario of the catalog. Throws `input_error`.
source find_source(const std::string& file_or_name, std::vector<std::string> overrides = {});

struct preset;

struct scenario {
  source from;
  std::string title;
  const model::family* family = nullptr;
  /// Null unless it declares services. It then has a family of its own, with the settings of each service.
  std::shared_ptr<const model::sagas::system> system;
  std::shared_ptr<const model::family> own_family;
  /// For each setting of a service that only follows a top-level one, the path of that one.
  std::map<std::string, std::string> inherited;
  /// A value for every setting of the family.
  model::values values;
  /// What each would be with only the presets.
  model::values preset_values;
  /// The settings that the file or an override gave.
  std::set<std::string, std::less<>> explicit_settings;
  /// For each preset used, what it follows and leaves out.
  std::vector<std::string> preset_notes;
  std::vector<const preset*> presets;
  /// By service: the presets that it names itself.
  std::map<std::string, std::vector<const preset*>> service_presets;
  /// What a reader must know before any verdict.
  std::vector<std::string> premises;
  std::shared_ptr<const model::design_model> model;
  sim::experiment experiment;
  sim::labels names;
  /// For each claim of the family, as the [expect] table has it.
  std::vector<expectation> stated;
  std::optional<recording> recorded;
  std::vector<std::string> warnings;

  [[nodiscard]] std::vector<const preset*> all_presets() const;

  /// For each claim, the verdict that the exit code asks of it, if any.
  [[nodiscard]] std::vector<std::optional<sim::verdict>> expected() const;

  /// Makes `model` and `experiment` from `values`, and keeps the script. Throws `bad_design`.
  void build();
  /// The same scenario with some settings changed, none of which may add or remove a node. Throws `bad_design`.
  [[nodiscard]] scenario with(const model::values& changes) const;
  /// The file's own plan, or else the plain workload with the scripted faults.
  [[nodiscard]] sim::plan one_plan() const;
};

/// Applies presets, then the file, then the overrides. Throws `input_error`.
scenario load(source given);

/// The same, with families other than the built-in ones. The first is the default.
scenario load(source given, const std::vector<const model::family*>& known);

}  // namespace outboxlab::scenarios
