#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <regex>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "files/input/input_error.hpp"
#include "files/input/spelling.hpp"
#include "files/output/counts.hpp"
#include "scenarios/analysis/check.hpp"

namespace outboxlab::cli {
namespace {

/// Declares a subcommand that runs `command`. Returns the subcommand and the struct that receives its arguments.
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
  // Use a callback, because CLI11 would split a value in brackets if it filled the vector itself.
  const auto add = [&values](const std::string& each) { values.push_back(each); };
  return command.add_option_function<std::string>(flag, add, purpose)->trigger_on_parse()->type_name(form);
}

/// Parses a whole number. CLI11's own parser would read 010 as eight, and reject 1e6 and 10,000.
CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
  const auto read = [least, most](std::string& text) {
    static const std::regex grouped(R"(\d{1,3}([,_']\d{3})+)");
    // "1.000" is rejected, because it means a thousand in much of the world.
    static const std::regex plain(R"(\+?\d+|0x[0-9a-f]+|\d+(\.\d+)?e\+?\d{1,2})", std::regex::icase);
    constexpr std::size_t longest = 40;
    text.resize(std::min(text.size(), longest));
    const std::string digits = std::regex_match(text, grouped) ? std::regex_replace(text, std::regex("\\D"), "") : text;
    const long double number = std::regex_match(digits, plain) ? std::stold(digits) : -1;
    if (number < least || number > most || number != std::floor(number)) {
      return fmt::format("{} is not a whole number from {} to {}", text, files::with_commas(least),
                         files::with_commas(most));
    }
    text = std::to_string(static_cast<std::uint64_t>(number));
    return std::string();
  };
  return {read, ""};
}

template <class Path>
void add_path(CLI::App& command, const std::string& flag, Path& path, const std::string& form,
              const std::string& purpose) {
  command.add_option(flag, path, purpose)->type_name(form)->check([](const std::string& given) {
    return given.starts_with("--")
               ? fmt::format("needs a name, and {0} is a flag; for a file of that name, write ./{0}", given)
               : "";
  });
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
  command
      .add_option("--runs", arguments.runs,
                  "Runs of the search (default 10000; check and advise make more if they are cheap)")
      ->transform(whole_number(1, 1'000'000'000'000));
  command.add_option("--seed", arguments.seed, "Seed of the search (default 1)")
      ->transform(whole_number(0, UINT64_MAX));
  command.add_option("--jobs", arguments.jobs, "Threads (default: all cores)")->transform(whole_number(1, 1024));
}

void add_review(CLI::App& command, review_arguments& arguments) {
  add_path(command, "--html", arguments.html, "FILE", "Write a page for a design review");
  add_path(command, "--markdown", arguments.markdown, "FILE", "The same, for a pull request or a job's summary");
}

void declare_check(CLI::App& app, exit_code& outcome) {
  auto [command, arguments] =
      declare(app, outcome, check, "check", "Search for runs that break a claim, and print the shortest");
  add_scenario(command, arguments, true);
  add_search(command, arguments);
  command.add_option("--time", arguments.time, "Search for this long, such as 30s")->type_name("DURATION");
  command.add_option("--exhaustive", arguments.exhaustive, "Run every plan of at most K faults on small workloads")
      ->type_name("K")
      ->transform(whole_number(0, 4))
      ->excludes("--runs");
  command.add_flag("--all", arguments.all, "Print a story for each distinct cause");
  command.add_flag("--strict", arguments.strict, "Also fail on what breaks one step beyond the bounds");
  add_path(command, "--out", arguments.out, "DIR", "Folder for replay files (default outboxlab-out)");
  add_path(command, "--junit", arguments.junit, "FILE", "Write a JUnit report");
  add_review(command, arguments);
  command.add_flag("--verbose", arguments.verbose, "Print every claim, and all that was tried and assumed");
}

void declare_replay(CLI::App& app, exit_code& outcome) {
  auto [command, arguments] = declare(app, outcome, replay, "replay", "Run exactly one plan, and print its story");
  add_scenario(command, arguments);
  add_path(command, "--junit", arguments.junit, "FILE", "Write a JUnit report");
  add_path(command, "--trace", arguments.trace, "FILE", "Write the history as JSON Lines, as audit reads it");
  add_path(command, "--mermaid", arguments.mermaid, "FILE", "Write a sequence diagram");
  add_path(command, "--html", arguments.html, "FILE", "Write a web page to step through");
}

void declare_audit(CLI::App& app, exit_code& outcome) {
  auto [command, arguments] =
      declare(app, outcome, audit, "audit", "Judge the claims on a history that a real system logged");
  command.add_option("history", arguments.histories, "Files of JSON Lines, gzipped or not; or - for standard input")
      ->required();
  add_repeatable(command, "--field", arguments.fields, "OURS=THEIRS",
                 "The log's name for a field, such as message=messageId or key=order.id; repeatable");
  add_repeatable(command, "--event", arguments.events, "OURS=THEIRS",
                 "The log's name for an event, such as applied=OrderBilled; repeatable");
  command.add_flag("--ids", arguments.ids, "List every message that a claim is broken for");
  command.add_option("--scenario", arguments.scenario, "Take the number of groups and the expectations from this")
      ->type_name("SCENARIO");
  add_common(command, arguments.overrides, arguments.json);
  add_path(command, "--junit", arguments.junit, "FILE", "Write a JUnit report");
}

void declare_advise(CLI::App& app, exit_code& outcome) {
  auto [command, arguments] =
      declare(app, outcome, advise, "advise", "Find the smallest changes of design that fix it");
  add_scenario(command, arguments);
  add_search(command, arguments);
  add_repeatable(command, "--keep", arguments.keep, "KEY", "A setting or a table to leave alone; repeatable");
  command.add_option("--time", arguments.time, "Stop after this long, such as 2m")->type_name("DURATION");
  add_review(command, arguments);
}

void declare_bench(CLI::App& app, exit_code& outcome) {
  auto [command, arguments] =
      declare(app, outcome, run_bench, "bench", "Model throughput, latency and backlog under load");
  add_scenario(command, arguments);
  add_repeatable(command, "--vary", arguments.vary, "KEY=A,B,C", "Try each of these values; repeatable");
  add_repeatable(command, "--require", arguments.require, "CONDITION",
                 "Such as 'p99<1s'; sets the exit code; repeatable");
  add_path(command, "--csv", arguments.csv, "FILE", "Write the figures as CSV");
  add_path(command, "--html", arguments.html, "FILE", "Write a web page with charts");
  add_search(command, arguments);
}

void add_servers(CLI::App& command, server_arguments& arguments) {
  command.add_option("--postgres", arguments.postgres, "A server to use instead of a throwaway one")->type_name("URL");
  command.add_option("--amqp", arguments.amqp, "The same for RabbitMQ")->type_name("URL");
  command.add_option("--kafka", arguments.kafka, "The same for Kafka")->type_name("HOST:PORT");
}

void declare_drill(CLI::App& app, exit_code& outcome) {
  auto [command, arguments] =
      declare(app, outcome, drill, "drill",
              "Run your own programs on real servers, and inject faults into each of their calls");
  command.add_option("file", arguments.scenarios, "A drill file; with --init, the project's folder")
      ->expected(1)
      ->allow_extra_args(false);
  command.add_flag("--init", arguments.init, "Print a drill file for the project, from its Compose file");
  command.add_option("--clock", arguments.clock, "virtual (the default where it works) or real")
      ->transform(CLI::IsMember({"virtual", "real"}, CLI::ignore_case).description(""))
      ->type_name("NAME");
  add_common(command, arguments.overrides, arguments.json);
  command.add_option("--runs", arguments.runs, "Stop after so many runs; pairs of faults fill what single ones leave")
      ->transform(whole_number(1, 1'000'000'000));
  command.add_option("--time", arguments.time, "End the whole command after this long, such as 10m")
      ->type_name("DURATION");
  command.add_option("--part", arguments.part, "Try only this share of the faults, such as 2/4")->type_name("K/N");
  command
      .add_option("--jobs", arguments.jobs,
                  "Runs side by side (default: one more than the cores; more on the real clock)")
      ->transform(whole_number(1, 48));
  command.add_flag("--all", arguments.all, "Print a story for each distinct cause");
  add_path(command, "--out", arguments.out, "DIR", "Folder for findings and their logs (default outboxlab-out)");
  add_path(command, "--junit", arguments.junit, "FILE", "Write a JUnit report");
  add_review(command, arguments);
  command.add_flag("--verbose", arguments.verbose, "Print every claim");
  add_servers(command, arguments);
  command.add_flag("--disposable", arguments.disposable,
                   "The drill may delete all records and groups of the --kafka cluster");
}

void declare_real(CLI::App& app, exit_code& outcome) {
  auto [running, ran] =
      declare(app, outcome, run_live, "live", "Run one plan on real PostgreSQL, and Kafka or RabbitMQ");
  add_scenario(running, ran);
  add_servers(running, ran);

  auto [measuring, measured] =
      declare(app, outcome, calibrate, "calibrate", "Measure [costs] on real servers, and test the model with them");
  add_servers(measuring, measured);
  measuring.add_option("--broker", measured.broker, "rabbitmq (the default, without --kafka) or kafka")
      ->transform(CLI::IsMember({"rabbitmq", "kafka"}, CLI::ignore_case).description(""))
      ->type_name("NAME");
  measuring.add_option("--rounds", measured.rounds, "Repeats, of which the median counts (default 5)")
      ->transform(whole_number(1, 99));
  measuring.add_flag("--json", measured.json, "Print one JSON object");
}

void declare_look_ups(CLI::App& app, exit_code& outcome) {
  auto [listing, listed] = declare(app, outcome, list, "list", "List scenarios, claims, points, presets or settings");
  listing.add_option("what", listed.what, "scenarios (default), claims, points, presets or settings");
  listing.add_flag("--json", listed.json, "Print one JSON object a line");

  auto [showing, shown] = declare(app, outcome, show, "show", "Print a scenario as a commented file to start from");
  add_scenario(showing, shown);
  showing.add_flag("--verbose", shown.verbose, "With every setting, also those that do not apply");
}

int run(int argc, char** argv) {
  CLI::App app("Finds the faults under which a messaging design loses, repeats or reorders a message.", "outboxlab");
  app.set_version_flag("--version", "outboxlab " OUTBOXLAB_VERSION);
  app.footer("Exit codes: 0 as expected, 1 a claim or requirement differs, 2 bad input, 3 inconclusive.");
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App* /*command*/, const CLI::Error& refused) {
    return fmt::format("outboxlab: {}\nRun with --help for more information.\n", sim::printable(refused.what()));
  });
  exit_code outcome = bad_input;
  declare_check(app, outcome);
  declare_replay(app, outcome);
  declare_advise(app, outcome);
  declare_bench(app, outcome);
  declare_audit(app, outcome);
  declare_drill(app, outcome);
  declare_real(app, outcome);
  declare_look_ups(app, outcome);
  if (argc > 1 && argv[1][0] != '-' &&
      app.get_subcommands([argv](CLI::App* each) { return each->check_name(argv[1]); }).empty()) {
    const auto name_of = [](const CLI::App* each) { return std::string_view(each->get_name()); };
    throw files::input_error(argv[1],
                             files::unknown("command", argv[1], files::names_of(app.get_subcommands({}), name_of)));
  }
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
    const int outcome = cli::run(argc, argv);
    if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw files::input_error("standard output", "cannot be written");
    }
    return outcome;
  } catch (const files::input_error& refused) {
    std::cerr << "outboxlab: " << refused.what() << '\n';
    cli::restore_replaced_files();
    return cli::bad_input;
  } catch (const std::bad_alloc& /*failed*/) {
    std::cerr << "outboxlab: could not finish: out of memory\n";
    return cli::inconclusive;
  } catch (const std::exception& failed) {
    std::cerr << "outboxlab: could not finish: " << sim::printable_lines(failed.what()) << '\n';
    return cli::inconclusive;
  }
}
