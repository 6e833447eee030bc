#include "bench/load/load.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/load/loaded_system.hpp"
#include "files/input/input_error.hpp"
#include "files/output/counts.hpp"
#include "scenarios/analysis/report.hpp"

namespace outboxlab::bench {
namespace {

double messages_offered(const model::outbox::design& config) {
  return config.workload.rate * seconds(config.requests.offered_for);
}

/// The start of the drain time: the end of the last scripted fault with a time trigger, or else the end of the load.
sim::instant drain_start(const scenarios::scenario& subject, sim::duration load_ends) {
  std::optional<sim::instant> last;
  for (const sim::fault& each : subject.experiment.script.faults) {
    if (each.at == nullptr) {
      last = std::max(last.value_or(sim::instant{}), each.time + each.length);
    }
  }
  return last.value_or(load_ends);
}

/// The age that an unsent row may reach with no backlog: one poll interval plus the time for a batch, with a margin.
sim::duration normal_age(const model::outbox::design& config) {
  const auto& costs = config.costs;
  const sim::duration row = 2 * costs.network + costs.publish + 2 * costs.row;
  const auto rows =
      std::min(static_cast<double>(config.relay.batch), 1 + config.workload.rate * seconds(config.relay.poll));
  return config.relay.poll + config.relay.min_age + config.database.storage.window() +
         2 * (6 * costs.network + 3 * costs.statement + 2 * costs.commit + row * static_cast<sim::duration::rep>(rows));
}

void read_servers(const model::outbox::topology& whole, model::outbox::simulated_servers& servers, const readings& read,
                  sim::duration over, load_result& into) {
  const auto add = [&](const std::string& stage, const auto& server, std::uint64_t messages) {
    if (server.busy() > sim::duration{} && messages > 0) {
      into.server_capacities.push_back({stage, static_cast<double>(messages) / seconds(server.busy())});
    }
  };
  // For a system, count the servers' work in whole requests, not in messages.
  const std::uint64_t sent = whole.system->has_rules()
                                 ? read.requests * read.applied / std::max<std::uint64_t>(read.committed, 1)
                                 : read.published;
  for (std::size_t index = 0; index < whole.services.size(); ++index) {
    const sim::resource& database = servers.service_database(index).workers();
    add(whole.system->services[index].name_of_part("database"), database, sent);
    add(whole.system->services[index].name_of_part("consumer-pool"), *servers.consumer_database(index).handlers_pool(),
        whole.system->has_rules() ? sent : read.applied);
    into.database_busy += seconds(database.busy()) / seconds(over);
  }
  add("broker", servers.broker_workers(), sent);
  if (!whole.system->has_rules()) {
    add("consumer-database", servers.consumer_database(0).workers(), read.applied);
  }
}

void warn(const scenarios::scenario& subject, const meter::timing& timing, const std::vector<bool>& fired,
          load_result& result) {
  const readings& read = result.read;
  if (result.complete && read.committed == 0) {
    result.warnings.emplace_back(scenarios::nothing_committed);
  }
  if (result.complete && read.applied < read.committed) {
    result.warnings.push_back(fmt::format("{} never took effect, and the latencies leave them out",
                                          files::counted(read.committed - read.applied, "committed message")));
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

std::optional<model::outbox::topology> outbox_of(const scenarios::scenario& subject) {
  if (!model::outbox::is_outbox(*subject.family)) {
    return std::nullopt;
  }
  return model::outbox::topology(subject.values, subject.system);
}

void require_loadable(const scenarios::scenario& subject) {
  if (!outbox_of(subject)) {
    throw files::input_error(subject.from.name,
                             fmt::format(R"(bench models the family "outbox", not "{}")", subject.family->name));
  }
  const double most = subject.system->has_rules() ? most_requests_of_a_system : most_messages;
  if (const double offered = messages_offered(outbox_of(subject)->shared()); offered > most) {
    throw files::input_error(subject.from.name,
                             fmt::format("workload.rate times workload.duration is {:.0f} {}s; the limit is {:.0f}",
                                         offered, subject.system->unit_of_work(), most));
  }
}

load_result run_load(const scenarios::scenario& subject, const std::function<bool()>& go_on) {
  require_loadable(subject);
  const model::outbox::topology whole = *outbox_of(subject);
  const model::outbox::design& config = whole.shared();
  const sim::duration load_ends = config.requests.offered_for;
  meter::timing timing{load_ends, drain_start(subject, load_ends), {}};
  for (const model::outbox::placed_service& each : whole.services) {
    timing.normal_age = std::max(timing.normal_age, normal_age(each.config));
  }
  meter flow(timing, whole);
  std::vector<bool> fired(subject.experiment.script.faults.size());
  const auto observe = [&](const sim::event& what) {
    if (what.is(sim::events::fault)) {
      fired[static_cast<std::size_t>(what.value)] = true;
    }
    flow.observe(what);
  };

  load_result result;
  // Idle polls are part of the load, so none is skipped.
  loaded_system bench(whole, subject.experiment.script.faults,
                      {.idle = sim::idling::take_every_turn, .observer = observe});
  const auto requests = std::llround(messages_offered(config) / static_cast<double>(config.requests.per_transaction));
  bench.offer(static_cast<std::uint64_t>(std::max(requests, 1LL)), load_ends,
              [&](const sim::request& work) { flow.note_arrival(work, bench.scheduler().now()); });
  bench.scheduler().schedule(load_ends, nullptr, [&] {
    read_servers(whole, bench.servers(), flow.so_far(), load_ends, result);
    // After the load ends, idle polls are not counted, so skip them. Otherwise a long timer would cost very many polls.
    bench.scheduler().quiet().switch_to(sim::idling::skip);
  });
  result.complete = bench.run([&flow] { return flow.so_far().last_progress; }, [&] { return !go_on || go_on(); });

  result.read = std::move(flow).finish();
  result.throughput_per_s = static_cast<double>(whole.system->has_rules() ? result.read.finished_under_load
                                                                          : result.read.published_under_load) /
                            seconds(load_ends);
  result.needed_per_s = config.workload.committed_per_s();
  for (std::size_t index = 0; index < whole.services.size(); ++index) {
    result.lock_waits += bench.servers().service_database(index).lock_waits() +
                         (whole.system->has_rules() ? 0 : bench.servers().consumer_database(index).lock_waits());
  }
  warn(subject, timing, fired, result);
  return result;
}

}  // namespace outboxlab::bench
