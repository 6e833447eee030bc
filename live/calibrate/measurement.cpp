// The part of calibration that meets the servers.

#include <fmt/format.h>

#include "live/calibrate/calibration.hpp"
#include "live/reproduce/real_servers.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/operations.hpp"

namespace outboxlab::live {
namespace {

using rabbitmq::topic;

/// Single operations, through the same ports as a relay's.
class stopwatch {
 public:
  explicit stopwatch(const addresses& where) : real_(design_, where, {}, {}, topic::auditing::off) {
    real_.tables().fill_outbox(backlog());
    real_.scheduler().start();
  }

  timings measure(const progress& report) {
    timings found;
    const auto run = [&](std::vector<awaitable<void>> tasks) {
      for (awaitable<void>& each : tasks) {
        host().spawn(count_down(std::move(each)));
      }
      for (running_ = tasks.size(); running_ > 0; real_.scheduler().run_for(20ms)) {
        report("timing single operations");
      }
    };
    std::vector<awaitable<void>> tasks;
    tasks.push_back(time_alone(found));
    run(std::exchange(tasks, {}));
    while (tasks.size() < crowd) {
      tasks.push_back(time_publishes(found.crowded_publish));
    }
    run(std::move(tasks));
    return found;
  }

 private:
  static constexpr int publishes = 300;
  static constexpr int repeats(std::size_t batch) { return batch <= 10 ? 100 : static_cast<int>(1000 / batch) + 4; }
  static constexpr std::size_t backlog() { return 20'000; }

  life& host() { return real_.scheduler().at(layout(design_).relays.front()).current_life(); }

  awaitable<void> count_down(awaitable<void> task) {
    co_await std::move(task);
    --running_;
  }

  /// Adds the call's time, divided by `among`, to `mean`.
  template <class Value>
  awaitable<Value> timed(awaitable<result<Value>> call, duration& mean, int among) {
    const instant began = real_.scheduler().now();
    result<Value> answer = co_await std::move(call);
    mean += (real_.scheduler().now() - began) / among;
    if (!answer) {
      throw std::runtime_error("a server failed a call, or took over a minute");
    }
    co_return std::move(*answer);
  }

  awaitable<void> time_publishes(duration& mean_of_crowd) {
    producer& broker = real_.connect_producer(host(), operations::relay_publish);
    const message payload{.id = message_id{1}};
    co_await broker.publish(payload);
    for (int count = 0; count < publishes; ++count) {
      co_await timed(broker.publish(payload), mean_of_crowd, publishes * static_cast<int>(crowd));
    }
  }

  awaitable<void> time_alone(timings& found) {
    duration mean{};
    co_await time_publishes(mean);
    found.publish = mean * crowd;

    relay_connection& database = real_.connect_relay(host());
    producer& broker = real_.connect_producer(host(), operations::relay_publish);
    const scan_query first_row;
    co_await database.scan(first_row);
    for (std::size_t index = 0; index < batch_sizes.size(); ++index) {
      const scan_query query{.limit = batch_sizes[index]};
      for (int count = 0; count < repeats(query.limit); ++count) {
        const batch fetched = co_await timed(database.scan(query), found.fetch[index], repeats(query.limit));
        // A server that has had to wait is slower than one kept busy, so these keep a relay's rhythm.
        co_await broker.publish(fetched.rows.front().payload);
        settlement outcome;
        std::ranges::transform(fetched.rows, std::back_inserter(outcome.sent), &outbox_row::id);
        co_await timed(database.settle(outcome, message_id::none), found.mark[index], repeats(query.limit));
      }
    }

    const instant began = real_.scheduler().now();
    for (int count = 0; count < publishes; ++count) {
      real_.tables().observer().run({{"SELECT"}});
    }
    found.round_trip = (real_.scheduler().now() - began) / publishes;
  }

  design design_{.costs = {{.timeout = 1min}}};
  real_servers real_;
  std::size_t running_ = 0;
};

}  // namespace

timings time_operations(const addresses& where, const progress& report) { return stopwatch(where).measure(report); }

double drain_backlog(const design& config, const addresses& where, const progress& report) {
  const outbox_costs& costs = config.costs;
  const std::size_t at_once = config.relay.batch * config.relay.count;
  const duration cycle =
      4 * costs.network + 2 * costs.statement + costs.commit +
      (2 * costs.network + 2 * costs.row + costs.publish) * static_cast<duration::rep>(config.relay.batch);
  const std::size_t rows = at_once * static_cast<std::size_t>(std::max<duration::rep>(1s / cycle, 2));

  real_servers real(config, where, {}, {}, topic::auditing::off);
  real.tables().fill_outbox(rows);
  real.add_relays();
  real.scheduler().start();
  std::vector<instant> confirmed;
  for (std::size_t read = 0; confirmed.size() < rows; real.scheduler().run_for(100ms)) {
    report(fmt::format("draining {} of {} rows", confirmed.size(), rows));
    for (const sim::history& events = real.scheduler().events(); read < events.size(); ++read) {
      if (events[read].is(events::published)) {
        confirmed.push_back(events[read].time);
      }
    }
  }
  return static_cast<double>(confirmed.size() - 1) /
         std::chrono::duration<double>(confirmed.back() - confirmed.front()).count();
}

}  // namespace outboxlab::live
