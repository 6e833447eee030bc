// Reads [observe] and [[invariant]].

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drill/config/claims.hpp"
#include "drill/config/tables.hpp"
#include "drill/faults/points.hpp"

namespace outboxlab::drill {
namespace {

/// The names by which the file can refer to each database: its own name if that is unique, and its server's name if it
/// is the server's first database.
std::map<std::string, std::size_t> database_keys_of(const drill_file& file) {
  std::map<std::string, std::size_t> keys;
  for (std::size_t index = 0; index < file.databases.size(); ++index) {
    if (std::ranges::count(file.databases, file.databases[index].name, &declared_database::name) == 1) {
      keys.emplace(file.databases[index].name, index);
    }
  }
  for (std::size_t index = 0; index < file.databases.size(); ++index) {
    keys.emplace(file.servers[file.databases[index].server].settings.name, index);
  }
  return keys;
}

std::size_t database_named(const std::string& name, const std::string& where, const drill_file& file) {
  const std::map<std::string, std::size_t> keys = database_keys_of(file);
  if (const auto exact = keys.find(name); exact != keys.end()) {
    return exact->second;
  }
  if (std::ranges::count(file.databases, name, &declared_database::name) > 1) {
    throw input_error(where,
                      fmt::format("several servers have a database \"{}\"; write the server's name instead", name));
  }
  const words known = names_of(keys, [](const auto& each) { return std::string_view(each.first); });
  throw input_error(where, known.empty() ? "[servers] has no database" : files::unknown("database", name, known));
}

std::size_t the_only_database(const entry& given, const drill_file& file, const char* example) {
  if (file.databases.size() != 1) {
    throw given.error(file.databases.empty() ? "needs a database, and [servers] has none"
                                             : "must name its database, as in " +
                                                   fmt::format(fmt::runtime(example), file.databases.front().name));
  }
  return 0;
}

/// Reads "TABLE", or "DATABASE.TABLE" in a file with [servers].
in_database table_in(const entry& given, const drill_file& file) {
  const std::string text = given.text();
  const std::string first = text.substr(0, text.find('.'));
  if (file.has_servers_table && first != text &&
      (file.databases.size() > 1 || database_keys_of(file).contains(first))) {
    return {{text.substr(first.size() + 1), given.where}, database_named(first, given.where, file)};
  }
  return {{text, given.where}, the_only_database(given, file, "\"{}.TABLE\"")};
}

std::vector<in_database> tables_in(const entry* given, const drill_file& file) {
  std::vector<in_database> tables;
  for (const entry& each : given != nullptr ? given->items() : std::vector<entry>()) {
    tables.push_back(table_in(each, file));
  }
  return tables;
}

/// Reads a query or a list of queries, or a table of those with the databases as keys.
std::vector<in_database> queries_in(const entry* given, const drill_file& file) {
  std::vector<in_database> queries;
  const auto add = [&queries](const entry& list, std::size_t database) {
    std::ranges::for_each(list.items(), [&](const entry& each) { queries.push_back({located_in(&each), database}); });
  };
  if (given != nullptr && given->node->is_table()) {
    for (const entry& each : files::entries_of(given->table())) {
      add(each, database_named(each.path, each.where, file));
    }
  } else if (given != nullptr) {
    add(*given, the_only_database(*given, file, "{{ {} = \"SELECT ...\" }}"));
  }
  std::erase_if(queries, std::logical_not());
  return queries;
}

/// Each broker has its own key for a queue in [observe]. Throws if the file uses the key of another broker.
located queue_in(const keyed_table& observe, const protocol* broker) {
  for (const protocol* other : protocols()) {
    const entry* wrong = observe[other->queue_key];
    if (wrong != nullptr && broker == nullptr) {
      throw wrong->error("needs a broker, and [servers] has none");
    }
    if (wrong != nullptr && other->queue_key != broker->queue_key) {
      throw wrong->error(
          fmt::format("is {}'s word; {}on {}, write `{}`", other->title,
                      other->table.empty() ? "" : fmt::format("add a table [{}] to the file, or ", other->table),
                      broker->title, broker->queue_key));
    }
  }
  return broker != nullptr ? located_in(observe[broker->queue_key]) : located{};
}

observing observing_in(const entry* given, const drill_file& file) {
  using namespace std::chrono_literals;
  const keyed_table table(
      table_or_none(given), "[observe]",
      with_keys_of_protocols({"committed", "applied", "pending", "parked", "state", "except", "within"},
                             &protocol::queue_key));
  observing observe{.committed = table["committed"] != nullptr ? table_in(*table["committed"], file) : in_database{},
                    .applied = tables_in(table["applied"], file),
                    .queue = queue_in(table, file.server_for(server_role::broker)),
                    .pending = queries_in(table["pending"], file),
                    .parked = queries_in(table["parked"], file),
                    .state = tables_in(table["state"], file),
                    .except = tables_in(table["except"], file)};
  if (const entry* within = table["within"]) {
    observe.within = within->length(1ms, 24h);
  }
  const bool wants_tokens = observe.committed || !observe.parked.empty();
  if ((!observe.applied.empty() && observe.queue) || (wants_tokens && !observe.follows_tokens()) ||
      observe.applied.size() > 8) {
    throw input_error(given->where,
                      "[observe] needs either `applied`, up to 8 tables of effects, or a `queue`, `topic` or `stream` "
                      "for the lab to consume");
  }
  return observe;
}

void add_invariant(const keyed_table& table, drill_file& file) {
  const words tests{"same", "none", "run"};
  const auto is_given = [&table](std::string_view key) { return table[key] != nullptr; };
  if (!is_given("name") || std::ranges::count_if(tests, is_given) != 1) {
    throw table.error("an [[invariant]] needs a `name`, and just one of `same`, `none` and `run`");
  }
  const auto test = std::ranges::find_if(tests, is_given);
  invariant added{table["name"]->text(), sim::to_id<invariant::test>(test - tests.begin())};
  if (!is_plain_name(added.name) || files::match(added.name, names_of(file.claims, &sim::claim::name))) {
    throw table["name"]->error(R"(must be a name of letters, digits, "-" and "_" that no other claim has)");
  }
  const entry& given = *table[*test];
  if (added.by == invariant::test::run) {
    added.command = located_in(&given);
  } else {
    added.queries = queries_in(&given, file);
  }
  if (added.by == invariant::test::same ? added.queries.size() < 2 : added.queries.empty() && !added.command) {
    throw given.error(added.by == invariant::test::same ? "needs at least two queries to compare" : "is empty");
  }
  constexpr std::array meanings{"its queries give equal rows", "its queries give no row",
                                "its command exits with code 0"};
  file.claims.push_back({sim::interned(added.name), meanings.at(sim::number(added.by))});
  file.invariants.push_back(std::move(added));
}

}  // namespace

void read_observations(const keyed_table& top, drill_file& file) {
  files::mistakes found;
  found.attempt([&] { file.observe = observing_in(top["observe"], file); });
  if (const entry* invariants = top["invariant"]) {
    found.attempt([&] {
      read_tables(*invariants, "invariant", {"name", "same", "none", "run"}, 32,
                  [&file](const keyed_table& each) { add_invariant(each, file); });
    });
  }
  found.raise();
  if (!file.observe.follows_tokens() && file.observe.state.empty() && file.invariants.empty()) {
    throw input_error(top["observe"] != nullptr ? top["observe"]->where : file.name,
                      "the drill has nothing to judge; add an [[invariant]], or `state` or `applied` in [observe]");
  }
}

}  // namespace outboxlab::drill
