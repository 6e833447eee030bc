// Reads [send].

#include <fmt/format.h>

#include "drill/config/tables.hpp"

namespace outboxlab::drill {
namespace {

/// Reads the text of each kind of request. `main_key` has that of an ordinary request.
void read_texts(const keyed_table& table, std::string_view main_key, bool has_tokens, sending& send) {
  const std::array texts{table[main_key], table["rollback_body"], table["poison_body"]};
  for (std::size_t kind = 0; kind < texts.size(); ++kind) {
    if (const entry* text = texts.at(kind); text != nullptr || kind == 0) {
      send.texts.at(kind) = located_in(text).text;
      if (kind != 0 && !has_tokens) {
        throw text->error("needs `applied` in [observe], as the drill must follow that request by its token");
      }
      if (has_tokens && (*send.texts.at(kind) + send.path).find("{token}") == std::string::npos) {
        throw input_error(
            text != nullptr ? text->where : table.where(),
            "a request needs {token} in its text, so that the lab can follow it; put it where your tables store it");
      }
    }
  }
}

sending sending_in(const entry& given, const drill_file& file) {
  const std::vector<program>& programs = file.programs;
  const words ways{"to", "run", "sql", "publish"};
  const keyed_table table(
      given.table(), "[send]",
      {"to", "run", "sql", "publish", "method", "path", "exchange", "headers", "body", "rollback_body", "poison_body"});
  const auto is_given = [&table](std::string_view key) { return table[key] != nullptr; };
  if (std::ranges::count_if(ways, is_given) != 1) {
    throw input_error(given.where,
                      "[send] needs just one of `to` (a program, for an HTTP request), `run`, `sql` and `publish`");
  }
  const auto way = std::ranges::find_if(ways, is_given);
  sending send{.by = sim::to_id<sending::way>(way - ways.begin()),
               .target = located_in(table[*way]),
               .exchange = located_in(table["exchange"]).text,
               .headers = texts_in(table["headers"])};
  if (send.by == sending::way::to && !programs.empty()) {
    send.target.text = programs[table["to"]->one_of("program", names_of(programs, &program::name))].name;
  }
  if (const entry* path = table["path"]) {
    send.path = path->text().starts_with('/') ? path->text() : "/" + path->text();
  }
  if (const entry* method = table["method"]) {
    const words methods{"POST", "PUT", "PATCH", "DELETE", "GET"};
    send.method = methods[method->one_of("method", methods)];
  }
  const bool has_body = send.by == sending::way::to || send.by == sending::way::publish;
  if (!has_body && is_given("body")) {
    throw table["body"]->error(fmt::format("has no use with `{}`; put {{token}} and {{key}} there", *way));
  }
  if (send.by == sending::way::publish && is_given("rollback_body")) {
    throw table["rollback_body"]->error("has no use with `publish`: what the lab publishes is committed");
  }
  read_texts(table, has_body ? "body" : *way, file.observe.follows_tokens(), send);
  return send;
}

}  // namespace

void read_workload(const keyed_table& top, drill_file& file) {
  file.send = sending_in(*top["send"], file);
  const bool publishes = file.send.by == sending::way::publish;
  if (publishes ? file.server_for(server_role::broker) == nullptr
                : file.send.by == sending::way::sql && file.databases.empty()) {
    throw input_error(file.send.target.where,
                      fmt::format("this needs a {}, and [servers] has none", publishes ? "broker" : "database"));
  }
  if (file.observe.follows_tokens() && !file.observe.committed && !publishes) {
    throw input_error(top["observe"]->where,
                      "[observe] needs `committed`, the table in which a request's token commits");
  }
}

}  // namespace outboxlab::drill
