#pragma once

#include <set>

#include "model/families/family.hpp"
#include "scenarios/file/presets.hpp"

namespace outboxlab::scenarios {

/// Collects the values of a design from presets and entries. Each service of a system starts with a copy of the
/// top-level reader.
class settings_reader {
 public:
  /// The family must outlive this object.
  explicit settings_reader(const model::family& family);

  /// Adds settings that the family does not list.
  void declare(const std::vector<model::setting>& more);

  /// Removes `broker.like` and `like` from the entries, and applies the presets that they name.
  void read_presets(std::vector<entry>& entries, mistakes& found);

  /// Reads one setting, or an empty table. Throws `input_error`.
  void read(const entry& given);

  /// Applies the preset settings that depend on what the entries have set.
  void finish_presets();

  model::values values;
  /// The value that each setting would have if only the presets were applied.
  model::values preset_values;
  /// The settings that an entry has set.
  std::set<std::string, std::less<>> explicit_settings;
  /// Where each setting was last set, by an entry or a preset.
  std::map<std::string, std::string, std::less<>> places;
  std::vector<const preset*> presets;
  /// Valid keys that are not settings. An error about an unknown key may suggest one of them.
  std::vector<std::string> other_keys;

 private:
  void read_preset(const entry& named, std::string_view selector);
  const std::string& read_setting(const entry& given);
  void mention(std::string_view table);
  [[nodiscard]] const model::setting& setting_for(const entry& given) const;
  void require_right_place(const entry& given) const;

  const model::family* family_;
  std::vector<const model::setting*> settings_;
};

}  // namespace outboxlab::scenarios
