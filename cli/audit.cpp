#include "audit/audit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "files/input/input_error.hpp"
#include "files/output/counts.hpp"
#include "reports/json.hpp"
#include "reports/junit.hpp"
#include "reports/text.hpp"

namespace outboxlab::cli {

namespace {

/// Rejects a file that is named twice, as by two shell globs. Each effect in the file would look like a duplicate.
void require_distinct(const std::vector<std::string>& paths) {
  std::set<std::filesystem::path> seen;
  for (const std::string& each : paths) {
    if (std::error_code unknown;
        !seen.insert(std::filesystem::exists(each, unknown) && !std::filesystem::is_other(each, unknown)
                         ? std::filesystem::canonical(each)
                         : std::filesystem::path(each))
             .second) {
      throw files::input_error(each, "is named twice");
    }
  }
}

std::vector<std::string> ids_of(const scenarios::claim_report& claim, const sim::labels& names) {
  std::vector<std::string> ids;
  std::ranges::transform(claim.messages, std::back_inserter(ids),
                         [&names](sim::message_id each) { return names.label(each); });
  return ids;
}

reports::json audit_json(const std::string& name, const scenarios::report& found, const audit::logged_history& log,
                         bool with_ids) {
  reports::json line = reports::json_of(name, found, log.names);
  line.update({{"commits", occurrences(log, audit::facts::committed)},
               {"effects", occurrences(log, audit::facts::applied)},
               {"passed_over", log.passed_over}});
  for (std::size_t index = 0; index < audit::field_names.size(); ++index) {
    if (!log.fields_used.at(index).empty()) {
      line["fields"][std::string(audit::field_names[index])] = log.fields_used.at(index);
    }
  }
  for (const scenarios::claim_report& each : found.claims) {
    if (with_ids && !each.messages.empty()) {
      line["claims"][std::string(each.claim.name)]["ids"] = ids_of(each, log.names);
    }
  }
  return line;
}

void print_proof(const scenarios::claim_report& claim, const sim::labels& names, bool with_ids) {
  std::cout << fmt::format("\n{}: violated\n\n{}", claim.claim.name, claim.proof);
  if (with_ids) {
    std::cout << "\n  for these messages:\n";
    std::ranges::for_each(ids_of(claim, names),
                          [](const std::string& each) { std::cout << "    " << sim::printable(each) << '\n'; });
  } else if (claim.messages.size() > 1) {
    std::cout << fmt::format("\n  and likewise for {}; --ids lists them\n",
                             files::counted(claim.messages.size() - 1, "more message"));
  }
}

}  // namespace

exit_code audit(const audit_arguments& given) {
  std::vector<std::string> inputs = given.histories;
  inputs.push_back(given.scenario);
  prepare_outputs({{junit_output, given.junit}}, inputs, given.json);
  require_distinct(given.histories);
  const scenarios::scenario subject = load(scenarios::find_source(given.scenario, given.overrides));
  if (!subject.values.contains("consumer.groups")) {
    throw files::input_error(
        subject.from.name,
        fmt::format(R"(audit judges the claims of the family "outbox", not "{}")", subject.family->name));
  }
  audit::logged_history log = read_history(given.histories, audit::vocabulary(given.fields, given.events));
  const scenarios::report found = audit::audit(subject, log);

  const std::string name = fmt::format("{}", fmt::join(given.histories, ", "));
  reports::junit_report junit;
  junit.add(name, found, log.names);
  write_output({junit_output, given.junit}, [&] { return junit.xml(); });
  if (given.json) {
    reports::print_line(audit_json(name, found, log, given.ids));
  } else {
    std::cout << reports::heading(name, "") << reports::verdict_table(found);
    for (const scenarios::claim_report& each : found.claims) {
      if (!each.proof.empty()) {
        print_proof(each, log.names, given.ids);
      }
    }
    std::cout << reports::closing_text(found);
  }
  return exit_code_of(found.overall());
}

}  // namespace outboxlab::cli
