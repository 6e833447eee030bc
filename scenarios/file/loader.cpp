#include <fmt/format.h>
#include <fmt/ranges.h>

#include <list>

#include "files/input/overrides.hpp"
#include "model/families/outbox/family.hpp"
#include "model/sagas/flow.hpp"
#include "model/sagas/mixed_outcomes.hpp"
#include "scenarios/file/families.hpp"
#include "scenarios/file/rules_reader.hpp"
#include "scenarios/file/script.hpp"
#include "scenarios/file/settings_reader.hpp"

namespace outboxlab::scenarios {
namespace {

class loader {
 public:
  loader(source given, const std::vector<const model::family*>& known)
      : families_(known), read_{.from = std::move(given)} {}

  scenario load() && {
    gather_entries();
    read_header();
    const std::optional<entry> acceptances = take(entries_, "accept");
    read_design();
    if (acceptances) {
      mistakes_.attempt([&] { read_.accepted = read_acceptances(*acceptances, read_.family->claims, read_.stated); });
    }
    if (build_design()) {
      refuse_meaningless_settings();
      if (requests_) {
        mistakes_.attempt([this] { read_requests(*requests_, read_); });
      }
      if (injections_) {
        mistakes_.attempt([this] { read_injections(*injections_, read_); });
      }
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
    document_ = parse_toml(read_.from.text, read_.from.name);
    entries_ = flattened(document_, {"inject", "request", "outcome", "accept"});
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
      mistakes_.attempt([&] {
        entries_.push_back(overrides_.emplace_back(each, "relay.count=2").as_entry());
        has_preset_from_override_ |= match(entries_.back().path, {"like", "broker.like"}).has_value();
      });
    }
  }

  void read_header() {
    if (const auto format = take(entries_, "format"); format && format->count(1, 1'000'000) > file_format) {
      throw format->error(fmt::format("is {}, but this outboxlab reads formats up to {}; upgrade it",
                                      format->count(1, 1'000'000), file_format));
    }
    if (const auto title = take(entries_, "title")) {
      mistakes_.attempt([&] { read_.title = title->text(); });
    }
    const auto family = take(entries_, "family");
    read_.family = families_[family ? family->one_of("family", names_of(families_, &model::family::name)) : 0];

    read_.stated.resize(read_.family->claims.size());
    requests_ = take(entries_, "request");
    injections_ = take(entries_, "inject");
  }

  void read_design() {
    const bool may_be_system = read_.family->name == families().front()->name;
    std::vector<service_entries> services =
        may_be_system ? take_services(entries_, mistakes_) : std::vector<service_entries>();
    if (!services.empty()) {
      mistakes_.attempt(
          [&] { read_.system = std::make_shared<model::sagas::system>(take_system(services, entries_)); });
    }
    std::erase_if(entries_, [&](const entry& each) {
      const bool is_of_a_system = may_be_system && (within(each, "topics") || match(each.path, {"outcome"}));
      if (is_of_a_system && services.empty()) {
        mistakes_.add(each.error("is for a system, and there is no [services.NAME]"));
      }
      return is_of_a_system;
    });

    settings_reader top(*read_.family);
    top.other_keys = {"format", "title", "family", "like", "broker.like", "inject", "request", "outcome", "accept"};
    for (const sim::claim& each : read_.family->claims) {
      top.other_keys.push_back(fmt::format("expect.{}", each.name));
    }
    top.read_presets(entries_, mistakes_);
    for (const entry& each : entries_) {
      mistakes_.attempt([&] { read_entry(each, top); });
    }
    const settings_reader defaults = top;
    top.finish_presets();
    read_.values = top.values;
    read_.preset_values = top.preset_values;
    read_.explicit_settings = top.explicit_settings;
    places_ = top.places;
    note_presets(top);
    read_.presets = top.presets;
    if (!services.empty()) {
      read_services(services, defaults);
    }
  }

  void read_entry(const entry& given, settings_reader& settings) {
    if (const auto claim = within(given, "expect")) {
      const std::size_t index =
          require_match("claim", *claim, names_of(read_.family->claims, &sim::claim::name), given.where);
      read_.stated[index] = expectation_in(given);
    } else if (const auto key = within(given, "recorded")) {
      read_recording(given, *key, read_.family->claims, read_.recorded ? *read_.recorded : read_.recorded.emplace());
    } else {
      settings.read(given);
    }
  }

  /// Adds a note for each preset: which product it models, and what it omits. Skips presets that are already in use.
  void note_presets(const settings_reader& settings) {
    for (const preset* used : settings.presets) {
      if (std::ranges::count(read_.all_presets(), used) > 0) {
        continue;
      }
      read_.preset_notes.push_back(
          fmt::format("{} follows {}. It does not model: {}", used->name, used->follows, used->leaves_out));
      if (used->selector == "like" && leaves_dedupe_unsaid(*used, settings)) {
        read_.premises.push_back(
            fmt::format("The preset {} has no model of the library's consumer. The lab's inbox stands in; set "
                        "consumer.dedupe to describe yours.",
                        used->name));
      }
    }
  }

  /// Whether the user has left consumer.dedupe unset. A saved run lists every setting, so there the default value
  /// counts as unset.
  [[nodiscard]] bool leaves_dedupe_unsaid(const preset& used, const settings_reader& settings) const {
    const std::string path = "consumer.dedupe";
    return !settings.places.contains(path) ||
           (read_.recorded && !used.tables.at_path(path) &&
            settings.values.at(path) == find_setting(read_.family->settings, path)->initial);
  }

  void read_services(std::vector<service_entries>& services, const settings_reader& defaults) {
    static const std::vector<model::setting> of_members = model::settings_of<model::outbox::member_config>();
    const auto family = std::make_shared<model::family>(*read_.family);
    read_.own_family = family;
    for (std::size_t index = 0; index < services.size(); ++index) {
      settings_reader own = defaults;
      own.declare(of_members);
      own.explicit_settings.clear();
      own.other_keys = {"start", "on", "like", "broker.like"};
      own.read_presets(services[index].entries, mistakes_);
      for (const entry& each : services[index].entries) {
        mistakes_.attempt([&] { read_entry_of_service(each, own); });
      }
      own.finish_presets();
      note_presets(own);
      // A pod runs its service's relay, unless the service itself says otherwise.
      if (own.values.at("pods") != model::value(std::int64_t{0}) && !own.explicit_settings.contains("relay.runs_in")) {
        own.values["relay.runs_in"] = "service";
      }
      if (read_.system->has_rules()) {
        read_.service_presets[read_.system->services[index].name].assign(
            own.presets.begin() + std::ssize(defaults.presets), own.presets.end());
        own.values["external.enabled"] = read_.system->services[index].calls_outside();
        add_settings_of_service(index, services[index].where, own, defaults, *family);
      }
    }
    read_.family = family.get();
    for (const std::string_view each : read_.system->has_rules() ? untaken_messages(*read_.system) : words()) {
      read_.warnings.push_back(fmt::format("no rule takes the message {}", each));
    }
    std::ranges::move(mixed_outcomes(*read_.system), std::back_inserter(read_.warnings));
    places_["services"] = services.front().where;
  }

  static void read_entry_of_service(const entry& given, settings_reader& own) {
    const bool is_shared = within(given, "faults") || within(given, "expect") ||
                           (within(given, "workload") && !match(given.path, {"workload.writers"}));
    if (is_shared) {
      throw given.error("is for the whole system, so it goes at the top level, and not under a service");
    }
    own.read(given);
  }

  void add_settings_of_service(std::size_t index, const std::string& where, const settings_reader& own,
                               const settings_reader& defaults, model::family& into) {
    const std::size_t prefix = model::outbox::settings_prefix(read_.system->services[index]).size();
    for (model::setting& each : model::outbox::settings_of_service(*read_.system, index)) {
      const std::string local = each.path.substr(prefix);
      const model::value& given = read_.values[each.path] = own.values.at(local);
      read_.preset_values[each.path] = own.explicit_settings.contains(local) ? own.preset_values.at(local) : given;
      if (own.explicit_settings.contains(local)) {
        read_.explicit_settings.insert(each.path);
      } else if (defaults.values.contains(local) && given == read_.values.at(local) && local != "external.enabled") {
        read_.inherited[each.path] = local;
      }
      const auto place = own.places.find(local);
      places_[each.path] = place != own.places.end() ? place->second : where;
      into.settings.push_back(std::move(each));
    }
  }

  bool build_design() try {
    // If a system's rules had a mistake, no rules were kept, so there is no design to build.
    if (read_.own_family && !read_.system->has_rules()) {
      return false;
    }
    read_.build();
    return true;
  } catch (const model::bad_design& refused) {
    // Report this error only if it is the first. An earlier error may have caused it.
    if (const auto place = places_.find(refused.path); !mistakes_.any()) {
      mistakes_.add({place != places_.end() ? place->second : read_.from.name, refused.what()});
    }
    return false;
  }

  /// The service settings that inherit this top-level setting. If there are none, returns the top-level setting itself.
  [[nodiscard]] std::vector<std::string> followers_of(const std::string& path) const {
    std::vector<std::string> followers;
    for (const auto& [own, top_level] : read_.inherited) {
      if (top_level == path) {
        followers.push_back(own);
      }
    }
    return followers.empty() ? std::vector{path} : followers;
  }

  /// Rejects settings that mean nothing in this design. A saved run is exempt, because it lists every setting.
  void refuse_meaningless_settings() {
    const auto& reasons = read_.model->meaningless_settings;
    for (const std::string& path : read_.explicit_settings) {
      const std::vector<std::string> followers = followers_of(path);
      if (!read_.recorded && std::ranges::all_of(followers, [&](const auto& each) { return reasons.contains(each); }) &&
          read_.values.at(path) != find_setting(read_.family->settings, path)->initial) {
        mistakes_.add(
            {places_.at(path), fmt::format("{} means nothing here: {}", path, reasons.at(followers.front()))});
      }
    }
  }

  void warn_of_unused_settings() {
    const std::vector<model::setting>& settings = read_.family->settings;
    for (const model::setting& each : settings) {
      if (read_.values.at(each.path) == read_.preset_values.at(each.path)) {
        continue;
      }
      std::vector<std::string> reasons;
      for (const std::string& path : followers_of(each.path)) {
        reasons.push_back(why_unused(*find_setting(settings, path), settings, read_.values));
      }
      if (std::ranges::none_of(reasons, &std::string::empty)) {
        read_.warnings.push_back(fmt::format("{} has no effect here: {}", each.path, reasons.front()));
      }
    }
  }

  /// Warns if --set adds a preset to a saved run. A saved run lists every setting, and so overrides the preset.
  void warn_of_undone_presets() {
    if (!read_.recorded || !has_preset_from_override_) {
      return;
    }
    words undone;
    for (const model::setting& each : read_.family->settings) {
      if (!each.path.starts_with("services.") && read_.values.at(each.path) == each.initial &&
          read_.preset_values.at(each.path) != each.initial) {
        undone.push_back(each.path);
      }
    }
    if (!undone.empty()) {
      read_.warnings.push_back(fmt::format(
          "the preset does not count for these, which are set back to their defaults: {}", fmt::join(undone, ", ")));
    }
  }

  const std::vector<const model::family*>& families_;
  scenario read_;
  mistakes mistakes_;
  toml::table document_;
  std::list<override_flag> overrides_;
  std::vector<entry> entries_;
  std::optional<entry> requests_;
  std::optional<entry> injections_;
  bool has_preset_from_override_ = false;

  /// Where each setting was last given.
  std::map<std::string, std::string, std::less<>> places_;
};

}  // namespace

scenario load(source given) { return load(std::move(given), families()); }

scenario load(source given, const std::vector<const model::family*>& known) {
  return loader(std::move(given), known).load();
}

}  // namespace outboxlab::scenarios
