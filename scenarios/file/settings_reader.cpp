#include "scenarios/file/settings_reader.hpp"

#include <fmt/format.h>

#include "files/input/foreign_words.hpp"
#include "model/families/outbox/family.hpp"
#include "scenarios/file/families.hpp"

namespace outboxlab::scenarios {
namespace {

/// The whole dotted key as it was typed. TOML parses a key such as `max.poll.records` as nested tables.
std::string full_path(entry given) {
  while (given.node->is_table() && !given.node->as_table()->empty()) {
    given = entries_of(*given.node->as_table(), given.path + ".").front();
  }
  return given.path;
}

}  // namespace

settings_reader::settings_reader(const model::family& family) : family_(&family) { declare(family.settings); }

void settings_reader::declare(const std::vector<model::setting>& more) {
  for (const model::setting& each : more) {
    values[each.path] = each.initial;
    settings_.push_back(&each);
  }
}

// The library's preset is applied second, so that it overrides the broker's preset, for example in producer settings.
void settings_reader::read_presets(std::vector<entry>& entries, mistakes& found) {
  for (const std::string_view selector : {"broker.like", "like"}) {
    if (const std::optional<entry> named = take(entries, selector)) {
      found.attempt([&] { read_preset(*named, selector); });
    }
  }
  preset_values = values;
}

void settings_reader::read_preset(const entry& named, std::string_view selector) {
  if (!model::outbox::is_outbox(*family_)) {
    throw named.error(fmt::format("belongs to family \"{}\"", model::outbox::outbox_family().name));
  }
  const preset& used = preset_named_by(named, selector);
  presets.push_back(&used);
  for (entry each : flattened(used.tables)) {
    each.where = fmt::format("{} (preset {})", named.where, used.name);
    read_setting(each);
  }
}

void settings_reader::finish_presets() {
  for (const preset* used : presets) {
    const bool broker_retries = values.at("consumer.ack") != model::value("after-store");
    for (const entry& each : entries_of(used->redelivery, "consumer.")) {
      if (broker_retries) {
        const model::value given = preset_values[each.path] = each.value_for(setting_for(each));
        values[each.path] = places.contains(each.path) ? values[each.path] : given;
      }
    }
  }
}

void settings_reader::read(const entry& given) {
  if (given.node->is_table() && given.node->as_table()->empty()) {
    words tables = names_of(settings_, &model::setting::table);
    tables.insert(tables.end(), {"expect", "recorded"});
    mention(tables[require_match("table", given.path, tables, given.where)]);
  } else {
    explicit_settings.insert(read_setting(given));
  }
}

const std::string& settings_reader::read_setting(const entry& given) {
  const model::setting& declared = setting_for(given);
  values[declared.path] = given.value_for(declared);
  places[declared.path] = given.where;
  mention(declared.table());
  return declared.path;
}

/// Sets the table's `enabled` key to true, unless it is already set. A table's presence switches its feature on.
void settings_reader::mention(std::string_view table) {
  const auto switch_on = values.find(fmt::format("{}.enabled", table));
  if (switch_on != values.end() && !places.contains(switch_on->first)) {
    switch_on->second = true;
  }
}

const model::setting& settings_reader::setting_for(const entry& given) const {
  words paths = names_of(settings_, &model::setting::path);
  if (const auto own = match(given.path, paths)) {
    return *settings_[*own];
  }
  for (const model::family* other : families()) {
    if (match(given.path, names_of(other->settings, &model::setting::path))) {
      throw given.error(fmt::format(R"(is a setting of family "{}", but this scenario's family is "{}")", other->name,
                                    family_->name));
    }
  }
  require_right_place(given);
  paths.insert(paths.end(), other_keys.begin(), other_keys.end());
  const auto meaning = model::outbox::is_outbox(*family_) ? translate_key(full_path(given)) : std::nullopt;
  throw input_error(given.where, meaning ? fmt::format("unknown key {:?}; {}", full_path(given), *meaning)
                                         : unknown("key", given.path, paths));
}

/// Throws a specific error for a known name that is written in the wrong place or form.
void settings_reader::require_right_place(const entry& given) const {
  if (match(given.path, names_of(settings_, &model::setting::table))) {
    throw given.error(fmt::format("is a table; write its settings under one [{}]", given.path));
  }
  if (within(given, "inject") || within(given, "request")) {
    throw given.error("cannot be set alone; write an [[inject]] or a [[request]] in the file");
  }
  const std::string key = given.path.substr(given.path.find('.') + 1);
  if (match(key, {"format", "title", "family", "like"})) {
    throw given.error(fmt::format("is unknown; `{}` goes at the top of the file, above the first table", key));
  }
  if (match(key, {"pods", "unmatched", "start", "on"})) {
    throw given.error(fmt::format("is unknown; `{}` goes straight under [services.NAME]", key));
  }
}

}  // namespace outboxlab::scenarios
