#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/analysis/standing.hpp"

/// The subcommands and the arguments that main.cpp passes to them. Each returns the exit code, or throws `input_error`.
namespace outboxlab::cli {

enum exit_code : std::uint8_t { as_expected = 0, differs = 1, bad_input = 2, inconclusive = 3 };

inline exit_code exit_code_of(scenarios::standing overall) {
  constexpr std::array codes{as_expected, inconclusive, differs};
  return codes.at(static_cast<std::size_t>(overall));
}

inline constexpr const char* usual_out = "outboxlab-out";

struct scenario_arguments {
  std::vector<std::string> scenarios;
  std::vector<std::string> overrides;
  bool json = false;
};

struct search_arguments {
  std::optional<std::uint64_t> runs;
  std::uint64_t seed = 1;
  unsigned jobs = 0;
};

struct review_arguments {
  std::string html;
  std::string markdown;
};

struct check_arguments : scenario_arguments, search_arguments, review_arguments {
  bool verbose = false;
  std::optional<std::string> time;
  std::optional<std::size_t> exhaustive;
  bool all = false;
  bool strict = false;
  std::optional<std::string> out;
  std::string junit;
};
exit_code check(const check_arguments& given);

struct audit_arguments {
  std::vector<std::string> histories;
  std::vector<std::string> fields;
  std::vector<std::string> events;
  bool ids = false;
  std::string scenario = "textbook";
  std::vector<std::string> overrides;
  bool json = false;
  std::string junit;
};
exit_code audit(const audit_arguments& given);

struct replay_arguments : scenario_arguments {
  std::string junit;
  std::string trace;
  std::string mermaid;
  std::string html;
};
exit_code replay(const replay_arguments& given);

struct advise_arguments : scenario_arguments, search_arguments, review_arguments {
  std::vector<std::string> keep;
  std::optional<std::string> time;
};
exit_code advise(const advise_arguments& given);

struct bench_arguments : scenario_arguments, search_arguments {
  std::vector<std::string> vary;
  std::vector<std::string> require;
  std::string csv;
  std::string html;
};
exit_code run_bench(const bench_arguments& given);

struct server_arguments {
  std::string postgres;
  std::string amqp;
  std::string kafka;
};

struct live_arguments : scenario_arguments, server_arguments {};
exit_code run_live(const live_arguments& given);

struct drill_arguments : scenario_arguments, server_arguments, review_arguments {
  bool verbose = false;
  bool disposable = false;
  /// Whether to print a drill file for the folder in `scenarios`, and run nothing.
  bool init = false;
  /// "virtual" or "real"; empty for the best that works.
  std::string clock;
  std::optional<std::uint64_t> runs;
  std::optional<std::string> time;
  std::string part = "1/1";
  unsigned jobs = 0;
  bool all = false;
  std::string out = usual_out;
  std::string junit;
};
exit_code drill(const drill_arguments& given);

struct calibrate_arguments : server_arguments {
  /// "kafka" or "rabbitmq"; by default, Kafka if its address is given.
  std::string broker;
  std::size_t rounds = 5;
  bool json = false;
};
exit_code calibrate(const calibrate_arguments& given);

struct show_arguments : scenario_arguments {
  bool verbose = false;
};
exit_code show(const show_arguments& given);

struct list_arguments {
  std::string what = "scenarios";
  bool json = false;
};
exit_code list(const list_arguments& given);

}  // namespace outboxlab::cli
