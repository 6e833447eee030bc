#include "drill/config/drill_file.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <sstream>

#include "drill/config/claims.hpp"
#include "drill/faults/points.hpp"
#include "drill/protocols/postgres/sql_text.hpp"
#include "files/input/keyed_table.hpp"
#include "files/input/reading.hpp"
#include "scenarios/file/script.hpp"

namespace outboxlab::live::drill {
namespace {

using namespace std::chrono_literals;
using files::entry;
using files::input_error;
using files::keyed_table;
using files::names_of;
using files::words;
using sim::to_id;

/// The key as the table spells it, or else as typed.
std::string spelling_in(const toml::table& table, const std::string& typed) {
  for (const auto& [key, node] : table) {
    if (files::match(typed, {key.str()})) {
      return std::string(key.str());
    }
  }
  return typed;
}

void apply_override(toml::table& document, const std::string& typed) {
  const std::string where = "--set " + typed;
  const std::size_t equals = typed.find('=');
  if (equals == std::string::npos) {
    throw input_error(where, "write table.key=value, such as programs.relay.count=2");
  }
  std::vector<std::string> path;
  boost::split(path, boost::trim_copy(typed.substr(0, equals)), boost::is_any_of("."));
  if (path.size() > 4) {
    throw input_error(where, "no key has so many parts");
  }
  toml::table* table = &document;
  for (const std::string& each : std::span(path).first(path.size() - 1)) {
    // Parsed, and not made, so that a message about it names the flag.
    table = table->emplace(spelling_in(*table, each), files::parse_toml("", where)).first->second.as_table();
    if (table == nullptr) {
      throw input_error(where, each + " is not a table");
    }
  }
  const std::string value = boost::trim_copy(typed.substr(equals + 1));
  toml::table parsed;
  try {
    parsed = files::parse_toml("value = " + value, where);
  } catch (const input_error& /*a_bare_word*/) {
    parsed = files::parse_toml("value = " + files::toml_string(value), where);
  }
  table->insert_or_assign(spelling_in(*table, path.back()), std::move(*parsed.get("value")));
}

const toml::table& table_in(const entry& given) {
  if (!given.node->is_table()) {
    throw given.error("must be a table");
  }
  return *given.node->as_table();
}

located located_in(const entry* given) { return given != nullptr ? located{given->text(), given->where} : located{}; }

/// Numbers and flags will do for text.
std::map<std::string, std::string> texts_in(const entry* given) {
  std::map<std::string, std::string> texts;
  for (const entry& each : given != nullptr ? files::entries_of(table_in(*given)) : std::vector<entry>()) {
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
  for (const entry& each : files::entries_of(table_in(given))) {
    found.attempt([&] {
      if (!is_plain_name(each.path) || each.path == sender_name || each.path == setup_name ||
          programs.size() == most_programs) {
        throw input_error(
            each.where,
            fmt::format(
                R"(there can be {} programs, with names of letters, digits, "-" and "_", other than "{}" and "{}")",
                most_programs, sender_name, setup_name));
      }
      const keyed_table table(table_in(each), "[programs." + each.path + "]", {"run", "count", "env"});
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
      table_in(given), "[send]",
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

observing observing_in(const entry& given, bool may_lack_commits, bool on_kafka) {
  const keyed_table table(table_in(given), "[observe]",
                          {"committed", "applied", "queue", "topic", "pending", "parked"});
  if (const entry* wrong = table[on_kafka ? "queue" : "topic"]) {
    throw wrong->error(on_kafka ? "is RabbitMQ's word; on Kafka, write `topic`"
                                : "is Kafka's word; add a table [kafka] to the file, or for RabbitMQ write `queue`");
  }
  observing observe{located_in(table["committed"]),
                    {},
                    located_in(table[on_kafka ? "topic" : "queue"]),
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

void require_topic_name(const located& name) {
  const auto is_legal = [](unsigned char each) {
    return std::isalnum(each) != 0 || each == '-' || each == '_' || each == '.';
  };
  if (name.text.size() > 249 || name.text.find_first_not_of('.') == std::string::npos ||
      !std::ranges::all_of(name.text, is_legal)) {
    throw input_error(name.where, R"(a topic's name has up to 249 letters, digits, "-", "_" and ".")");
  }
}

/// The topics that [send] and [observe] name are made too.
void read_kafka(const entry& given, drill_file& file) {
  const keyed_table table(table_in(given), "[kafka]", {"topics"});
  std::map<std::string, int>& topics = file.kafka.emplace();
  const auto add = [&topics](const located& name, std::int64_t partitions) {
    require_topic_name(name);
    topics.emplace(name.text, partitions);
  };
  if (const entry* listed = table["topics"]; listed != nullptr && listed->node->is_table()) {
    for (const entry& each : files::entries_of(table_in(*listed))) {
      if (each.node->is_table()) {
        throw each.error(R"(is a table; put a name with dots in quotes, as in "shop.orders" = 2)");
      }
      add({each.path, each.where}, each.count(1, 64));
    }
  } else if (listed != nullptr) {
    std::ranges::for_each(listed->items(), [&add](const entry& each) { add(located_in(&each), 1); });
  }
  for (const located& each :
       {file.send.by == sending::way::publish ? file.send.target : located{}, file.observe.queue}) {
    each ? add(each, 1) : void();
  }
}

sim::fault_bounds bounds_in(const entry* given) {
  sim::fault_bounds bounds{{faults::all.begin(), faults::all.end()}, 2, 20s};
  const toml::table none;
  const keyed_table table(given != nullptr ? table_in(*given) : none, "[faults]", {"kinds", "max", "longest"});
  if (const entry* kinds = table["kinds"]) {
    const model::setting declared{.path = kinds->path,
                                  .initial = std::vector<std::string>(),
                                  .choices = names_of(faults::all, &sim::fault_kind::name)};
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
  sim::fault fault{.kind = faults::all.at(given["do"]->one_of("fault", names_of(faults::all, &sim::fault_kind::name))),
                   .at = &point_at(program, place.starts_with("before") ? wire::side::client : wire::side::server,
                                   wire::statement_name(place.substr(place.find(' ') + 1))),
                   .message = given["message"] != nullptr ? message_in(*given["message"]) : sim::message_id{1},
                   .nth = static_cast<std::uint32_t>(given["nth"] != nullptr ? given["nth"]->count(1, 1000) : 1)};
  if (given["for"] != nullptr && !fault.kind->has_length) {
    throw given["for"]->error(fmt::format("means nothing: a \"{}\" has no length", fault.kind->name));
  }
  if (fault.kind->has_length) {
    fault.length = given["for"] != nullptr ? given["for"]->length(1ms, 1h) : file.bounds.longest;
  }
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
  // A run that has not drained has shown nothing, so that claim cannot be switched off.
  claims.resize(drains_claim());
  const toml::table none;
  const keyed_table table(given != nullptr ? table_in(*given) : none, "[expect]", claims);
  for (std::size_t index = 0; index < claims.size(); ++index) {
    if (const entry* stated = table[claims[index]]) {
      file.stated[index] = expectation_in(*stated);
      if (file.stated[index] != scenarios::expectation::ignore &&
          std::ranges::count(claims_beyond_a_drill, claims[index]) > 0) {
        throw stated->error("cannot be judged from what a drill sees; use `check`, or `audit` with your logs");
      }
    }
  }
}

/// A finding of revision 1 has no [recorded] table. Its first line names its claim.
std::optional<scenarios::recording> recording_in(const entry* given, std::string_view text) {
  if (given != nullptr) {
    scenarios::recording recorded;
    for (const entry& each : files::entries_of(table_in(*given))) {
      read_recording(each, each.path, drill_claims(), recorded);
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

void read_tables_of(const keyed_table& top, drill_file& file) {
  files::mistakes found;
  found.attempt([&] { read_programs(top["programs"], file); });
  found.attempt([&] { file.send = sending_in(*top["send"], file.programs); });
  const bool knows_how_to_send = !found.any();
  found.attempt([&] {
    file.observe = observing_in(*top["observe"], !knows_how_to_send || file.send.by == sending::way::publish,
                                top["kafka"] != nullptr);
  });
  if (const entry* kafka = top["kafka"]) {
    found.attempt([&] { read_kafka(*kafka, file); });
  }
  if (const entry* external = top["external"]) {
    file.has_external = found.attempt([external] { const keyed_table no_keys(table_in(*external), "[external]", {}); });
  }
  found.attempt([&] { file.bounds = bounds_in(top["faults"]); });
  found.attempt([&] { knows_how_to_send ? read_script(top, file) : void(); });
  found.attempt([&] { read_expectations(top["expect"], file); });
  found.raise();
}

}  // namespace

drill_file read_drill_file(const std::string& path, const std::vector<std::string>& overrides) {
  const std::string text = files::read_file(path, files::largest_file);
  drill_file file{.name = path, .document = std::make_shared<toml::table>(files::parse_toml(text, path))};
  std::ranges::for_each(overrides, [&file](const std::string& each) { apply_override(*file.document, each); });
  if (!file.document->contains(spelling_in(*file.document, "send")) ||
      !file.document->contains(spelling_in(*file.document, "observe"))) {
    throw input_error(path, "a drill file needs the tables [send] and [observe]; for a scenario file, use `check`");
  }
  const keyed_table top(*file.document, "",
                        {"format", "title", "folder", "setup", "setup_timeout", "programs", "send", "observe", "kafka",
                         "external", "faults", "expect", "recorded", "request", "inject"});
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

std::string finding_text(const drill_file& from, const sim::plan& planned, const std::string& story,
                         const std::filesystem::path& folder, std::size_t claim) {
  toml::table saved = *from.document;
  for (const char* key : {"format", "folder", "recorded", "request", "inject"}) {
    saved.erase(spelling_in(saved, key));
  }
  saved.insert("format", scenarios::file_format);
  saved.insert("folder", proximate(from.folder, absolute(folder)).string());
  std::string text = "# " + boost::replace_all_copy(boost::trim_right_copy(story), "\n", "\n# ") + "\n\n" +
                     (std::ostringstream() << saved).str() + "\n" +
                     scenarios::recording_text(drill_claims()[claim].name);
  for (const sim::request& each : planned.requests) {
    text += fmt::format("\n[[request]]\nkey = \"{}\"\nkind = \"{}\"\nwave = {}\n", sim::labels{}.label(each.key),
                        request_kinds[each.kind], 1 + each.at / one_wave);
  }
  for (const sim::fault& each : planned.faults) {
    const wire_point& at = on_wire(each.at);
    text += fmt::format("\n[[inject]]\nnode = \"{}\"\nat = {}\nmessage = {}\nnth = {}\ndo = \"{}\"\n", at.program,
                        files::toml_string(at.place()), number(each.message), each.nth, each.kind->name);
    text += each.kind->has_length ? fmt::format("for = \"{}\"\n", sim::exact_text(each.length)) : "";
  }
  return text;
}

}  // namespace outboxlab::live::drill
