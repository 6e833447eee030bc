#pragma once

#include <set>

#include "model/families/family.hpp"
#include "scenarios/file/presets.hpp"

namespace outboxlab::scenarios {

/// Gathers the values of a design from presets and entries. A service of a system starts from a copy of the top
/// level's.
class settings_reader {
 public:
  /// The family must outlive this.
  explicit settings_reader(const model::family& family);

  /// Adds settings that the family does not list.
  void declare(const std::vector<model::setting>& more);

  /// Takes `broker.like` and `like` from the entries, and applies them.
  void read_presets(std::vector<entry>& entries, mistakes& found);

  /// One setting, or an empty table. Throws `input_error`.
  void read(const entry& given);

  /// Applies the part of the presets that depends on what the entries have set.
  void finish_presets();

  model::values values;
  /// What each would be with only the presets.
  model::values preset_values;
  /// Those that an entry has given.
  std::set<std::string, std::less<>> explicit_settings;
  /// Where each was last given, by an entry or a preset.
  std::map<std::string, std::string, std::less<>> places;
  std::vector<const preset*> presets;
  /// Other keys that may stand where the entries do, for an error to suggest.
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
