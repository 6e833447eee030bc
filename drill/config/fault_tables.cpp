// Reads [faults], [[request]] and [[inject]].

#include <fmt/format.h>

#include "drill/config/tables.hpp"
#include "drill/faults/fault_types.hpp"
#include "drill/faults/points.hpp"
#include "scenarios/file/script.hpp"

namespace outboxlab::drill {
namespace {

using namespace std::chrono_literals;
using sim::to_id;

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

words callers_in(const drill_file& file) {
  words programs = names_of(file.programs, &program::name);
  programs.emplace_back(sender_name);
  return programs;
}

/// Normalises a statement, unless one of the file's database servers already names a statement in that way.
std::string call_named(const std::string& typed, const drill_file& file) {
  std::vector<std::string> names;
  for (const server_choice& each : file.servers) {
    if (each.kind->normalise_call != nullptr && !names_its_protocol(typed)) {
      names.push_back(each.kind->normalise_call(typed));
    }
  }
  return names.empty() || std::ranges::count(names, typed) > 0 ? typed : names.front();
}

sim::fault fault_in(const keyed_table& given, const drill_file& file) {
  if (given["node"] == nullptr || given["at"] == nullptr || given["do"] == nullptr) {
    throw given.error(
        R"(an [[inject]] needs `node`, `at` and `do`, such as "relay", "after basic.publish" and "crash")");
  }
  const words programs = callers_in(file);
  const std::string program(programs[given["node"]->one_of("program", programs)]);
  const std::string place = given["at"]->text();
  if (!place.starts_with("before ") && !place.starts_with("after ")) {
    throw given["at"]->error(R"(must begin with "before" or "after"; a run with --set faults.max=0 lists the points)");
  }
  const std::string call = call_named(place.substr(place.find(' ') + 1), file);
  sim::fault fault = scenarios::unaddressed_fault_in(given, {fault_kinds(), file.bounds.longest, 1ms, 6h, 1000});
  fault.at = &point_at(program, place.starts_with("before") ? side::client : side::server, call);
  if (file.observe.follows_tokens()) {
    fault.message = given["message"] != nullptr ? message_in(*given["message"]) : sim::message_id{1};
  } else if (given["message"] != nullptr) {
    throw given["message"]->error("has no use in a drill without tokens; choose the call's occurrence with `nth`");
  }
  return fault;
}

}  // namespace

void read_bounds(const keyed_table& top, drill_file& file) {
  sim::fault_bounds& bounds = file.bounds = {fault_kinds(), 2, 20s};
  const keyed_table table(table_or_none(top["faults"]), "[faults]", {"kinds", "max", "longest", "spare"});
  if (const entry* kinds = table["kinds"]) {
    const model::setting declared{.path = kinds->path,
                                  .initial = std::vector<std::string>(),
                                  .choices = names_of(fault_kinds(), &sim::fault_kind::name)};
    const auto named = std::get<std::vector<std::string>>(kinds->value_for(declared));
    std::erase_if(bounds.kinds,
                  [&named](const sim::fault_kind* kind) { return std::ranges::count(named, kind->name) == 0; });
  } else if (!file.has_servers_table) {
    std::erase(bounds.kinds, restart_fault());
  }
  for (const std::string& each : table["spare"] != nullptr ? table["spare"]->texts() : std::vector<std::string>()) {
    file.spared.emplace(
        callers_in(file)[files::require_match("program", each, callers_in(file), table["spare"]->where)]);
  }
  bounds.most = table["max"] != nullptr ? static_cast<std::size_t>(table["max"]->count(0, 2)) : bounds.most;
  file.gives_longest = table["longest"] != nullptr;
  bounds.longest = file.gives_longest ? table["longest"]->length(100ms, 6h) : bounds.longest;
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

}  // namespace outboxlab::drill
