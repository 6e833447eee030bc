#include "scenarios/file/scenario.hpp"

#include "files/input/input_error.hpp"
#include "files/input/reading.hpp"
#include "files/input/spelling.hpp"
#include "scenarios/file/embedded.hpp"
#include "sim/run/simulator.hpp"

namespace outboxlab::scenarios {

source find_source(const std::string& file_or_name, std::vector<std::string> overrides) {
  std::error_code unknown_status;
  const auto status = std::filesystem::status(file_or_name, unknown_status);
  const words names = names_of(catalog_files(), &embedded_files::value_type::first);
  const auto lesson = match(file_or_name, names);
  if (lesson && (!exists(status) || is_directory(status))) {
    return {std::string(names[*lesson]), std::string(catalog_files().at(names[*lesson])), std::move(overrides), true};
  }
  if (!exists(status) && file_or_name.find_first_of("./") == std::string::npos) {
    throw input_error(file_or_name, "no such file, and " + unknown("scenario", file_or_name, names));
  }
  return {file_or_name, read_file(file_or_name, largest_file), std::move(overrides)};
}

std::vector<std::optional<sim::verdict>> scenario::expected() const {
  return required_verdicts(family->claims, stated, model->default_claims, recorded);
}

std::vector<const preset*> scenario::all_presets() const {
  std::vector<const preset*> all = presets;
  for (const auto& [service, own] : service_presets) {
    std::ranges::copy_if(own, std::back_inserter(all),
                         [&all](const preset* each) { return std::ranges::count(all, each) == 0; });
  }
  return all;
}

void scenario::build() {
  model = std::make_shared<const model::design_model>(family->build({values, system}));
  experiment.runner = std::make_shared<sim::simulator>(model);
  experiment.bounds = model->bounds;
  std::vector<std::string> keys = std::move(names.keys);
  names = model->names;
  names.nodes = model->nodes;
  names.keys = std::move(keys);
}

scenario scenario::with(const model::values& changes) const {
  scenario changed = *this;
  for (const auto& [path, value] : changes) {
    changed.values.at(path) = value;
    changed.inherited.erase(path);
  }
  for (const auto& [path, top_level] : changed.inherited) {
    changed.values.at(path) = changed.values.at(top_level);
  }
  changed.build();
  return changed;
}

sim::plan scenario::one_plan() const {
  sim::plan planned = experiment.script;
  if (planned.requests.empty()) {
    planned.requests = model->traffic->plain();
  }
  return planned;
}

}  // namespace outboxlab::scenarios
