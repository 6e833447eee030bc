#include <iostream>

#include "cli/commands.hpp"
#include "scenarios/file/presets.hpp"
#include "scenarios/file/writer.hpp"
#include "reports/json.hpp"

namespace outboxlab::cli {

exit_code show(const show_arguments& given) {
  const scenarios::scenario shown = load(scenarios::find_source(given.scenarios.front(), given.overrides));
  if (!given.json) {
    std::cout << commented_text(shown, given.verbose);
    return as_expected;
  }
  scenarios::json line = scenarios::json_line();
  line.update({{"scenario", shown.from.name}, {"title", shown.title}, {"family", shown.family->name}});
  for (const scenarios::preset* each : shown.presets) {
    line["presets"][each->selector] = each->name;
  }
  for (const model::setting& each : shown.family->settings) {
    line["settings"][each.path] = scenarios::json_of(shown.values.at(each.path));
  }
  scenarios::print_line(line);
  return as_expected;
}

}  // namespace outboxlab::cli
