#include "drill/config/drill_file.hpp"

#include <fmt/format.h>

#include <sstream>

#include "drill/config/claims.hpp"
#include "drill/faults/fault_types.hpp"
#include "drill/faults/points.hpp"
#include "files/input/keyed_table.hpp"
#include "files/input/overrides.hpp"
#include "files/input/reading.hpp"
#include "scenarios/file/script.hpp"

namespace outboxlab::drill {
namespace {

using namespace std::chrono_literals;
using files::entry;
using files::keyed_table;
using files::names_of;
using files::spelling_in;
using files::words;
using sim::to_id;

located located_in(const entry* given) { return given != nullptr ? located{given->text(), given->where} : located{}; }

/// Reads a table of strings. Numbers and booleans are converted to text.
std::map<std::string, std::string> texts_in(const entry* given) {
  std::map<std::string, std::string> texts;
  for (const entry& each : given != nullptr ? files::entries_of(given->table()) : std::vector<entry>()) {
    const bool is_plain = each.node->is_number() || each.node->is_boolean();
    texts[each.path] = is_plain ? (std::ostringstream() << toml::node_view(each.node)).str() : each.text();
  }
  return texts;
}

bool is_plain_name(const std::string& name) {
  return !name.empty() && name.size() <= 40 && std::ranges::all_of(name, [](unsigned char each) {
    return std::isalnum(each) != 0 || each == '-' || each == '_';
  });
}

std::vector<program> programs_in(const entry& given) {
  constexpr std::size_t most_programs = 16;
  std::vector<program> programs;
  files::mistakes found;
  for (const entry& each : files::entries_of(given.table())) {
    found.attempt([&] {
      if (!is_plain_name(each.path) || each.path == sender_name || each.path == setup_name ||
          programs.size() == most_programs) {
        throw input_error(
            each.where,
            fmt::format(
                R"(there can be {} programs, with names of letters, digits, "-" and "_", other than "{}" and "{}")",
                most_programs, sender_name, setup_name));
      }
      const keyed_table table(each.table(), "[programs." + each.path + "]", {"run", "count", "env"});
      if (table["run"] == nullptr) {
        throw input_error(each.where, fmt::format("[programs.{}] needs `run`, the command that starts it", each.path));
      }
      const auto count = static_cast<std::size_t>(table["count"] != nullptr ? table["count"]->count(1, 8) : 1);
      programs.push_back({each.path, located_in(table["run"]), count, texts_in(table["env"])});
    });
  }
  found.raise();
  return programs;
}

sending sending_in(const entry& given, const std::vector<program>& programs) {
  const words ways{"to", "run", "sql", "publish"};
  const keyed_table table(
      given.table(), "[send]",
      {"to", "run", "sql", "publish", "path", "exchange", "headers", "body", "rollback_body", "poison_body"});
  const auto is_given = [&table](std::string_view key) { return table[key] != nullptr; };
  if (std::ranges::count_if(ways, is_given) != 1) {
    throw input_error(given.where,
                      "[send] needs just one of `to` (a program, for an HTTP POST), `run`, `sql` and `publish`");
  }
  const auto way = std::ranges::find_if(ways, is_given);
  sending send{.by = to_id<sending::way>(way - ways.begin()),
               .target = located_in(table[*way]),
               .exchange = located_in(table["exchange"]).text,
               .headers = texts_in(table["headers"])};
  if (send.by == sending::way::to && !programs.empty()) {
    send.target.text = programs[table["to"]->one_of("program", names_of(programs, &program::name))].name;
  }
  if (const entry* path = table["path"]) {
    send.path = path->text().starts_with('/') ? path->text() : "/" + path->text();
  }
  const bool has_body = send.by == sending::way::to || send.by == sending::way::publish;
  if (!has_body && is_given("body")) {
    throw table["body"]->error(fmt::format("has no use with `{}`; put {{token}} and {{key}} there", *way));
  }
  if (send.by == sending::way::publish && is_given("rollback_body")) {
    throw table["rollback_body"]->error("has no use with `publish`: what the lab publishes is committed");
  }
  const std::array texts{table[has_body ? "body" : *way], table["rollback_body"], table["poison_body"]};
  for (std::size_t kind = 0; kind < texts.size(); ++kind) {
    if (const entry* text = texts.at(kind); text != nullptr || kind == 0) {
      send.texts.at(kind) = located_in(text).text;
      if ((*send.texts.at(kind) + send.path).find("{token}") == std::string::npos) {
        throw input_error(
            (text != nullptr ? *text : given).where,
            "a request needs {token} in its text, so that the lab can follow it; put it where your tables store it");
      }
    }
  }
  return send;
}

/// Each broker has its own key for a queue in [observe]. Throws if the file uses the key of another broker.
void refuse_other_brokers_word(const keyed_table& observe, const protocol& broker) {
  for (const protocol* other : protocols()) {
    if (const entry* wrong = observe[other->queue_key]; wrong != nullptr && other->queue_key != broker.queue_key) {
      throw wrong->error(
          fmt::format("is {}'s word; {}on {}, write `{}`", other->title,
                      other->table.empty() ? "" : fmt::format("add a table [{}] to the file, or ", other->table),
                      broker.title, broker.queue_key));
    }
  }
}

/// Returns `keys`, plus the key that each protocol adds. `added` selects the member of `protocol` that holds the key.
words with_keys_of_protocols(words keys, std::string_view protocol::*added) {
  for (const protocol* each : protocols()) {
    if (!(each->*added).empty() && std::ranges::count(keys, each->*added) == 0) {
      keys.push_back(each->*added);
    }
  }
  return keys;
}

observing observing_in(const entry& given, bool may_lack_commits, const protocol& broker) {
  const keyed_table table(given.table(), "[observe]",
                          with_keys_of_protocols({"committed", "applied", "pending", "parked"}, &protocol::queue_key));
  refuse_other_brokers_word(table, broker);
  observing observe{located_in(table["committed"]),
                    {},
                    located_in(table[broker.queue_key]),
                    located_in(table["pending"]),
                    located_in(table["parked"])};
  if (const entry* applied = table["applied"]) {
    for (const entry& each : applied->items()) {
      observe.applied.push_back(located_in(&each));
    }
  }
  if (!observe.committed && !may_lack_commits) {
    throw input_error(given.where, "[observe] needs `committed`, the table in which a request's token commits");
  }
  if (observe.applied.empty() != static_cast<bool>(observe.queue) || observe.applied.size() > 8) {
    throw input_error(
        given.where,
        "[observe] needs either `applied`, up to 8 tables of effects, or `queue` or `topic`, for the lab to consume");
  }
  return observe;
}

sim::fault_bounds bounds_in(const entry* given) {
  sim::fault_bounds bounds{fault_kinds(), 2, 20s};
  const toml::table none;
  const keyed_table table(given != nullptr ? given->table() : none, "[faults]", {"kinds", "max", "longest"});
  if (const entry* kinds = table["kinds"]) {
    const model::setting declared{.path = kinds->path,
                                  .initial = std::vector<std::string>(),
                                  .choices = names_of(fault_kinds(), &sim::fault_kind::name)};
    const auto named = std::get<std::vector<std::string>>(kinds->value_for(declared));
    std::erase_if(bounds.kinds,
                  [&named](const sim::fault_kind* kind) { return std::ranges::count(named, kind->name) == 0; });
  }
  bounds.most = table["max"] != nullptr ? static_cast<std::size_t>(table["max"]->count(0, 2)) : bounds.most;
  bounds.longest = table["longest"] != nullptr ? table["longest"]->length(100ms, 1h) : bounds.longest;
  return bounds;
}

std::vector<sim::request> requests_in(const entry& list) {
  std::vector<sim::request> requests;
  read_tables(list, "request", {"key", "kind", "wave"}, most_requests, [&](const keyed_table& given) {
    sim::request& next = requests.emplace_back(sim::request{.id = to_id<sim::message_id>(requests.size() + 1),
                                                            .at = requests.empty() ? 0s : requests.back().at});
    if (const entry* key = given["key"]) {
      next.key = to_id<sim::key_id>(key->one_of("key", {"a", "b", "c", "d", "e", "f", "g", "h"}));
    }
    if (const entry* kind = given["kind"]) {
      next.kind = static_cast<std::uint8_t>(kind->one_of("kind of request", request_kinds));
    }
    if (const entry* wave = given["wave"]) {
      next.at = one_wave * (wave->count(1 + next.at / one_wave, most_requests) - 1);
    }
  });
  return requests;
}

sim::fault fault_in(const keyed_table& given, const drill_file& file) {
  if (given["node"] == nullptr || given["at"] == nullptr || given["do"] == nullptr) {
    throw given.error(
        R"(an [[inject]] needs `node`, `at` and `do`, such as "relay", "after basic.publish" and "crash")");
  }
  words programs = names_of(file.programs, &program::name);
  programs.emplace_back(sender_name);
  const std::string program(programs[given["node"]->one_of("program", programs)]);
  const std::string place = given["at"]->text();
  if (!place.starts_with("before ") && !place.starts_with("after ")) {
    throw given["at"]->error(R"(must begin with "before" or "after"; a run with --set faults.max=0 lists the points)");
  }
  std::string call = place.substr(place.find(' ') + 1);
  for (const server_choice& each : file.servers) {
    call = each.kind->normalise_call != nullptr ? each.kind->normalise_call(call) : call;
  }
  sim::fault fault = scenarios::unaddressed_fault_in(given, {fault_kinds(), file.bounds.longest, 1ms, 1h, 1000});
  fault.at = &point_at(program, place.starts_with("before") ? side::client : side::server, call);
  fault.message = given["message"] != nullptr ? message_in(*given["message"]) : sim::message_id{1};
  return fault;
}

void read_script(const keyed_table& top, drill_file& file) {
  if (const entry* requests = top["request"]) {
    file.script.requests = requests_in(*requests);
    for (const sim::request& each : file.script.requests) {
      if (!file.send.texts.at(each.kind)) {
        throw requests->error(
            fmt::format("has the kind \"{0}\", but [send] has no `{0}_body`", request_kinds[each.kind]));
      }
    }
  }
  if (const entry* injections = top["inject"]) {
    read_tables(*injections, "inject", {"node", "at", "message", "nth", "do", "for"}, 16,
                [&](const keyed_table& each) { file.script.faults.push_back(fault_in(each, file)); });
  }
}

void read_expectations(const entry* given, drill_file& file) {
  words claims = names_of(drill_claims(), &sim::claim::name);
  file.stated.resize(claims.size());
  // [expect] cannot switch off `drains`, as a run that has not drained proves nothing.
  claims.resize(drains_claim());
  const toml::table none;
  const keyed_table table(given != nullptr ? given->table() : none, "[expect]", claims);
  for (std::size_t index = 0; index < claims.size(); ++index) {
    if (const entry* stated = table[claims[index]]) {
      file.stated[index] = scenarios::expectation_in(*stated);
      if (file.stated[index] != scenarios::expectation::ignore &&
          std::ranges::count(claims_beyond_a_drill, claims[index]) > 0) {
        throw stated->error("cannot be judged from what a drill sees; use `check`, or `audit` with your logs");
      }
    }
  }
}

/// Reads [recorded]. A finding saved by revision 1 has no such table, so its claim is read from its first line.
std::optional<scenarios::recording> recording_in(const entry* given, std::string_view text) {
  if (given != nullptr) {
    scenarios::recording recorded;
    for (const entry& each : files::entries_of(given->table())) {
      scenarios::read_recording(each, each.path, drill_claims(), recorded);
    }
    return recorded;
  }
  for (const sim::claim& each : drill_claims()) {
    if (text.starts_with(fmt::format("# {} is violated:", each.name))) {
      return scenarios::recording{std::string(each.name)};
    }
  }
  return std::nullopt;
}

void read_programs(const entry* given, drill_file& file) {
  file.programs = given != nullptr ? programs_in(*given) : file.programs;
  if (file.programs.empty()) {
    throw input_error(file.name, "a drill file needs a table [programs.NAME] for each program to test");
  }
}

/// Chooses a server for each role. A server is chosen if the file has its table; otherwise the role's default is used.
void choose_servers(const keyed_table& top, drill_file& file) {
  const auto is_asked_for = [&top](const protocol* each) { return top[each->table] != nullptr; };
  for (const protocol* each : protocols()) {
    const auto takes_its_place = [&](const protocol* other) {
      return other->role == each->role && is_asked_for(other);
    };
    if (is_asked_for(each)) {
      file.servers.push_back({each, {*top[each->table]}});
    } else if (each->table.empty() && std::ranges::none_of(protocols(), takes_its_place)) {
      file.servers.push_back({each, {}});
    }
  }
}

void complete_settings(server_choice& chosen, const drill_file& file) {
  server_settings& settings = chosen.settings;
  settings.queues = {file.send.by == sending::way::publish ? file.send.target : located{}, file.observe.queue};
  std::erase_if(settings.queues, std::logical_not());
  settings.observed_tables = file.observe.tables();
  settings.longest_fault = file.bounds.longest;
  // Making the server object validates the settings; the object itself is not needed.
  chosen.kind->make_server(settings);
}

void read_tables_of(const keyed_table& top, drill_file& file) {
  choose_servers(top, file);
  files::mistakes found;
  found.attempt([&] { read_programs(top["programs"], file); });
  found.attempt([&] { file.send = sending_in(*top["send"], file.programs); });
  const bool knows_how_to_send = !found.any();
  found.attempt([&] {
    file.observe = observing_in(*top["observe"], !knows_how_to_send || file.send.by == sending::way::publish,
                                *file.server_for(server_role::broker));
  });
  found.attempt([&] { file.bounds = bounds_in(top["faults"]); });
  for (server_choice& each : file.servers) {
    found.attempt([&] { complete_settings(each, file); });
  }
  if (knows_how_to_send) {
    found.attempt([&] { read_script(top, file); });
  }
  found.attempt([&] { read_expectations(top["expect"], file); });
  found.raise();
}

}  // namespace

message_set messages_of(const sim::plan& planned, request_kind kind) {
  message_set messages = 0;
  for (const sim::request& each : planned.requests) {
    messages |= each.kind == sim::number(kind) ? set_of(each.id) : 0;
  }
  return messages;
}

drill_file read_drill_file(const std::string& path, const std::vector<std::string>& overrides) {
  const std::string text = files::read_file(path, files::largest_file);
  drill_file file{.name = path, .document = std::make_shared<toml::table>(files::parse_toml(text, path))};
  std::ranges::for_each(overrides, [&file](const std::string& each) {
    files::override_flag(each, "programs.relay.count=2").apply_to(*file.document);
  });
  if (!file.document->contains(spelling_in(*file.document, "send")) ||
      !file.document->contains(spelling_in(*file.document, "observe"))) {
    throw input_error(path, "a drill file needs the tables [send] and [observe]; for a scenario file, use `check`");
  }
  const keyed_table top(*file.document, "",
                        with_keys_of_protocols({"format", "title", "folder", "setup", "setup_timeout", "programs",
                                                "send", "observe", "faults", "expect", "recorded", "request", "inject"},
                                               &protocol::table));
  if (const entry* format = top["format"]; format != nullptr && format->count(1, 1'000'000) > scenarios::file_format) {
    throw format->error("is newer than this outboxlab reads; upgrade it");
  }
  file.title = located_in(top["title"]).text;
  file.folder = weakly_canonical(std::filesystem::absolute(path).parent_path() / located_in(top["folder"]).text);
  if (!is_directory(file.folder)) {
    throw top["folder"]->error("is " + file.folder.string() + ", which is no folder");
  }
  file.setup = located_in(top["setup"]);
  if (const entry* limit = top["setup_timeout"]) {
    file.setup_timeout = limit->length(100ms, 24h);
  }
  file.recorded = recording_in(top["recorded"], text);
  read_tables_of(top, file);
  return file;
}

}  // namespace outboxlab::drill
