#include "scenarios/analysis/assumptions.hpp"

#include "model/families/outbox/topology.hpp"

namespace outboxlab::scenarios {
namespace {

/// The paths at which a top-level setting takes effect: its own in a single hop, and otherwise those of the
/// services that use it.
std::vector<std::string> paths_in_use(const model::setting& top_level, const scenario& subject) {
  const std::vector<model::setting>& settings = subject.family->settings;
  std::vector<std::string> paths;
  for (const model::sagas::service& each : subject.system->services) {
    const std::string prefix = subject.system->has_rules() ? model::outbox::settings_prefix(each) : "";
    const model::setting* own = find_setting(settings, prefix + top_level.path);
    if (own != nullptr && own->is_assumption && applies(*own, settings, subject.values)) {
      paths.push_back(own->path);
    }
  }
  return paths;
}

}  // namespace

std::vector<std::string> assumed_defaults(const scenario& subject) {
  std::vector<std::string> defaults;
  const auto add = [&](const std::string& shown, const std::string& path) {
    defaults.push_back(shown + " = " + model::text_of(subject.values.at(path)));
  };
  for (const model::setting& each : subject.family->settings) {
    if (!each.is_assumption || each.path.starts_with("services.") || subject.explicit_settings.contains(each.path)) {
      continue;
    }
    std::vector<std::string> paths = paths_in_use(each, subject);
    const bool is_set_for_none =
        std::erase_if(paths, [&](const std::string& path) { return subject.explicit_settings.contains(path); }) == 0;
    const auto is_as_the_first = [&](const std::string& path) {
      return subject.values.at(path) == subject.values.at(paths.front());
    };
    if (!paths.empty() && is_set_for_none && std::ranges::all_of(paths, is_as_the_first)) {
      add(each.path, paths.front());
    } else {
      std::ranges::for_each(paths, [&add](const std::string& path) { add(path, path); });
    }
  }
  return defaults;
}

}  // namespace outboxlab::scenarios
