#include "scenarios/analysis/audit/audit.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "cli/commands.hpp"
#include "scenarios/file/input_error.hpp"
#include "scenarios/report/json.hpp"
#include "scenarios/report/junit.hpp"
#include "scenarios/report/text.hpp"

namespace outboxlab::cli {
namespace {

scenarios::logged_history history_at(const std::string& path) {
  if (path == "-") {
    std::ios::sync_with_stdio(false);
    return scenarios::read_history(std::cin, "standard input");
  }
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) {
    throw scenarios::input_error(path, "cannot be read: " + std::generic_category().message(file ? EISDIR : errno));
  }
  return scenarios::read_history(file, path);
}

}  // namespace

exit_code audit(const audit_arguments& given) {
  const scenarios::scenario subject = load(scenarios::find_source(given.scenario, given.overrides));
  if (!subject.values.contains("consumer.groups")) {
    throw scenarios::input_error(
        subject.from.name,
        fmt::format(R"(audit judges the claims of the family "outbox", not "{}")", subject.family->name));
  }
  scenarios::logged_history log = history_at(given.history);
  const scenarios::report found = scenarios::audit(subject, log);

  scenarios::junit_report junit;
  junit.add(given.history, found, log.names);
  junit.write(given.junit);
  if (given.json) {
    scenarios::print_line(scenarios::json_of(given.history, found, log.names));
  } else {
    std::cout << scenarios::heading(given.history, "") << verdict_table(found);
    for (const scenarios::claim_report& each : found.claims) {
      std::cout << (each.proof.empty() ? "" : fmt::format("\n{}: violated\n\n{}", each.claim.name, each.proof));
    }
    std::cout << closing_text(found);
  }
  return exit_code_of(found.overall());
}

}  // namespace outboxlab::cli
