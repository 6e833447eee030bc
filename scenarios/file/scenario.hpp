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

/// The raw input of a scenario, before it is parsed.
struct source {
  /// The name used in output and errors: a path, or a catalog name.
  std::string name;
  std::string text;
  /// The `--set` arguments, each "table.key=value".
  std::vector<std::string> overrides = {};
  bool from_catalog = false;
};

/// Reads the file of this name if there is one, or else the catalog scenario. Throws `input_error`.
source find_source(const std::string& file_or_name, std::vector<std::string> overrides = {});

struct preset;

struct scenario {
  source from;
  std::string title;
  const model::family* family = nullptr;
  std::shared_ptr<const model::sagas::system> system = model::sagas::single_hop();
  /// The family made for a file that declares services. It has each service's settings. Null for a single hop.
  std::shared_ptr<const model::family> own_family;
  /// Maps each inherited service setting to the path of the top-level setting that gives it its value.
  std::map<std::string, std::string> inherited;
  /// A value for every setting of the family.
  model::values values;
  /// The value that each setting would have if only the presets were applied.
  model::values preset_values;
  /// The settings that the file or a `--set` has set.
  std::set<std::string, std::less<>> explicit_settings;
  /// A note for each preset in use: which product the preset models, and what it omits.
  std::vector<std::string> preset_notes;
  std::vector<const preset*> presets;
  /// The presets that each service selects for itself, by service name.
  std::map<std::string, std::vector<const preset*>> service_presets;
  /// Notes that a reader must see before the verdicts.
  std::vector<std::string> premises;
  std::shared_ptr<const model::design_model> model;
  sim::experiment experiment;
  sim::labels names;
  /// What the [expect] table says about each claim of the family.
  std::vector<expectation> stated;
  std::vector<acceptance> accepted;
  std::optional<recording> recorded;
  std::vector<std::string> warnings;

  [[nodiscard]] std::vector<const preset*> all_presets() const;

  /// For each claim, the verdict needed for exit code 0, if any.
  [[nodiscard]] std::vector<std::optional<sim::verdict>> expected() const;

  /// Makes `model` and `experiment` from `values`, and keeps the script. Throws `bad_design`.
  void build();
  /// Returns a copy with some settings changed. The changes must not add or remove a node. Throws `bad_design`.
  [[nodiscard]] scenario with(const model::values& changes) const;
  /// The file's own plan. If the file has no requests, the plan has the default workload and the scripted faults.
  [[nodiscard]] sim::plan one_plan() const;
};

/// Parses a scenario. It applies the presets, then the file, then the overrides. Throws `input_error`.
scenario load(source given);

/// Parses a scenario with the `known` families instead of the built-in ones. The first family is the default.
scenario load(source given, const std::vector<const model::family*>& known);

}  // namespace outboxlab::scenarios
