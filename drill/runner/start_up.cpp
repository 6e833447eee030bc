#include "drill/runner/start_up.hpp"

#include <fmt/format.h>

#include "drill/runner/blame.hpp"

namespace outboxlab::drill {
namespace {

using namespace std::chrono_literals;

constexpr sim::duration longest_start = 90s;

bool is_ready(const program& runs, const drill_file& file, const start_sign& usual, const node_status& now) {
  // A program that has exited with code 0 is a job that runs repeatedly, and always counts as ready.
  const bool is_job = now.exits > 0 && now.exit_code == 0 && runs.address.ports.empty();
  return runs.runs_once() || is_job ||
         (now.running && (now.traffic.has_talked || !usual.talks) && (now.traffic.consumes || !usual.consumes) &&
          (now.listens || !takes_requests(runs, file)));
}

start_signs signs_in(const program_set::snapshot& now) {
  start_signs shown;
  for (const node_status& each : now.nodes) {
    shown.push_back({each.traffic.has_talked, each.traffic.consumes});
  }
  return shown;
}

/// Throws if a program has failed to start three times. One failure is normal if programs race to make the same tables.
/// Failures do not count while another program is still opening its port, as the failing one may need it.
void require_no_failure(program_set& programs, const program_set::snapshot& now, std::vector<int>& excused) {
  const std::vector<program>& copies = programs.drill().nodes.copies;
  for (std::size_t node = 0; node < now.nodes.size(); ++node) {
    const node_status& status = now.nodes[node];
    for (std::size_t other = 0; other < now.nodes.size(); ++other) {
      if (const node_status& peer = now.nodes[other];
          other != node && !copies[other].address.ports.empty() && peer.running && !peer.listens && peer.exits == 0) {
        excused[node] = status.exits;
      }
    }
    if (status.exits >= excused[node] + 3 &&
        (status.exit_code != 0 || (!status.running && !status.traffic.has_talked))) {
      throw blame(
          programs, node,
          fmt::format("does not start: it has exited {} times, last with code {}", status.exits, status.exit_code));
    }
  }
}

/// Decides when the programs are ready in the first run: they have used a server, and their start signs are stable.
class settling {
 public:
  bool has_settled(const program_set& programs, const program_set::snapshot& now) {
    const drill_file& file = programs.drill().file;
    const node_table& nodes = programs.drill().nodes;
    if (start_signs shown = signs_in(now); shown != latest_) {
      latest_ = std::move(shown);
      changed_ = programs.time().now();
    }
    bool all_have_spoken = true;
    for (std::size_t node = 0; node < now.nodes.size(); ++node) {
      all_have_spoken &=
          latest_[node].talks || nodes.copies[node].runs_once() || takes_requests(nodes.copies[node], file);
    }
    return programs.time().now() - changed_ > (all_have_spoken ? 1s : 15s) && all_ready(nodes, file, latest_, now);
  }

 private:
  start_signs latest_;
  moment changed_;
};

input_error not_ready(program_set& programs, std::size_t node, const node_status& status) {
  const program& runs = programs.drill().nodes.copies[node];
  if (status.listens || !takes_requests(runs, programs.drill().file)) {
    return blame(programs, node, "is not ready after 90 s");
  }
  return programs.drill().machine.has_private_networks && !runs.address.ports.empty()
             ? blame(programs, node, fmt::format("has not opened port {} after 90 s", status.port), runs.address.where)
             : blame(programs, node,
                     "does not listen after 90 s; it must take HTTP on 127.0.0.1, at the port in $PORT");
}

/// Starts the programs of one purpose, and waits until `are_ready`. `usual` says what each program must show until
/// then.
void start_and_wait(program_set& programs, program::purpose started, const start_signs& usual,
                    const std::function<bool(const program_set::snapshot&)>& are_ready,
                    const std::function<void()>& pass_time) {
  const std::vector<program>& copies = programs.drill().nodes.copies;
  for (std::size_t node = 0; node < copies.size(); ++node) {
    if (copies[node].is == started) {
      programs.start(node, copies[node].run.text);
    }
  }
  std::vector<int> excused(copies.size());
  for (const moment deadline = programs.time().now() + longest_start;; pass_time()) {
    const program_set::snapshot now = programs.look();
    require_no_failure(programs, now, excused);
    if (are_ready(now)) {
      return;
    }
    for (std::size_t node = 0; node < copies.size() && programs.time().now() > deadline; ++node) {
      if (copies[node].is == started &&
          !is_ready(copies[node], programs.drill().file, usual.empty() ? start_sign{} : usual[node], now.nodes[node])) {
        throw not_ready(programs, node, now.nodes[node]);
      }
    }
  }
}

void start_plain_servers(program_set& programs, const std::function<void()>& pass_time) {
  const auto all_listen = [&copies = programs.drill().nodes.copies](const program_set::snapshot& now) {
    return std::ranges::equal(copies, now.nodes, [](const program& runs, const node_status& status) {
      return runs.is != program::purpose::server || status.listens;
    });
  };
  start_and_wait(programs, program::purpose::server, {}, all_listen, pass_time);
}

std::string too_slow(const drill_file& file) {
  return fmt::format("has not ended after {}; it must exit when it is done. If it is only slow, raise `setup_timeout`",
                     sim::exact_text(file.setup_timeout));
}

}  // namespace

void tick(const program_set& programs, const std::atomic<bool>& stop) {
  if (stop) {
    throw stopped();
  }
  programs.time().tick();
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
  const auto pass_time = [&] { tick(programs, stop); };
  start_plain_servers(programs, pass_time);
  settling first_time;
  const auto are_ready = [&](const program_set::snapshot& now) {
    return known.empty() ? first_time.has_settled(programs, now)
                         : all_ready(programs.drill().nodes, programs.drill().file, known, now);
  };
  start_and_wait(programs, program::purpose::application, known, are_ready, pass_time);
  return known.empty() ? signs_in(programs.look()) : known;
}

void run_build(const drill_file& file, const progress& report) {
  const auto deadline = std::chrono::steady_clock::now() + file.setup_timeout;
  const auto [exit_code, output] =
      servers::run_command(servers::in_shell(file.build.text, file.folder, servers::inherited_environment()), [&] {
        report("running build");
        if (std::chrono::steady_clock::now() > deadline) {
          throw input_error(file.build.where, "build " + too_slow(file));
        }
      });
  if (exit_code != 0) {
    throw input_error(file.build.where,
                      fmt::format("build has failed, with exit code {}.{}", exit_code, end_of_output(output)));
  }
}

void run_setup(program_set& programs, const progress& report) {
  const drill_file& file = programs.drill().file;
  const auto pass_time = [&] {
    report("running setup");
    programs.time().tick();
  };
  start_plain_servers(programs, pass_time);
  const std::size_t node = programs.drill().nodes.copies_of(setup_name).front();
  programs.start(node, file.setup.text);
  for (const moment deadline = programs.time().now() + file.setup_timeout; programs.time().now() < deadline;
       pass_time()) {
    if (const node_status status = programs.look().nodes[node]; !status.running) {
      if (status.exit_code != 0) {
        throw blame(programs, node, fmt::format("has failed, with exit code {}", status.exit_code));
      }
      return;
    }
  }
  throw blame(programs, node, too_slow(file));
}

}  // namespace outboxlab::drill
