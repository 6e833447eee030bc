#include "drill/runner/end_state.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>

#include "drill/config/claims.hpp"
#include "drill/oracle/invariants.hpp"
#include "drill/runner/blame.hpp"

namespace outboxlab::drill {
namespace {

std::optional<std::string> violation_by_command(const invariant& checked, program_set& programs,
                                                const std::atomic<bool>& stop) {
  using namespace std::chrono_literals;
  const std::size_t node = programs.drill().nodes.copies_of(program_of(checked)).front();
  programs.start(node, checked.command.text);
  for (const moment deadline = programs.time().now() + 10min; programs.look().nodes[node].running;
       tick(programs, stop)) {
    if (programs.time().now() > deadline) {
      throw blame(programs, node, "has not ended after 10 minutes");
    }
  }
  const int exit_code = programs.look().nodes[node].exit_code;
  if (exit_code == 126 || exit_code == 127) {
    throw blame(programs, node, fmt::format("exits with code {}", exit_code));
  }
  const std::string output = boost::trim_copy(programs.output_of(node));
  return exit_code == 0 ? std::nullopt
                        : std::optional(fmt::format("its command exits with code {}{}{:.200}", exit_code,
                                                    output.empty() ? "" : ": ", output.substr(output.rfind('\n') + 1)));
}

}  // namespace

end_state judge_end_state(const run_setting& setting, const worker& servers, program_set& programs,
                          bool has_workload_succeeded) {
  const drill_file& file = setting.drill.file;
  end_state judged;
  if (!file.observe.state.empty() && has_workload_succeeded) {
    judged.tables = read_final_state(file, servers.databases());
    if (const auto difference =
            setting.usual != nullptr ? setting.usual->difference_in(*judged.tables) : std::nullopt) {
      judged.violations[same_outcome_claim()] = *difference;
    }
  }
  for (std::size_t index = 0; index < file.invariants.size(); ++index) {
    const invariant& each = file.invariants[index];
    if (const auto violation = each.command ? violation_by_command(each, programs, setting.stop)
                                            : violation_of(each, file, servers.databases())) {
      judged.violations[drill_claims().size() + index] = *violation;
    }
  }
  return judged;
}

void try_queries(const drill_file& file, const worker& servers) {
  files::mistakes found;
  for (const invariant& each : file.invariants) {
    found.attempt([&] { violation_of(each, file, servers.databases()); });
  }
  found.attempt([&] { read_final_state(file, servers.databases()); });
  found.raise();
}

}  // namespace outboxlab::drill
