#include "bench/load/load.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/load/rig.hpp"
#include "scenarios/analysis/check.hpp"
#include "scenarios/file/input_error.hpp"

namespace outboxlab::bench {
namespace {

double messages_offered(const model::outbox::design& whole) {
  return whole.workload.rate * seconds(whole.orders.offered_for);
}

/// The end of the last fault that is scripted by time, or else of the load.
sim::instant drain_start(const scenarios::scenario& of, sim::duration load_ends) {
  std::optional<sim::instant> last;
  for (const sim::fault& each : of.experiment.script.faults) {
    if (each.at == nullptr) {
      last = std::max(last.value_or(sim::instant{}), each.time + each.length);
    }
  }
  return last.value_or(load_ends);
}

/// A poll's wait, and a batch's work with room to spare.
sim::duration normal_age(const model::outbox::design& whole) {
  const auto& costs = whole.costs;
  const sim::duration row = 2 * costs.network + costs.publish + 2 * costs.row;
  const auto rows =
      std::min(static_cast<double>(whole.relay.batch), 1 + whole.workload.rate * seconds(whole.relay.poll));
  return whole.relay.poll + whole.relay.min_age + whole.database.storage.window() +
         2 * (6 * costs.network + 3 * costs.statement + 2 * costs.commit + row * static_cast<sim::duration::rep>(rows));
}

void read_servers(model::outbox::deployment& deployment, std::uint64_t published, std::uint64_t applied,
                  sim::duration over, load_result& into) {
  const auto add = [&](std::string_view stage, const sim::resource& server, std::uint64_t messages) {
    if (server.busy() > sim::duration{} && messages > 0) {
      into.server_capacities.push_back({stage, static_cast<double>(messages) / seconds(server.busy())});
    }
  };
  add("database", deployment.service_database().workers(), published);
  add("broker", deployment.broker_workers(), published);
  add("consumer-database", deployment.consumer_database().workers(), applied);
  into.database_busy = seconds(deployment.service_database().workers().busy()) / seconds(over);
}

void warn(const scenarios::scenario& of, const meter::setup& timing, const std::vector<bool>& fired,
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
      result.warnings.push_back(never_fired(of, index));
    }
  }
}

}  // namespace

const model::outbox::outbox_model* outbox_of(const scenarios::scenario& of) {
  return dynamic_cast<const model::outbox::outbox_model*>(of.design.get());
}

void require_loadable(const scenarios::scenario& of) {
  if (outbox_of(of) == nullptr) {
    throw scenarios::input_error(of.from.name,
                                 fmt::format(R"(bench models the family "outbox", not "{}")", of.family->name));
  }
  if (const double offered = messages_offered(outbox_of(of)->setup()); offered > most_messages) {
    throw scenarios::input_error(
        of.from.name, fmt::format("workload.rate times workload.duration is {:.0f} messages; the limit is {:.0f}",
                                  offered, most_messages));
  }
}

load_result run_load(const scenarios::scenario& of, const std::function<bool(std::uint64_t)>& go_on) {
  require_loadable(of);
  const model::outbox::design& whole = outbox_of(of)->setup();
  const sim::duration load_ends = whole.orders.offered_for;
  const meter::setup timing{load_ends, drain_start(of, load_ends), normal_age(whole), whole.consumer.groups};
  meter flow(timing);
  std::vector<bool> fired(of.experiment.script.faults.size());
  const auto observe = [&](const sim::event& what) {
    if (what.kind == &sim::events::fault) {
      fired[static_cast<std::size_t>(what.value)] = true;
    }
    flow.observe(what);
  };

  load_result result;
  // Idle polls are part of the load, so none is skipped.
  rig bench(*outbox_of(of), of.experiment.script.faults, {.skip_quiet_time = false, .observer = observe});
  const auto requests = std::llround(messages_offered(whole) / static_cast<double>(whole.orders.per_transaction));
  bench.offer(static_cast<std::uint64_t>(std::max(requests, 1LL)), load_ends);
  bench.scheduler().at(load_ends, nullptr, [&] {
    read_servers(bench.deployment(), flow.so_far().published, flow.so_far().applied, load_ends, result);
  });
  result.complete = bench.run([&flow] { return flow.so_far().last_progress; },
                              [&] { return !go_on || go_on(flow.so_far().applied); });

  result.read = std::move(flow).finish();
  result.throughput_per_s = static_cast<double>(result.read.published_under_load) / seconds(load_ends);
  result.needed_per_s = whole.workload.rate * (1 - whole.workload.rollback_rate);
  result.lock_waits =
      bench.deployment().service_database().lock_waits() + bench.deployment().consumer_database().lock_waits();
  result.tasks_run = bench.scheduler().tasks_run();
  warn(of, timing, fired, result);
  return result;
}

}  // namespace outboxlab::bench
