#include <iostream>

#include "cli/commands.hpp"
#include "reports/json.hpp"
#include "scenarios/file/presets.hpp"
#include "scenarios/file/writer.hpp"

namespace outboxlab::cli {

exit_code show(const show_arguments& given) {
  const scenarios::scenario shown = load(scenarios::find_source(given.scenarios.front(), given.overrides));
  if (!given.json) {
    std::cout << commented_text(shown, given.verbose);
    return as_expected;
  }
  reports::json line = reports::json_line();
  line.update({{"scenario", shown.from.name}, {"title", shown.title}, {"family", shown.family->name}});
  for (const scenarios::preset* each : shown.presets) {
    line["presets"][each->selector] = each->name;
  }
  for (const model::setting& each : shown.family->settings) {
    line["settings"][each.path] = reports::json_of(shown.values.at(each.path));
  }
  reports::print_line(line);
  return as_expected;
}

}  // namespace outboxlab::cli
