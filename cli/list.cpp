#include <fmt/format.h>

#include <iostream>

#include "cli/commands.hpp"
#include "reports/json.hpp"
#include "reports/text.hpp"
#include "scenarios/file/embedded.hpp"
#include "scenarios/file/families.hpp"
#include "scenarios/file/presets.hpp"
#include "scenarios/file/writer.hpp"

namespace outboxlab::cli {
namespace {

struct listed {
  std::string name;
  /// The heading to list the item under: its family or, for a preset, the key that selects it.
  std::string under;
  std::string about;
};

std::vector<listed> catalog() {
  std::vector<listed> rows;
  for (const auto& [name, text] : catalog_files()) {
    const scenarios::scenario lesson = scenarios::load({std::string(name), std::string(text)});
    rows.push_back({std::string(name), std::string(lesson.family->name), lesson.title});
  }
  const auto order = files::names_of(scenarios::families(), &model::family::name);
  std::ranges::stable_sort(rows, {}, [&order](const listed& each) { return std::ranges::find(order, each.under); });
  return rows;
}

template <class Members, class Row>
std::vector<listed> of_each_family(Members members, Row row) {
  std::vector<listed> rows;
  for (const model::family* family : scenarios::families()) {
    for (const auto& each : std::invoke(members, *family)) {
      const auto [name, about] = row(each);
      rows.push_back({std::string(name), std::string(family->name), std::string(about)});
    }
  }
  return rows;
}

std::vector<listed> claims() {
  return of_each_family(&model::family::claims,
                        [](const sim::claim& each) { return std::pair(each.name, each.holds_when); });
}

std::vector<listed> points() {
  return of_each_family([](const model::family& family) { return sim::points_of(family.name); },
                        [](const sim::point* each) {
                          constexpr std::array<std::string_view, 3> leads{"", "the ", "the answer to the "};
                          const std::string place =
                              sim::labels{.messages = {"M"}}.fill(each->wording, {.message = sim::message_id{1}});
                          return std::pair(each->name, std::string(leads.at(sim::number(each->where))) + place);
                        });
}

std::vector<listed> presets() {
  std::vector<listed> rows;
  for (const scenarios::preset& each : scenarios::presets()) {
    rows.push_back(
        {each.name, each.selector, fmt::format("Follows {}. Does not model: {}", each.follows, each.leaves_out)});
  }
  std::ranges::stable_sort(rows, {}, &listed::under);
  return rows;
}

std::vector<listed> settings() {
  return of_each_family(&model::family::settings,
                        [](const model::setting& each) { return std::pair(each.path, each.doc); });
}

void print_table(const std::vector<listed>& rows) {
  const auto width = [](const listed& each) { return each.name.size(); };
  const std::size_t widest = width(std::ranges::max(rows, {}, width));
  std::string_view under;
  for (const listed& each : rows) {
    if (under != each.under) {
      std::cout << (std::exchange(under, each.under).empty() ? "" : "\n") << each.under << ":\n";
    }
    std::cout << reports::wrapped(fmt::format("  {:<{}}  ", each.name, widest), each.about);
  }
}

}  // namespace

exit_code list(const list_arguments& given) {
  constexpr std::array listers{catalog, claims, points, presets, settings};
  const auto lister = listers.at(
      files::require_match("list", given.what, {"scenarios", "claims", "points", "presets", "settings"}, "list"));
  if (given.json) {
    for (const listed& each : lister()) {
      reports::json line = reports::json_line();
      line.update({{"name", each.name}, {lister == presets ? "key" : "family", each.under}, {"about", each.about}});
      reports::print_line(line);
    }
  } else if (lister == settings) {
    std::cout << scenarios::settings_reference();
  } else {
    print_table(lister());
  }
  return as_expected;
}

}  // namespace outboxlab::cli
