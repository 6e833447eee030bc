#include "drill/runner/start_up.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <thread>

#include "servers/process/ports.hpp"

namespace outboxlab::drill {
namespace {

using namespace std::chrono_literals;

constexpr sim::duration longest_start = 90s;

bool takes_requests(const node_table::program_copy& node, const drill_file& file) {
  return file.send.by == sending::way::to && node.runs.name == file.send.target.text;
}

bool is_ready(const node_table::program_copy& node, const drill_file& file, const start_sign& usual,
              const node_status& now) {
  // A program that has exited with code 0 is a job that runs repeatedly, and always counts as ready.
  const bool is_job = now.exits > 0 && now.exit_code == 0;
  return node.runs_once || is_job ||
         (now.running && (now.traffic.has_talked || !usual.talks) && (now.traffic.consumes || !usual.consumes) &&
          (!takes_requests(node, file) || servers::accepts_connections(now.port)));
}

start_signs signs_in(const program_set::snapshot& now) {
  start_signs shown;
  for (const node_status& each : now.nodes) {
    shown.push_back({each.traffic.has_talked, each.traffic.consumes});
  }
  return shown;
}

/// Throws if a program has failed to start three times. One failure is normal if programs race to make the same tables.
void require_no_failure(program_set& programs, const program_set::snapshot& now) {
  for (std::size_t node = 0; node < now.nodes.size(); ++node) {
    const node_status& status = now.nodes[node];
    if (status.exits >= 3 && (status.exit_code != 0 || (!status.running && !status.traffic.has_talked))) {
      throw blame(
          programs, node,
          fmt::format("does not start: it has exited {} times, last with code {}", status.exits, status.exit_code));
    }
  }
}

/// Decides when the programs are ready in the first run: they have used a server, and their start signs are stable.
class settling {
 public:
  bool has_settled(const node_table& nodes, const drill_file& file, const program_set::snapshot& now) {
    if (start_signs shown = signs_in(now); shown != latest_) {
      latest_ = std::move(shown);
      changed_ = clock::now();
    }
    bool all_have_spoken = true;
    for (std::size_t node = 0; node < now.nodes.size(); ++node) {
      all_have_spoken &=
          latest_[node].talks || nodes.copies[node].runs_once || takes_requests(nodes.copies[node], file);
    }
    return clock::now() - changed_ > (all_have_spoken ? 1s : 15s) && all_ready(nodes, file, latest_, now);
  }

 private:
  start_signs latest_;
  clock::time_point changed_;
};

}  // namespace

void tick(const std::atomic<bool>& stop) {
  if (stop) {
    throw stopped();
  }
  std::this_thread::sleep_for(20ms);
}

bool all_ready(const node_table& nodes, const drill_file& file, const start_signs& known,
               const program_set::snapshot& now) {
  for (std::size_t node = 0; node < now.nodes.size(); ++node) {
    if (!is_ready(nodes.copies[node], file, known[node], now.nodes[node])) {
      return false;
    }
  }
  return true;
}

start_signs start_programs(program_set& programs, const start_signs& known, const std::atomic<bool>& stop) {
  const drill_file& file = programs.drill().file;
  const node_table& nodes = programs.drill().nodes;
  for (std::size_t node = 0; node < nodes.copies.size(); ++node) {
    if (!nodes.copies[node].runs_once) {
      programs.start(node, nodes.copies[node].runs.run.text);
    }
  }
  settling first_time;
  for (const auto deadline = clock::now() + longest_start;; tick(stop)) {
    const program_set::snapshot now = programs.look();
    require_no_failure(programs, now);
    if (known.empty() ? first_time.has_settled(nodes, file, now) : all_ready(nodes, file, known, now)) {
      return known.empty() ? signs_in(now) : known;
    }
    for (std::size_t node = 0; node < now.nodes.size() && clock::now() > deadline; ++node) {
      if (!is_ready(nodes.copies[node], file, known.empty() ? start_sign{} : known[node], now.nodes[node])) {
        throw blame(programs, node,
                    takes_requests(nodes.copies[node], file)
                        ? "does not listen after 90 s; it must take HTTP on 127.0.0.1, at the port in $PORT"
                        : "is not ready after 90 s");
      }
    }
  }
}

void run_setup(program_set& programs, const std::function<void()>& meanwhile) {
  const node_table& nodes = programs.drill().nodes;
  const sim::duration limit = programs.drill().file.setup_timeout;
  const std::size_t node = nodes.copies_of(setup_name).front();
  programs.start(node, nodes.copies[node].runs.run.text);
  for (const auto deadline = clock::now() + limit; clock::now() < deadline; std::this_thread::sleep_for(20ms)) {
    meanwhile();
    if (const node_status status = programs.look().nodes[node]; !status.running) {
      if (status.exit_code != 0) {
        throw blame(programs, node, fmt::format("has failed, with exit code {}", status.exit_code));
      }
      return;
    }
  }
  throw blame(programs, node,
              fmt::format("has not ended after {}; it must exit when it is done. If it is only slow, raise "
                          "`setup_timeout`",
                          sim::exact_text(limit)));
}

input_error blame(program_set& programs, std::size_t node, const std::string& what) {
  const node_status status = programs.look().nodes[node];
  const program& runs = programs.drill().nodes.copies[node].runs;
  const auto of_each_server = [&programs](std::string_view protocol::*advice) {
    return files::names_of(programs.drill().file.servers,
                           [advice](const server_choice& each) { return each.kind->*advice; });
  };
  std::string text = fmt::format("{} {}.", runs.name, what);
  if (status.traffic.wants_tls) {
    text += fmt::format(" It demands TLS, which the lab's proxies cannot read; turn that off for the drill ({}).",
                        fmt::join(of_each_server(&protocol::without_tls), "; "));
  } else if (status.exit_code == 127 || status.exit_code == 126) {
    text += " The shell could not run the command; it runs in the drill file's folder.";
  } else if (!status.traffic.has_talked && runs.name != setup_name) {
    text +=
        fmt::format(" It has not used the lab's servers, whose addresses are in {}; `env` can give them other names.",
                    fmt::join(of_each_server(&protocol::variables), ", "));
  }
  constexpr std::size_t most_lines = 15;
  constexpr std::size_t most_shown = 3000;
  const std::string output = boost::trim_right_copy(programs.output_of(node));
  std::vector<std::string> lines;
  boost::split(lines, output.substr(output.size() - std::min(output.size(), most_shown)), boost::is_any_of("\n"));
  text += lines == std::vector<std::string>{""} ? " It has printed nothing." : " Its output ends:";
  for (const std::string& each : std::span(lines).last(std::min(lines.size(), most_lines))) {
    text += each.empty() ? ""
                         : "\n  | " + sim::printable(boost::replace_all_copy(boost::trim_right_copy(each), "\t", "  "));
  }
  return {runs.run.where, text};
}

}  // namespace outboxlab::drill
