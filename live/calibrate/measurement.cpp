// The part of calibration that talks to the real servers.

#include <fmt/format.h>

#include "bench/load/capacity.hpp"
#include "live/calibrate/calibration.hpp"
#include "live/reproduce/real_servers.hpp"
#include "model/families/outbox/actors/relay/publisher.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/family.hpp"
#include "model/families/outbox/operations.hpp"
#include "sim/run/execution.hpp"

namespace outboxlab::live {
namespace {

/// Measures the time of single operations, through the same ports that a relay uses.
class stopwatch {
 public:
  stopwatch(const addresses& where, broker_kind kind)
      : topology_(design{.broker = {.kind = kind}, .costs = {{.timeout = 1min}}}),
        real_(tasks_, topology_, where, {}, auditing::off) {
    real_.tables().fill_outbox(backlog());
    tasks_.start_nodes();
  }
  stopwatch(const stopwatch&) = delete;
  stopwatch& operator=(const stopwatch&) = delete;
  ~stopwatch() { tasks_.halt(); }

  timings measure(const progress& report) {
    timings found;
    const auto run = [&](std::vector<awaitable<void>> tasks) {
      for (awaitable<void>& each : tasks) {
        host().spawn(count_down(std::move(each)));
      }
      for (running_ = tasks.size(); running_ > 0; real_.runtime().run_for(20ms)) {
        report("timing single operations");
      }
    };
    std::vector<awaitable<void>> tasks;
    tasks.push_back(time_alone(found));
    run(std::exchange(tasks, {}));
    while (tasks.size() < crowd) {
      tasks.push_back(time_publishes(found.crowded_publish, crowd));
    }
    run(std::move(tasks));
    return found;
  }

 private:
  static constexpr int publishes = 300;
  static constexpr int repeats(std::size_t batch) { return batch <= 10 ? 100 : static_cast<int>(1000 / batch) + 4; }
  static constexpr std::size_t backlog() { return 20'000; }

  sim::node& host() { return tasks_.at(topology_.services.front().nodes.relays.front()); }

  producer& connect_producer() {
    return *producers_.emplace_back(real_.connect_producer(host(), operations::relay_publish));
  }

  awaitable<void> count_down(awaitable<void> task) {
    co_await std::move(task);
    --running_;
  }

  /// Adds the call's time, divided by `among`, to `mean`.
  template <class Value>
  awaitable<Value> timed(awaitable<result<Value>> call, duration& mean, int among) {
    const instant began = tasks_.now();
    result<Value> answer = co_await std::move(call);
    mean += (tasks_.now() - began) / among;
    if (!answer) {
      throw std::runtime_error("a server failed a call, or took over a minute");
    }
    co_return std::move(*answer);
  }

  /// Measures the publish time on one connection. Adds this connection's share to the `mean` of all `connections`.
  awaitable<void> time_publishes(duration& mean, int connections) {
    producer& broker = connect_producer();
    const message payload{.id = message_id{1}};
    co_await broker.publish(payload);
    for (int count = 0; count < publishes; ++count) {
      co_await timed(broker.publish(payload), mean, publishes * connections);
    }
  }

  /// Measures how long the relay's publisher takes for a burst of publishes. A fetch and a mark surround each burst, as
  /// in a relay. Back-to-back bursts would run faster than a relay's, and the measured cost would be too low.
  awaitable<void> time_bursts(duration& mean) {
    constexpr int bursts = 40;
    const publisher_config at_once{.in_flight = burst};
    const std::unique_ptr<publisher> sending = make_confirming_publisher(host(), connect_producer(), at_once);
    const scan_query query{.limit = burst};
    duration database_time{};
    // The first half of the bursts only warms the server up.
    for (int count = 0; count < 2 * bursts; ++count) {
      const batch fetched = co_await timed(database_->scan(query), database_time, 1);
      const instant began = tasks_.now();
      const settlement outcome = co_await sending->publish(fetched.rows);
      mean += count < bursts ? duration{} : (tasks_.now() - began) / bursts;
      co_await timed(database_->settle(outcome, message_id::none), database_time, 1);
    }
  }

  awaitable<void> time_alone(timings& found) {
    co_await time_bursts(found.publish_burst);
    co_await time_publishes(found.publish, 1);

    relay_connection& database = *database_;
    producer& broker = connect_producer();
    const scan_query first_row;
    co_await database.scan(first_row);
    for (std::size_t index = 0; index < batch_sizes.size(); ++index) {
      const scan_query query{.limit = batch_sizes[index]};
      for (int count = 0; count < repeats(query.limit); ++count) {
        const batch fetched = co_await timed(database.scan(query), found.fetch[index], repeats(query.limit));
        // A database that has been idle answers more slowly, so publish between fetch and mark, as a relay does.
        co_await broker.publish(fetched.rows.front().payload);
        settlement outcome;
        std::ranges::transform(fetched.rows, std::back_inserter(outcome.sent), &outbox_row::id);
        co_await timed(database.settle(outcome, message_id::none), found.mark[index], repeats(query.limit));
      }
    }

    const instant began = tasks_.now();
    for (int count = 0; count < publishes; ++count) {
      real_.tables().observer().run({{"SELECT"}});
    }
    found.round_trip = (tasks_.now() - began) / publishes;
  }

  topology topology_;
  sim::scheduler tasks_{topology_.nodes.names().size(), {.idle = sim::idling::plain_sleep}};
  real_servers real_;
  std::unique_ptr<relay_connection> database_ = real_.connect_relay(host());
  std::vector<std::unique_ptr<producer>> producers_;
  std::size_t running_ = 0;
};

}  // namespace

timings time_operations(const addresses& where, broker_kind kind, const progress& report) {
  return stopwatch(where, kind).measure(report);
}

double drain_backlog(const design& config, const addresses& where, const progress& report) {
  const std::size_t at_once = config.relay.batch * config.relay.count;
  const auto in_a_second =
      static_cast<std::size_t>(bench::measure_capacities(topology(config)).rate_of("relay").value());
  const std::size_t rows = at_once * std::max<std::size_t>(in_a_second / at_once, 2);

  design relays_only = config;
  relays_only.consumer.count = 0;
  real_servers* real = nullptr;
  const design_model on_real_servers =
      model_of(topology(relays_only), {}, [&](sim::scheduler& tasks, const topology& kept) {
        auto made = std::make_unique<real_servers>(tasks, kept, where, std::vector<sequenced_call>(), auditing::off);
        made->tables().fill_outbox(rows);
        real = made.get();
        return made;
      });

  std::vector<instant> confirmed;
  const auto observe = [&confirmed](const sim::event& what) {
    if (what.is(events::published)) {
      confirmed.push_back(what.time);
    }
  };
  sim::execution running(on_real_servers, {}, {.idle = sim::idling::plain_sleep, .observer = observe});
  running.run({.advance =
                   [&] {
                     report(fmt::format("draining {} of {} rows", confirmed.size(), rows));
                     real->runtime().run_for(100ms);
                     return confirmed.size() >= rows;
                   },
               .last_progress = [&confirmed] { return confirmed.empty() ? instant{} : confirmed.back(); }});
  if (confirmed.size() < rows) {
    throw std::runtime_error("the relays stopped making progress");
  }
  return static_cast<double>(confirmed.size() - 1) /
         std::chrono::duration<double>(confirmed.back() - confirmed.front()).count();
}

}  // namespace outboxlab::live
