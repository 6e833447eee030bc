#include "drill/config/drill_file.hpp"

#include <fmt/format.h>

#include "drill/config/claims.hpp"
#include "drill/config/tables.hpp"
#include "files/input/overrides.hpp"
#include "files/input/reading.hpp"

namespace outboxlab::drill {
namespace {

void read_expectations(const entry* given, drill_file& file) {
  const words claims = names_of(file.claims, &sim::claim::name);
  file.stated.resize(claims.size());
  words keys = claims;
  // [expect] cannot switch off `drains`, as a run that has not drained proves nothing.
  std::erase(keys, claims[drains_claim()]);
  const keyed_table table(table_or_none(given), "[expect]", keys);
  for (std::size_t index = 0; index < claims.size(); ++index) {
    if (const entry* stated = table[claims[index]]) {
      file.stated[index] = scenarios::expectation_in(*stated);
      if (file.stated[index] != scenarios::expectation::ignore &&
          std::ranges::count(claims_beyond_a_drill, claims[index]) > 0) {
        throw stated->error("cannot be judged from what a drill sees; use `check`, or `audit` with your logs");
      }
      const bool lacks_keys = (index < drains_claim() && !file.observe.follows_tokens()) ||
                              (index == same_outcome_claim() && file.observe.state.empty()) ||
                              (index == recovery_claim() && !file.observe.within);
      if (file.stated[index] != scenarios::expectation::ignore && lacks_keys) {
        throw stated->error(
            fmt::format("needs `{}` in [observe]",
                        index < drains_claim() ? "applied" : (index == recovery_claim() ? "within" : "state")));
      }
    }
  }
}

/// Reads [recorded]. A finding saved by revision 1 has no such table, so its claim is read from its first line.
std::optional<scenarios::recording> recording_in(const entry* given, std::string_view text, const drill_file& file) {
  if (given != nullptr) {
    scenarios::recording recorded;
    for (const entry& each : files::entries_of(given->table())) {
      scenarios::read_recording(each, each.path, file.claims, recorded);
    }
    return recorded;
  }
  for (const sim::claim& each : file.claims) {
    if (text.starts_with(fmt::format("# {} is violated:", each.name))) {
      return scenarios::recording{std::string(each.name)};
    }
  }
  return std::nullopt;
}

/// Tells the servers what the other tables say about them.
void complete_settings(drill_file& file) {
  bool is_first_broker = true;
  for (auto& [kind, settings, address] : file.servers) {
    if (kind->role == server_role::broker && std::exchange(is_first_broker, false)) {
      settings.queues = {file.send.by == sending::way::publish ? file.send.target : located{}, file.observe.queue};
      std::erase_if(settings.queues, std::logical_not());
    }
    std::ranges::copy(file.observe.tables(), std::back_inserter(settings.observed_tables));
    settings.longest_fault = file.bounds.longest;
    // Making the server object validates the settings; the object itself is not needed.
    kind->make_server(settings);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): the parser has limited the depth
void refuse_blanks(const toml::node& node, files::mistakes& found) {
  if (const std::string text = node.value_or(std::string()); text.starts_with(blank_mark)) {
    found.add({files::place_of(node), "this line must be filled in" + text.substr(blank_mark.size())});
  } else if (const toml::table* table = node.as_table()) {
    for (const entry& each : files::entries_of(*table)) {
      refuse_blanks(*each.node, found);
    }
  } else if (const toml::array* list = node.as_array()) {
    for (const toml::node& each : *list) {
      refuse_blanks(each, found);
    }
  }
}

/// Reads the tables in stages. A table is read only if the tables that it refers to have no mistake.
void read_tables_of(const keyed_table& top, drill_file& file) {
  files::mistakes found;
  const bool has_servers = found.attempt([&] { read_servers(top, file); });
  found.attempt([&] { read_programs(top, file); });
  const bool has_observations = has_servers && found.attempt([&] { read_observations(top, file); });
  const bool has_workload = has_observations && found.attempt([&] { read_workload(top, file); });
  found.attempt([&] { read_bounds(top, file); });
  if (has_workload) {
    found.attempt([&] { complete_settings(file); });
    found.attempt([&] { read_script(top, file); });
    found.attempt([&] { read_expectations(top["expect"], file); });
    if (const entry* list = top["accept"]) {
      found.attempt([&] { file.accepted = scenarios::read_acceptances(*list, file.claims, file.stated); });
    }
  }
  found.raise();
}

}  // namespace

std::vector<const host*> drill_file::hosts() const {
  std::vector<const host*> found;
  std::ranges::transform(servers, std::back_inserter(found), [](const server_choice& each) { return &each.address; });
  std::ranges::transform(programs, std::back_inserter(found), [](const program& each) { return &each.address; });
  std::erase_if(found, [](const host* each) { return each->ports.empty(); });
  return found;
}

message_set messages_of(const sim::plan& planned, request_kind kind) {
  message_set messages = 0;
  for (const sim::request& each : planned.requests) {
    messages |= each.kind == sim::number(kind) ? set_of(each.id) : 0;
  }
  return messages;
}

drill_file read_drill_file(const std::string& path, const std::vector<std::string>& overrides) {
  using namespace std::chrono_literals;
  const std::string text = files::read_file(path, files::largest_file);
  drill_file file{
      .name = path, .claims = drill_claims(), .document = std::make_shared<toml::table>(files::parse_toml(text, path))};
  std::ranges::for_each(overrides, [&file](const std::string& each) {
    files::override_flag(each, "programs.relay.count=2").apply_to(*file.document);
  });
  if (!file.document->contains(files::spelling_in(*file.document, "send"))) {
    throw input_error(path, "a drill file needs the table [send]; for a scenario file, use `check`");
  }
  files::mistakes blanks;
  refuse_blanks(*file.document, blanks);
  blanks.raise();
  const keyed_table top(*file.document, "",
                        with_keys_of_protocols({"format", "title", "folder", "build", "setup", "setup_timeout",
                                                "servers", "programs", "send", "observe", "invariant", "faults",
                                                "expect", "accept", "recorded", "request", "inject"},
                                               &protocol::table));
  if (const entry* format = top["format"]; format != nullptr && format->count(1, 1'000'000) > scenarios::file_format) {
    throw format->error("is newer than this outboxlab reads; upgrade it");
  }
  file.title = located_in(top["title"]).text;
  std::filesystem::path saved_in = weakly_canonical(std::filesystem::absolute(path).parent_path());
  // A later drill moves old findings to the subfolder "stale". Their `folder` still starts from where they were saved.
  if (saved_in.filename() == "stale" && top["recorded"] != nullptr) {
    saved_in = saved_in.parent_path();
  }
  file.folder = weakly_canonical(saved_in / located_in(top["folder"]).text);
  if (!is_directory(file.folder)) {
    throw top["folder"]->error("is " + file.folder.string() + ", which is no folder");
  }
  file.build = located_in(top["build"]);
  file.setup = located_in(top["setup"]);
  if (const entry* limit = top["setup_timeout"]) {
    file.setup_timeout = limit->length(100ms, 24h);
  }
  read_tables_of(top, file);
  file.recorded = recording_in(top["recorded"], text, file);
  return file;
}

}  // namespace outboxlab::drill
