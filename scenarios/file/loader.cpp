#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <list>

#include "scenarios/file/families.hpp"
#include "scenarios/file/foreign_words.hpp"
#include "scenarios/file/presets.hpp"
#include "scenarios/file/script.hpp"

namespace outboxlab::scenarios {
namespace {

bool is(const entry& given, std::string_view path) { return match(given.path, {path}).has_value(); }

/// The rest of the path, if it lies in the table.
std::optional<std::string> within(const entry& given, std::string_view table) {
  const std::size_t dot = given.path.find('.');
  const bool inside = dot != std::string::npos && match(given.path.substr(0, dot), {table});
  return inside ? std::optional(given.path.substr(dot + 1)) : std::nullopt;
}

/// Lists the keys inside tables under their dotted paths. An empty table is listed itself, as it may switch a feature
/// on.
std::vector<entry> flattened(const toml::table& document) {
  std::vector<entry> entries;
  for (const entry& top : entries_of(document)) {
    const toml::table* table = top.node->as_table();
    if (table == nullptr || table->empty() || is(top, "inject") || is(top, "request")) {
      entries.push_back(top);
    } else {
      std::ranges::copy(entries_of(*table, top.path + "."), std::back_inserter(entries));
    }
  }
  return entries;
}

/// TOML takes a key such as `max.poll.records` for tables within tables.
std::string full_path(entry given) {
  while (given.node->is_table() && !given.node->as_table()->empty()) {
    given = entries_of(*given.node->as_table(), given.path + ".").front();
  }
  return given.path;
}

class loader {
 public:
  loader(source given, const std::vector<const model::family*>& known)
      : families_(known), read_{.from = std::move(given)} {}

  scenario load() && {
    gather_entries();
    read_header();
    read_presets();
    for (const entry& each : entries_) {
      mistakes_.attempt([&] { read_entry(each); });
    }
    finish_presets();
    if (build_design()) {
      mistakes_.attempt([this] { requests_ ? read_requests(*requests_, read_) : void(); });
      mistakes_.attempt([this] { injections_ ? read_injections(*injections_, read_) : void(); });
    }
    mistakes_.raise();
    warn_of_unused_settings();
    warn_of_undone_presets();
    if (read_.from.text.empty() && read_.from.overrides.empty()) {
      read_.warnings.emplace_back("the file is empty, so this is the textbook design");
    }
    return std::move(read_);
  }

 private:
  void gather_entries() {
    entries_ = flattened(documents_.emplace_back(parse_toml(read_.from.text, read_.from.name)));
    words paths;
    for (const entry& each : entries_) {
      if (within(each, "programs")) {
        throw input_error(read_.from.name, "this is a drill file; give it to `outboxlab drill`");
      }
      if (paths.size() < 1000 && match(each.path, paths)) {
        mistakes_.add(each.error("is given twice"));
      }
      paths.push_back(each.path);
    }
    for (const std::string& each : read_.from.overrides) {
      mistakes_.attempt([&] { entries_.push_back(override_from(each)); });
    }
  }

  entry override_from(const std::string& typed) {
    const std::string where = "--set " + typed;
    const std::size_t equals = typed.find('=');
    if (equals == std::string::npos) {
      throw input_error(where, "write table.key=value, such as relay.count=2");
    }
    const std::string value = boost::trim_copy(typed.substr(equals + 1));
    toml::table& document = documents_.emplace_back();
    try {
      document = parse_toml("value = " + value, where);
    } catch (const input_error& /*a_bare_word*/) {
      document.insert("value", value);
    }
    return {boost::trim_copy(typed.substr(0, equals)), document.get("value"), where};
  }

  /// Removes the entries for a path, and returns the last.
  std::optional<entry> take(std::string_view path) {
    std::optional<entry> last;
    std::erase_if(entries_, [&](const entry& each) { return is(each, path) && (last = each, true); });
    return last;
  }

  void read_header() {
    if (const auto format = take("format"); format && format->count(1, 1'000'000) > file_format) {
      throw format->error(fmt::format("is {}, but this outboxlab reads formats up to {}; upgrade it",
                                      format->count(1, 1'000'000), file_format));
    }
    if (const auto title = take("title")) {
      mistakes_.attempt([&] { read_.title = title->text(); });
    }
    const auto family = take("family");
    read_.family = families_[family ? family->one_of("family", names_of(families_, &model::family::name)) : 0];
    for (const model::setting& each : read_.family->settings) {
      read_.values[each.path] = each.initial;
    }
    read_.stated.resize(read_.family->claims.size());
    requests_ = take("request");
    injections_ = take("inject");
  }

  /// A library's settings, such as its producer's, go over those of the broker.
  void read_presets() {
    for (const std::string_view selector : {"broker.like", "like"}) {
      if (const std::optional<entry> named = take(selector)) {
        mistakes_.attempt([&] { read_preset(*named, selector); });
      }
    }
    read_.preset_values = read_.values;
  }

  void read_preset(const entry& named, std::string_view selector) {
    if (read_.family->name != families().front()->name) {
      throw named.error(fmt::format("belongs to family \"{}\"", families().front()->name));
    }
    const preset& used = preset_named_by(named, selector);
    read_.presets.push_back(&used);
    read_.preset_notes.push_back(
        fmt::format("{} follows {}. It does not model: {}", used.name, used.follows, used.leaves_out));
    for (entry each : flattened(used.tables)) {
      each.where = fmt::format("{} (preset {})", named.where, used.name);
      read_setting(each);
    }
  }

  /// The part of the presets that depends on what the file has set.
  void finish_presets() {
    for (const preset* used : read_.presets) {
      const bool broker_retries = read_.values.at("consumer.ack") != model::value("after-store");
      for (const entry& each : entries_of(used->redelivery, "consumer.")) {
        if (broker_retries) {
          const model::value given = read_.preset_values[each.path] = each.value_for(setting_for(each));
          read_.values[each.path] = places_.contains(each.path) ? read_.values[each.path] : given;
        }
      }
      if (used->selector == "like" && !places_.contains("consumer.dedupe")) {
        read_.premises.push_back(
            fmt::format("The preset {} has no model of the library's consumer. The lab's inbox stands in; set "
                        "consumer.dedupe to describe yours.",
                        used->name));
      }
    }
  }

  void read_entry(const entry& given) {
    if (const auto claim = within(given, "expect")) {
      const std::size_t index =
          require_match("claim", *claim, names_of(read_.family->claims, &sim::claim::name), given.where);
      read_.stated[index] =
          given.one_of("verdict", {"holds", "violated"}) == 0 ? sim::verdict::holds : sim::verdict::violated;
    } else if (const auto key = within(given, "recorded")) {
      recording& recorded = read_.recorded ? *read_.recorded : read_.recorded.emplace();
      const bool is_claim = require_match("key in [recorded]:", *key, {"claim", "history_hash"}, given.where) == 0;
      (is_claim ? recorded.claim : recorded.history_hash) = given.text();
    } else if (given.node->is_table() && given.node->as_table()->empty()) {
      words tables = names_of(read_.family->settings, &model::setting::table);
      tables.insert(tables.end(), {"expect", "recorded"});
      mention(tables[require_match("table", given.path, tables, given.where)]);
    } else {
      read_.explicit_settings.insert(read_setting(given));
    }
  }

  const std::string& read_setting(const entry& given) {
    const model::setting& declared = setting_for(given);
    read_.values[declared.path] = given.value_for(declared);
    places_[declared.path] = given.where;
    mention(declared.table());
    return declared.path;
  }

  /// A table with an `enabled` key is switched on by its presence.
  void mention(std::string_view table) {
    const auto switch_on = read_.values.find(fmt::format("{}.enabled", table));
    if (switch_on != read_.values.end() && !places_.contains(switch_on->first)) {
      switch_on->second = true;
    }
  }

  [[nodiscard]] const model::setting& setting_for(const entry& given) const {
    words paths = names_of(read_.family->settings, &model::setting::path);
    if (const auto own = match(given.path, paths)) {
      return read_.family->settings[*own];
    }
    for (const model::family* other : families()) {
      if (match(given.path, names_of(other->settings, &model::setting::path))) {
        throw given.error(fmt::format(R"(is a setting of family "{}", but this scenario's family is "{}")", other->name,
                                      read_.family->name));
      }
    }
    require_right_place(given);
    paths.insert(paths.end(), {"format", "title", "family", "like", "broker.like", "inject", "request"});
    const std::vector<std::string> expectations = expectation_paths();
    paths.insert(paths.end(), expectations.begin(), expectations.end());
    const bool is_outbox = read_.family->name == families().front()->name;
    const auto meaning = is_outbox ? translate_key(full_path(given)) : std::nullopt;
    throw input_error(given.where, meaning ? fmt::format("unknown key {:?}; {}", full_path(given), *meaning)
                                           : unknown("key", given.path, paths));
  }

  /// For the right name in the wrong form.
  void require_right_place(const entry& given) const {
    if (match(given.path, names_of(read_.family->settings, &model::setting::table))) {
      throw given.error(fmt::format("is a table; write its settings under one [{}]", given.path));
    }
    if (within(given, "inject") || within(given, "request")) {
      throw given.error("cannot be set alone; write an [[inject]] or a [[request]] in the file");
    }
    if (const std::string key = given.path.substr(given.path.find('.') + 1);
        match(key, {"format", "title", "family", "like"})) {
      throw given.error(fmt::format("is unknown; `{}` goes at the top of the file, above the first table", key));
    }
  }

  [[nodiscard]] std::vector<std::string> expectation_paths() const {
    std::vector<std::string> paths;
    for (const sim::claim& each : read_.family->claims) {
      paths.push_back(fmt::format("expect.{}", each.name));
    }
    return paths;
  }

  bool build_design() try {
    read_.build();
    return true;
  } catch (const model::bad_design& refused) {
    // After another mistake, the design is not the one that was meant.
    if (const auto place = places_.find(refused.path); !mistakes_.any()) {
      mistakes_.add({place != places_.end() ? place->second : read_.from.name, refused.what()});
    }
    return false;
  }

  void warn_of_unused_settings() {
    const std::vector<model::setting>& settings = read_.family->settings;
    for (const model::setting& each : settings) {
      if (read_.values.at(each.path) != read_.preset_values.at(each.path) && !applies(each, settings, read_.values)) {
        read_.warnings.push_back(
            fmt::format("{} has no effect here: {}", each.path, why_unused(each, settings, read_.values)));
      }
    }
  }

  /// A replay file writes out every setting, and so overrides a preset that is added later. Say so.
  void warn_of_undone_presets() {
    words undone;
    for (const model::setting& each : read_.family->settings) {
      if (read_.values.at(each.path) == each.initial && read_.preset_values.at(each.path) != each.initial) {
        undone.push_back(each.path);
      }
    }
    if (!undone.empty() && !read_.from.from_catalog) {
      read_.warnings.push_back(fmt::format(
          "the preset does not count for these, which are set back to their defaults: {}", fmt::join(undone, ", ")));
    }
  }

  const std::vector<const model::family*>& families_;
  scenario read_;
  mistakes mistakes_;
  std::list<toml::table> documents_;
  std::vector<entry> entries_;
  std::optional<entry> requests_;
  std::optional<entry> injections_;

  /// Where each setting was last given.
  std::map<std::string, std::string, std::less<>> places_;
};

}  // namespace

scenario load(source given) { return load(std::move(given), families()); }

scenario load(source given, const std::vector<const model::family*>& known) {
  return loader(std::move(given), known).load();
}

}  // namespace outboxlab::scenarios
