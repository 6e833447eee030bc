#include "bench/load/load.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/load/rig.hpp"
#include "scenarios/analysis/check.hpp"
#include "scenarios/file/input_error.hpp"

namespace outboxlab::bench {
namespace {

double messages_offered(const model::outbox::design& config) {
  return config.workload.rate * seconds(config.requests.offered_for);
}

/// The end of the last fault that is scripted by time, or else of the load.
sim::instant drain_start(const scenarios::scenario& subject, sim::duration load_ends) {
  std::optional<sim::instant> last;
  for (const sim::fault& each : subject.experiment.script.faults) {
    if (each.at == nullptr) {
      last = std::max(last.value_or(sim::instant{}), each.time + each.length);
    }
  }
  return last.value_or(load_ends);
}

/// A poll's wait, and a batch's work with room to spare.
sim::duration normal_age(const model::outbox::design& config) {
  const auto& costs = config.costs;
  const sim::duration row = 2 * costs.network + costs.publish + 2 * costs.row;
  const auto rows =
      std::min(static_cast<double>(config.relay.batch), 1 + config.workload.rate * seconds(config.relay.poll));
  return config.relay.poll + config.relay.min_age + config.database.storage.window() +
         2 * (6 * costs.network + 3 * costs.statement + 2 * costs.commit + row * static_cast<sim::duration::rep>(rows));
}

void read_servers(model::outbox::simulated_servers& servers, std::uint64_t published, std::uint64_t applied,
                  sim::duration over, load_result& into) {
  const auto add = [&](std::string_view stage, const sim::resource& server, std::uint64_t messages) {
    if (server.busy() > sim::duration{} && messages > 0) {
      into.server_capacities.push_back({stage, static_cast<double>(messages) / seconds(server.busy())});
    }
  };
  add("database", servers.service_database().workers(), published);
  add("broker", servers.broker_workers(), published);
  add("consumer-database", servers.consumer_database().workers(), applied);
  into.database_busy = seconds(servers.service_database().workers().busy()) / seconds(over);
}

void warn(const scenarios::scenario& subject, const meter::timing& timing, const std::vector<bool>& fired,
          load_result& result) {
  const readings& read = result.read;
  if (result.complete && read.applied < read.committed) {
    result.warnings.push_back(fmt::format("{} never took effect, and the latencies leave them out",
                                          scenarios::counted(read.committed - read.applied, "committed message")));
  }
  if (timing.drain_from != timing.load_ends && read.drain > sim::duration{} &&
      timing.drain_from + *read.drain > timing.load_ends) {
    result.warnings.emplace_back(
        "the load ended before the backlog had drained, which made the drain faster; raise workload.duration");
  }
  for (std::size_t index = 0; index < fired.size(); ++index) {
    if (!fired[index]) {
      result.warnings.push_back(never_fired(subject, index));
    }
  }
}

}  // namespace

std::optional<model::outbox::design> outbox_of(const scenarios::scenario& subject) {
  if (subject.family != &model::outbox::outbox_family()) {
    return std::nullopt;
  }
  return model::design_from<model::outbox::design>(subject.values);
}

void require_loadable(const scenarios::scenario& subject) {
  if (!outbox_of(subject)) {
    throw scenarios::input_error(subject.from.name,
                                 fmt::format(R"(bench models the family "outbox", not "{}")", subject.family->name));
  }
  if (const double offered = messages_offered(*outbox_of(subject)); offered > most_messages) {
    throw scenarios::input_error(
        subject.from.name, fmt::format("workload.rate times workload.duration is {:.0f} messages; the limit is {:.0f}",
                                       offered, most_messages));
  }
}

load_result run_load(const scenarios::scenario& subject, const std::function<bool(std::uint64_t)>& go_on) {
  require_loadable(subject);
  const model::outbox::design config = *outbox_of(subject);
  const sim::duration load_ends = config.requests.offered_for;
  const meter::timing timing{load_ends, drain_start(subject, load_ends), normal_age(config), config.consumer.groups};
  meter flow(timing);
  std::vector<bool> fired(subject.experiment.script.faults.size());
  const auto observe = [&](const sim::event& what) {
    if (what.is(sim::events::fault)) {
      fired[static_cast<std::size_t>(what.value)] = true;
    }
    flow.observe(what);
  };

  load_result result;
  // Idle polls are part of the load, so none is skipped.
  rig bench(config, subject.experiment.script.faults, {.idle = sim::idling::take_every_turn, .observer = observe});
  const auto requests = std::llround(messages_offered(config) / static_cast<double>(config.requests.per_transaction));
  bench.offer(static_cast<std::uint64_t>(std::max(requests, 1LL)), load_ends);
  bench.scheduler().schedule(load_ends, nullptr, [&] {
    read_servers(bench.servers(), flow.so_far().published, flow.so_far().applied, load_ends, result);
  });
  result.complete = bench.run([&flow] { return flow.so_far().last_progress; },
                              [&] { return !go_on || go_on(flow.so_far().applied); });

  result.read = std::move(flow).finish();
  result.throughput_per_s = static_cast<double>(result.read.published_under_load) / seconds(load_ends);
  result.needed_per_s = config.workload.rate * (1 - config.workload.rollback_rate);
  result.lock_waits =
      bench.servers().service_database().lock_waits() + bench.servers().consumer_database().lock_waits();
  result.tasks_run = bench.scheduler().tasks_run();
  warn(subject, timing, fired, result);
  return result;
}

}  // namespace outboxlab::bench
