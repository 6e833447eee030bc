#include <gmock/gmock.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/experimental/channel.hpp>

#include "sim/faults/injector.hpp"
#include "sim/kernel/lease.hpp"
#include "sim/kernel/signal.hpp"
#include "sim/net/channel.hpp"

namespace outboxlab::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

const point step{"test.step", ""};
const operation ping("test.ping", "ping", operation::transport::datagram);
constexpr message_id first{1};
constexpr node_id client_id{0};
constexpr node_id server_id{1};

/// A client, and a server that counts pings.
struct pair_of_nodes {
  explicit pair_of_nodes(std::vector<fault> planned = {}, bool skip = true)
      : plan(std::move(planned)), scheduler(2, {.idle = skip ? idling::skip : idling::take_every_turn}) {}
  ~pair_of_nodes() { scheduler.halt(); }

  template <class Actor>
  void run(Actor actor) {
    client.on_start([this, actor] { client.spawn(actor(*this)); });
    scheduler.start_nodes();
    faults.start();
    ASSERT_TRUE(scheduler.advance(1'000'000));
  }

  awaitable<result<int>> call() {
    return wire.ask<int>(ping, first, 0s, [this](const reply<int>& answer) { answer.send(++served); });
  }

  std::vector<fault> plan;
  sim::scheduler scheduler;
  injector faults{scheduler, plan};
  node& client = scheduler.at(client_id);
  node& server = scheduler.at(server_id);
  channel wire{{client, server, 1ms, 1s}};
  int served = 0;
  std::vector<instant> times;
  std::vector<result<int>> answers;
};

awaitable<void> call_once(pair_of_nodes& at) {
  const result<int> answer = co_await at.call();
  at.answers.push_back(answer);
  at.times.push_back(at.client.now());
}

awaitable<void> pass_step(pair_of_nodes& at) {
  co_await at.client.pass(step, first);
  at.times.push_back(at.client.now());
}

struct call_case {
  const char* name;
  fault what;
  result<int> answer;
  instant at;
  int served;
};

class Call : public testing::TestWithParam<call_case> {};

TEST_P(Call, EndsAsItsFaultDictates) {
  pair_of_nodes nodes({GetParam().what});
  nodes.run(call_once);
  EXPECT_TRUE(nodes.answers == std::vector{GetParam().answer});
  EXPECT_THAT(nodes.times, ElementsAre(GetParam().at));
  EXPECT_EQ(nodes.served, GetParam().served);
}

fault on(const point& place, const fault_kind& kind, duration length = {}, std::optional<node_id> target = {}) {
  return {.kind = &kind, .at = &place, .target = target, .length = length};
}

INSTANTIATE_TEST_SUITE_P(
    , Call,
    testing::Values(
        call_case{"Untouched", on(step, faults::crash), 1, 2ms, 1},
        call_case{"RequestDropped", on(ping.request, faults::drop), failure::timeout, 1s, 0},
        call_case{"ReplyDropped", on(ping.reply, faults::drop), failure::timeout, 1s, 1},
        call_case{"RequestFails", on(ping.request, faults::error), failure::error, 2ms, 0},
        call_case{"ReplyFails", on(ping.reply, faults::error), failure::error, 2ms, 1},
        call_case{"ShortDelay", on(ping.request, faults::delay, 500ms), 1, 502ms, 1},
        call_case{"LateRequestStillLands", on(ping.request, faults::delay, 5s), failure::timeout, 1s, 1},
        call_case{"LateReply", on(ping.reply, faults::delay, 5s), failure::timeout, 1s, 1},
        call_case{"Duplicated", on(ping.request, faults::duplicate, 5s), 1, 2ms, 2},
        call_case{"ServerDown", on(ping.request, faults::crash, 5s, server_id), failure::timeout, 1s, 0},
        call_case{"ServerDiesBeforeReplying", on(ping.reply, faults::crash, 5s, server_id), failure::timeout, 1s, 1},
        call_case{"ServerPausesBriefly", on(ping.request, faults::pause, 500ms, server_id), 1, 501ms, 1},
        call_case{"ServerPausesForLong", on(ping.request, faults::pause, 5s, server_id), failure::timeout, 1s, 1},
        call_case{"ServerCutOff", on(ping.request, faults::netsplit, 5s, server_id), failure::timeout, 1s, 0},
        call_case{"ClientCutOff", on(ping.reply, faults::netsplit, 5s), failure::timeout, 1s, 1},
        call_case{"ClientPausedKeepsItsReply", on(ping.reply, faults::pause, 5s), 1, 5001ms, 1}),
    [](const auto& row) { return row.param.name; });

TEST(Kernel, ACrashRunsNoMoreActorCodeAndRestartsFromTheTop) {
  pair_of_nodes nodes({on(step, faults::crash, 3s)});
  nodes.run(pass_step);
  EXPECT_THAT(nodes.times, ElementsAre(3s));
  EXPECT_EQ(nodes.client.incarnation(), 2);
}

TEST(Kernel, APauseFreezesTheActorAndKeepsItsMemory) {
  pair_of_nodes nodes({on(step, faults::pause, 3s)});
  nodes.run(pass_step);
  EXPECT_THAT(nodes.times, ElementsAre(3s));
  EXPECT_EQ(nodes.client.incarnation(), 1);
}

TEST(Kernel, AStallHoldsUpOneTaskWhileItsNodeGoesOn) {
  pair_of_nodes nodes({on(step, faults::stall, 3s)});
  nodes.client.on_start([&nodes] { nodes.client.spawn(call_once(nodes)); });
  nodes.run(pass_step);
  EXPECT_THAT(nodes.times, ElementsAre(2ms, 3s));
}

awaitable<void> wait_on_channel(std::shared_ptr<int> memory) {
  const auto executor = co_await asio::this_coro::executor;
  asio::experimental::channel<void(boost::system::error_code)> silent(executor);
  co_await silent.async_receive(asio::use_awaitable);
  ++*memory;
}

TEST(Kernel, ACrashFreesNestedTasksThatWaitOnAsioChannels) {
  static std::weak_ptr<int> watched;
  pair_of_nodes nodes({{.kind = &faults::crash, .time = 1s, .node = client_id, .length = 1s}});
  nodes.run([](pair_of_nodes& at) -> awaitable<void> {
    if (at.client.incarnation() == 1) {
      auto memory = std::make_shared<int>();
      watched = memory;
      const auto executor = co_await asio::this_coro::executor;
      auto nested = asio::co_spawn(executor, wait_on_channel(std::move(memory)), asio::use_awaitable);
      co_await std::move(nested);
    }
  });
  EXPECT_EQ(nodes.client.incarnation(), 2);
  EXPECT_TRUE(watched.expired());
}

TEST(Kernel, SkewMovesOnlyTheWallClockAndEndsALeaseEarly) {
  pair_of_nodes nodes({{.kind = &faults::clock_skew, .time = 1s, .node = client_id, .length = 1h}});
  nodes.run([](pair_of_nodes& at) -> awaitable<void> {
    lease by_wall(at.client, lease::clock::wall);
    lease by_monotonic(at.client, lease::clock::monotonic);
    by_wall.renew(10s);
    by_monotonic.renew(10s);
    co_await at.client.sleep(2s);
    EXPECT_FALSE(by_wall.held());
    EXPECT_TRUE(by_monotonic.held());
    at.times.push_back(at.client.now());
    at.times.push_back(at.client.wall_clock());
  });
  EXPECT_THAT(nodes.times, ElementsAre(2s, 1h + 2s));
}

awaitable<void> retry_until_answered(pair_of_nodes& at) {
  for (cycle retries;;) {
    const result<int> answer = co_await at.call();
    if (answer) {
      at.times.push_back(at.client.now());
      co_return;
    }
    co_await at.client.idle(retries, 130ms);
  }
}

TEST(QuietTime, SkippedRetriesEndAtTheVerySameMoment) {
  const std::vector outage{on(ping.request, faults::crash, 1h, server_id)};
  pair_of_nodes skipping(outage, true);
  pair_of_nodes unskipped(outage, false);
  skipping.run(retry_until_answered);
  unskipped.run(retry_until_answered);
  EXPECT_EQ(skipping.times, unskipped.times);
  EXPECT_LT(skipping.scheduler.tasks_run(), 30);
  EXPECT_GT(unskipped.scheduler.tasks_run(), 9000);
}

TEST(QuietTime, OneSlowTurnDoesNotSetThePaceOfTheRest) {
  pair_of_nodes nodes({{.kind = &faults::pause, .time = 1h, .node = server_id, .length = 1s}}, false);
  nodes.run([](pair_of_nodes& at) -> awaitable<void> {
    for (cycle polls; at.times.size() < 4;) {
      co_await at.client.idle(polls, 1s);
      at.times.push_back(at.client.now());
      if (at.times.size() == 1) {
        co_await at.client.sleep(5ms);
      }
    }
  });
  EXPECT_THAT(nodes.times, ElementsAre(instant(1s), instant(2005ms), instant(3005ms), instant(4005ms)));
}

TEST(QuietTime, ALeaseRenewedBySkippedTurnsNeverLapses) {
  pair_of_nodes nodes({{.kind = &faults::pause, .time = 24h, .node = server_id, .length = 1s}});
  nodes.run([](pair_of_nodes& at) -> awaitable<void> {
    lease term(at.client, lease::clock::monotonic);
    for (cycle renewals;;) {
      term.renew(3s);
      co_await at.client.idle(renewals, 1s);
      EXPECT_TRUE(term.held());
    }
  });
  EXPECT_GT(nodes.scheduler.now(), 24h);
  EXPECT_LT(nodes.scheduler.tasks_run(), 30);
}

awaitable<void> keep_renewing(node& holder, lease& term, duration every) {
  for (cycle renewals;;) {
    co_await holder.idle(renewals, every);
    term.renew(3s);
  }
}

TEST(QuietTime, ALeaseThatTwoLoopsRenewEndsAfterTheLastRenewalOfEither) {
  for (const duration slower : {1700ms, 2900ms, 7100ms}) {
    for (instant crash = 1min + 50ms; crash < 1min + 8s; crash += 700ms) {
      pair_of_nodes nodes({{.kind = &faults::crash, .time = crash, .node = client_id, .length = 1h}});
      lease term(nodes.server, lease::clock::monotonic);
      term.renew(3s);
      const instant end = std::max<instant>(crash - crash % 1s, crash - crash % slower) + 3s;
      std::vector<bool> held;
      for (const instant probe : {crash - 1ms, end - 1ms, end}) {
        nodes.scheduler.schedule(probe, nullptr, [&] { held.push_back(term.held()); });
      }
      nodes.client.on_start([&] { nodes.client.spawn(keep_renewing(nodes.client, term, slower)); });
      nodes.run([&term](pair_of_nodes& at) { return keep_renewing(at.client, term, 1s); });
      EXPECT_THAT(held, ElementsAre(true, true, false)) << slower.count() << ", " << crash.count();
    }
  }
}

TEST(Agenda, FindsTheFirstTaskThatPassesATestWithoutVisitingTheLaterOnes) {
  constexpr std::uint64_t tasks = 1000;
  for (std::uint64_t first_passing = 1; first_passing <= 60; ++first_passing) {
    agenda waiting;
    for (std::uint64_t index = 0; index < tasks; ++index) {
      // Each second from 1 to 1,000 comes once, in a scattered order.
      const std::uint64_t second = index * 377 % tasks + 1;
      waiting.at(second * 1s, 0, make_task(nullptr, {.repeats_in = second}, [] {}));
    }
    std::uint64_t visited = 0;
    const auto passes = [&](const task& each) {
      ++visited;
      return each.origin.repeats_in >= first_passing;
    };
    EXPECT_EQ(waiting.first_time_of(passes, never), first_passing * 1s);
    EXPECT_LT(visited, tasks / 10);
    EXPECT_EQ(waiting.first_time_of(passes, 30s), std::min<instant>(first_passing * 1s, 30s));
  }
}

TEST(QuietTime, ATaskThatChangesNothingCostsASettledLoopNoTurn) {
  pair_of_nodes nodes;
  for (int hours = 1; hours <= 20; ++hours) {
    nodes.scheduler.schedule(hours * 1h + 500ms, nullptr, [] {});
  }
  nodes.run([](pair_of_nodes& at) -> awaitable<void> {
    for (cycle polls;;) {
      co_await at.client.idle(polls, 1s);
      at.times.push_back(at.client.now());
    }
  });
  EXPECT_GT(nodes.scheduler.now(), 20h);
  EXPECT_THAT(nodes.times, ElementsAre(1s));
}

}  // namespace
}  // namespace outboxlab::sim
