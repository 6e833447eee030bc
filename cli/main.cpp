#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "scenarios/file/input_error.hpp"

namespace outboxlab::cli {
namespace {

/// Declares a subcommand that runs `command` on arguments of its own.
template <class Arguments>
std::pair<CLI::App&, Arguments&> declare(CLI::App& app, exit_code& outcome, exit_code (*command)(const Arguments&),
                                         const std::string& name, const std::string& purpose) {
  auto arguments = std::make_shared<Arguments>();
  CLI::App& sub = *app.add_subcommand(name, purpose);
  sub.callback([&outcome, command, arguments] { outcome = command(*arguments); });
  return {sub, *arguments};
}

CLI::Option* add_repeatable(CLI::App& command, const std::string& flag, std::vector<std::string>& values,
                            const std::string& form, const std::string& purpose) {
  // Through a function, as CLI11 would otherwise split a value in brackets.
  const auto add = [&values](const std::string& each) { values.push_back(each); };
  return command.add_option_function<std::string>(flag, add, purpose)->trigger_on_parse()->type_name(form);
}

void add_common(CLI::App& command, std::vector<std::string>& overrides, bool& json) {
  add_repeatable(command, "--set", overrides, "TABLE.KEY=VALUE", "Change a setting; repeatable");
  command.add_flag("--json", json, "Print one JSON object a line");
}

void add_scenario(CLI::App& command, scenario_arguments& arguments, bool several = false) {
  CLI::Option* names = command.add_option("scenario", arguments.scenarios, "A file, or a name from `list`")->required();
  if (!several) {
    names->expected(1)->allow_extra_args(false);
  }
  add_common(command, arguments.overrides, arguments.json);
}

void add_search(CLI::App& command, search_arguments& arguments) {
  command.add_option("--runs", arguments.runs, "Runs of the search (default: 10000, and more if they are cheap)")
      ->check(CLI::Range(1LL, 1'000'000'000'000LL).description(""));
  command.add_option("--seed", arguments.seed, "Seed of the search (default 1)")
      ->check(CLI::NonNegativeNumber.description(""));
  command.add_option("--jobs", arguments.jobs, "Threads (default: all cores)")
      ->check(CLI::Range(1, 1024).description(""));
}

void declare_check(CLI::App& app, exit_code& outcome) {
  auto [command, arguments] =
      declare(app, outcome, check, "check", "Search for runs that break a claim, and tell the shortest");
  add_scenario(command, arguments, true);
  add_search(command, arguments);
  command.add_option("--time", arguments.time, "Search for this long, such as 30s")->type_name("DURATION");
  command.add_option("--exhaustive", arguments.exhaustive, "Run every plan of at most K faults on small workloads")
      ->type_name("K")
      ->check(CLI::Range(0, 4).description(""))
      ->excludes("--runs");
  command.add_flag("--all", arguments.all, "Tell a story for each distinct cause");
  command.add_flag("--strict", arguments.strict,
                   "Fail on what breaks one step beyond the bounds, and on every default claim");
  command.add_option("--out", arguments.out, "Folder for replay files (default outboxlab-out)")->type_name("DIR");
  command.add_option("--junit", arguments.junit, "Write a JUnit report")->type_name("FILE");
}

void declare_replay(CLI::App& app, exit_code& outcome) {
  auto [command, arguments] = declare(app, outcome, replay, "replay", "Run exactly one plan, and tell its story");
  add_scenario(command, arguments);
  command.add_option("--junit", arguments.junit, "Write a JUnit report")->type_name("FILE");
  command.add_option("--trace", arguments.trace, "Write the history as JSON Lines, as audit reads it")
      ->type_name("FILE");
  command.add_option("--mermaid", arguments.mermaid, "Write a sequence diagram")->type_name("FILE");
  command.add_option("--html", arguments.html, "Write a web page to step through")->type_name("FILE");
}

void declare_audit(CLI::App& app, exit_code& outcome) {
  auto [command, arguments] =
      declare(app, outcome, audit, "audit", "Judge the claims on a history that a real system logged");
  command.add_option("history", arguments.history, "A file of JSON Lines, or - for standard input")->required();
  command.add_option("--scenario", arguments.scenario, "Take the number of groups and the expectations from this")
      ->type_name("SCENARIO");
  add_common(command, arguments.overrides, arguments.json);
  command.add_option("--junit", arguments.junit, "Write a JUnit report")->type_name("FILE");
}

void declare_advise(CLI::App& app, exit_code& outcome) {
  auto [command, arguments] =
      declare(app, outcome, advise, "advise", "Find the smallest changes of design that mend it");
  add_scenario(command, arguments);
  add_search(command, arguments);
  add_repeatable(command, "--keep", arguments.keep, "KEY", "A setting or a table to leave alone; repeatable");
}

void declare_bench(CLI::App& app, exit_code& outcome) {
  auto [command, arguments] =
      declare(app, outcome, run_bench, "bench", "Model throughput, latency and backlog under load");
  add_scenario(command, arguments);
  add_repeatable(command, "--vary", arguments.vary, "KEY=A,B,C", "Try each of these values; repeatable");
  add_repeatable(command, "--require", arguments.require, "CONDITION",
                 "Such as 'p99<1s'; sets the exit code; repeatable");
  command.add_option("--csv", arguments.csv, "Write the figures as CSV")->type_name("FILE");
  command.add_option("--html", arguments.html, "Write a web page with charts")->type_name("FILE");
  add_search(command, arguments);
}

void add_servers(CLI::App& command, server_arguments& arguments) {
  command.add_option("--postgres", arguments.postgres, "A server to use instead of a throwaway one")->type_name("URL");
  command.add_option("--amqp", arguments.amqp, "The same for RabbitMQ")->type_name("URL");
}

void declare_drill(CLI::App& app, exit_code& outcome) {
  auto [command, arguments] =
      declare(app, outcome, drill, "drill", "Run your own programs on real servers, and strike each of their calls");
  command.add_option("file", arguments.scenarios, "A drill file")->required()->expected(1)->allow_extra_args(false);
  add_common(command, arguments.overrides, arguments.json);
  command.add_option("--runs", arguments.runs, "Stop after so many runs; pairs of faults fill what single ones leave")
      ->check(CLI::Range(1LL, 1'000'000'000LL).description(""));
  command.add_option("--time", arguments.time, "The same, by time, such as 10m")->type_name("DURATION");
  command.add_option("--jobs", arguments.jobs, "Runs side by side (default: 6 for each core, up to 16)")
      ->check(CLI::Range(1, 48).description(""));
  command.add_flag("--all", arguments.all, "Tell a story for each distinct cause");
  command.add_option("--out", arguments.out, "Folder for findings and their logs (default outboxlab-out)")
      ->type_name("DIR");
  command.add_option("--junit", arguments.junit, "Write a JUnit report")->type_name("FILE");
  add_servers(command, arguments);
}

void declare_real(CLI::App& app, exit_code& outcome) {
  auto [running, ran] = declare(app, outcome, run_live, "live", "Run one plan on real PostgreSQL and RabbitMQ");
  add_scenario(running, ran);
  add_servers(running, ran);

  auto [measuring, measured] =
      declare(app, outcome, calibrate, "calibrate", "Measure [costs] on real servers, and test the model with them");
  add_servers(measuring, measured);
  measuring.add_option("--rounds", measured.rounds, "Repeats, of which the median counts (default 5)")
      ->check(CLI::Range(1, 99).description(""));
  measuring.add_flag("--json", measured.json, "Print one JSON object");
}

void declare_look_ups(CLI::App& app, exit_code& outcome) {
  auto [listing, listed] = declare(app, outcome, list, "list", "List scenarios, claims, points, presets or settings");
  listing.add_option("what", listed.what, "scenarios (default), claims, points, presets or settings");
  listing.add_flag("--json", listed.json, "Print one JSON object a line");

  auto [showing, shown] = declare(app, outcome, show, "show", "Print a scenario as a commented file to start from");
  add_scenario(showing, shown);
}

int run(int argc, char** argv) {
  CLI::App app("Finds the faults under which a messaging design loses, repeats or reorders a message.", "outboxlab");
  app.set_version_flag("--version", "outboxlab " OUTBOXLAB_VERSION);
  app.footer("Exit codes: 0 as expected, 1 a claim or requirement differs, 2 bad input, 3 inconclusive.");
  app.require_subcommand(0, 1);
  exit_code outcome = bad_input;
  declare_check(app, outcome);
  declare_replay(app, outcome);
  declare_advise(app, outcome);
  declare_bench(app, outcome);
  declare_audit(app, outcome);
  declare_drill(app, outcome);
  declare_real(app, outcome);
  declare_look_ups(app, outcome);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& refused) {
    return app.exit(refused) == 0 ? as_expected : bad_input;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
  }
  return outcome;
}

}  // namespace
}  // namespace outboxlab::cli

int main(int argc, char** argv) {
  using namespace outboxlab;
  try {
    return cli::run(argc, argv);
  } catch (const scenarios::input_error& refused) {
    std::cerr << "outboxlab: " << refused.what() << '\n';
    return cli::bad_input;
  } catch (const std::exception& failed) {
    std::cerr << "outboxlab: could not finish: " << failed.what() << '\n';
    return cli::inconclusive;
  }
}
