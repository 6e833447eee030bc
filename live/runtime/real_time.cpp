#include "live/runtime/real_time.hpp"

#include <boost/asio/co_spawn.hpp>

namespace outboxlab::live {
namespace {

awaitable<void> after(awaitable<void> wait, std::function<void()> work) {
  co_await std::move(wait);
  work();
}

}  // namespace

real_time::real_time(std::size_t nodes, std::vector<sim::fault> faults, std::vector<sequenced_call> calls)
    : faults_(std::move(faults)), triggers_(faults_), sequencer_(*this, std::move(calls)) {
  for (std::size_t index = 0; index < nodes; ++index) {
    nodes_.emplace_back(*this, to_id<node_id>(index));
  }
}

real_time::~real_time() { std::ranges::for_each(nodes_, &node::release); }

void real_time::start() {
  std::ranges::for_each(nodes_, &node::start);
  for (std::size_t index = 0; index < faults_.size(); ++index) {
    if (const sim::fault& each = faults_[index]; each.at == nullptr) {
      disturbed_until(each.time);
      at(each.time, [this, index, &each] {
        sim::disturbance no_traffic;
        strike(index, at(each.node.value_or(node_id{})), message_id::none, no_traffic);
      });
    }
  }
}

void real_time::run_for(duration length) {
  const auto stay = asio::make_work_guard(io_);
  io_.restart();
  io_.run_for(length);
}

void real_time::launch(awaitable<void> work) {
  asio::co_spawn(io_, std::move(work), [](const std::exception_ptr& escaped) {
    if (escaped) {
      std::rethrow_exception(escaped);
    }
  });
}

awaitable<void> real_time::sleep_until(instant time) {
  if (time > now()) {
    asio::steady_timer timer(io_, time == sim::never ? asio::steady_timer::time_point::max() : origin_ + time);
    co_await timer.async_wait(asio::use_awaitable);
  }
}

void real_time::at(instant time, std::function<void()> work) { launch(after(sleep_until(time), std::move(work))); }

sim::disturbance real_time::pass(const sim::point& place, node& passer, const node& server, message_id about) {
  sim::disturbance injected;
  if (about != message_id::none) {
    last_activity_ = now();
    triggers_.pass(place, about, passer.id(), server.id(),
                   [&](std::size_t index) { strike(index, passer, about, injected); });
  }
  return injected;
}

void real_time::strike(std::size_t index, node& passer, message_id about, sim::disturbance& injected) {
  const sim::fault& what = faults_[index];
  node& victim = at(victim_of(what, passer.id()));
  victim.record({.kind = &sim::events::fault, .message = about, .value = static_cast<std::int64_t>(index)});
  disturbed_until(now() + what.length);
  if (what.kind == &sim::faults::crash) {
    victim.crash(what.length);
  } else if (what.kind == &sim::faults::pause) {
    victim.pause(what.length);
  } else if (what.kind == &sim::faults::netsplit) {
    victim.split(what.length);
  } else if (what.kind->strikes == sim::fault_kind::victim::traffic) {
    injected.add(what);
  } else {
    deployment_fault_(what);
  }
}

void real_time::record(sim::event what) {
  what.time = now();
  history_.push_back(what);
}

}  // namespace outboxlab::live
