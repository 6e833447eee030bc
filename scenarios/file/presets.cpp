#include "scenarios/file/presets.hpp"

#include "scenarios/file/embedded.hpp"

namespace outboxlab::scenarios {

const std::vector<preset>& presets() {
  static const std::vector<preset> all = [] {
    std::vector<preset> read;
    for (const auto& [name, text] : preset_files()) {
      toml::table tables = parse_toml(text, "preset " + std::string(name));
      const auto take = [&tables](std::string_view key) {
        std::string said = tables[key].value_or("");
        tables.erase(key);
        return said;
      };
      preset& next =
          read.emplace_back(preset{std::string(name), take("selector"), take("follows"), take("leaves_out")});
      if (const toml::array* fixed = tables["fixed"].as_array()) {
        std::ranges::transform(*fixed, std::back_inserter(next.fixed),
                               [](const toml::node& each) { return each.value_or(""); });
      }
      if (const toml::table* redelivery = tables["redelivery"].as_table()) {
        next.redelivery = *redelivery;
      }
      tables.erase("fixed");
      tables.erase("redelivery");
      next.tables = std::move(tables);
    }
    return read;
  }();
  return all;
}

const preset& preset_named_by(const entry& given, std::string_view selector) {
  std::vector<const preset*> offered;
  for (const preset& each : presets()) {
    if (each.selector == selector) {
      offered.push_back(&each);
    } else if (given.node->is_string() && match(given.text(), {each.name})) {
      throw given.error("names a preset of another sort; write " + each.selector + " = \"" + each.name + "\"");
    }
  }
  return *offered[given.one_of("preset", names_of(offered, &preset::name))];
}

}  // namespace outboxlab::scenarios
