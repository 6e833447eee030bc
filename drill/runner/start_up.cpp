#include "drill/runner/start_up.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <thread>

namespace outboxlab::live::drill {
namespace {

using namespace std::chrono_literals;

constexpr sim::duration longest_start = 90s;

bool takes_requests(const cast::member& node, const drill_file& file) {
  return file.send.by == sending::way::to && node.runs.name == file.send.target.text;
}

bool is_ready(const cast::member& node, const drill_file& file, const habit& usual, const node_status& now) {
  // One that has ended well is a job that is run again and again.
  const bool is_job = now.exits > 0 && now.exit_code == 0;
  return node.runs_once || is_job ||
         (now.running && (now.traffic.has_talked || !usual.talks) && (now.traffic.consumes || !usual.consumes) &&
          (!takes_requests(node, file) || accepts_connections(now.port)));
}

habits habits_in(const testbed::snapshot& now) {
  habits shown;
  for (const node_status& each : now.nodes) {
    shown.push_back({each.traffic.has_talked, each.traffic.consumes});
  }
  return shown;
}

/// Several programs may race to make the same tables, so one failure is not yet a fault of the file.
void require_no_failure(const cast& nodes, testbed& programs, const testbed::snapshot& now) {
  for (std::size_t node = 0; node < now.nodes.size(); ++node) {
    const node_status& status = now.nodes[node];
    if (status.exits >= 3 && (status.exit_code != 0 || (!status.running && !status.traffic.has_talked))) {
      throw blame(
          nodes, programs, node,
          fmt::format("does not start: it has exited {} times, last with code {}", status.exits, status.exit_code));
    }
  }
}

/// The first time, nothing tells when a program is ready, except that it has spoken and then done nothing new.
class settling {
 public:
  bool has_settled(const cast& nodes, const drill_file& file, const testbed::snapshot& now) {
    if (habits shown = habits_in(now); shown != latest_) {
      latest_ = std::move(shown);
      changed_ = clock::now();
    }
    bool all_have_spoken = true;
    for (std::size_t node = 0; node < now.nodes.size(); ++node) {
      all_have_spoken &=
          latest_[node].talks || nodes.members[node].runs_once || takes_requests(nodes.members[node], file);
    }
    return clock::now() - changed_ > (all_have_spoken ? 1s : 15s) && all_ready(nodes, file, latest_, now);
  }

 private:
  habits latest_;
  clock::time_point changed_;
};

}  // namespace

void tick(const std::atomic<bool>& stop) {
  if (stop) {
    throw stopped();
  }
  std::this_thread::sleep_for(20ms);
}

bool all_ready(const cast& nodes, const drill_file& file, const habits& known, const testbed::snapshot& now) {
  for (std::size_t node = 0; node < now.nodes.size(); ++node) {
    if (!is_ready(nodes.members[node], file, known[node], now.nodes[node])) {
      return false;
    }
  }
  return true;
}

habits start_programs(const cast& nodes, const drill_file& file, const habits& known, testbed& programs,
                      const std::atomic<bool>& stop) {
  for (std::size_t node = 0; node < nodes.members.size(); ++node) {
    if (!nodes.members[node].runs_once) {
      programs.start(node, nodes.members[node].runs.run.text);
    }
  }
  settling first_time;
  for (const auto deadline = clock::now() + longest_start;; tick(stop)) {
    const testbed::snapshot now = programs.look();
    require_no_failure(nodes, programs, now);
    if (known.empty() ? first_time.has_settled(nodes, file, now) : all_ready(nodes, file, known, now)) {
      return known.empty() ? habits_in(now) : known;
    }
    for (std::size_t node = 0; node < now.nodes.size() && clock::now() > deadline; ++node) {
      if (!is_ready(nodes.members[node], file, known.empty() ? habit{} : known[node], now.nodes[node])) {
        throw blame(nodes, programs, node,
                    takes_requests(nodes.members[node], file)
                        ? "does not listen after 90 s; it must take HTTP on 127.0.0.1, at the port in $PORT"
                        : "is not ready after 90 s");
      }
    }
  }
}

wire::traffic_notes run_setup(const cast& nodes, testbed& programs, sim::duration limit,
                              const std::function<void()>& meanwhile) {
  const std::size_t node = nodes.copies_of(setup_name).front();
  programs.start(node, nodes.members[node].runs.run.text);
  for (const auto deadline = clock::now() + limit; clock::now() < deadline; std::this_thread::sleep_for(20ms)) {
    meanwhile();
    if (node_status status = programs.look().nodes[node]; !status.running) {
      if (status.exit_code != 0) {
        throw blame(nodes, programs, node, fmt::format("has failed, with exit code {}", status.exit_code));
      }
      return std::move(status.traffic);
    }
  }
  throw blame(nodes, programs, node,
              fmt::format("has not ended after {}; it must exit when it is done. If it is only slow, raise "
                          "`setup_timeout`",
                          sim::exact_text(limit)));
}

files::input_error blame(const cast& nodes, testbed& programs, std::size_t node, const std::string& what) {
  const node_status status = programs.look().nodes[node];
  const program& runs = nodes.members[node].runs;
  std::string text = fmt::format("{} {}.", runs.name, what);
  if (status.traffic.wants_tls) {
    text +=
        " It demands TLS, which the lab's proxies cannot read; turn that off for the drill (sslmode=disable; amqp://, "
        "not amqps://).";
  } else if (status.exit_code == 127 || status.exit_code == 126) {
    text += " The shell could not run the command; it runs in the drill file's folder.";
  } else if (!status.traffic.has_talked && runs.name != setup_name) {
    text +=
        " It has not used the lab's servers, whose addresses are in DATABASE_URL, JDBC_URL, PG* and AMQP_URL (or "
        "KAFKA_BROKERS, if the file has a table [kafka]); `env` can give them other names.";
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

}  // namespace outboxlab::live::drill
