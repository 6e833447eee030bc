#include "live/runtime/node.hpp"

#include "live/runtime/real_time.hpp"

namespace outboxlab::live {

instant life::now() const { return node_.scheduler().now(); }

awaitable<void> life::running() {
  while (!alive_ || node_.paused()) {
    const instant until = alive_ ? node_.paused_until() : sim::never;
    co_await node_.scheduler().sleep_until(until);
  }
}

awaitable<void> life::sleep(duration length) {
  co_await node_.scheduler().sleep_until(now() + length);
  co_await running();
}

awaitable<void> life::pass(const sim::point& place, message_id about) {
  co_await running();
  node_.scheduler().pass(place, node_, node_, about);
  co_await running();
}

void life::record(sim::event what) {
  if (alive_) {
    node_.record(what);
  }
}

void life::spawn(awaitable<void> work) { node_.scheduler().launch(once_running(std::move(work))); }

awaitable<void> life::once_running(awaitable<void> work) {
  co_await running();
  co_await std::move(work);
}

void node::record(sim::event what) const {
  what.node = id_;
  real_time_.record(what);
}

bool node::paused() const { return real_time_.now() < paused_until_; }

bool node::cut_off() const { return real_time_.now() < cut_off_until_; }

void node::start() {
  life& fresh = lives_.emplace_front(*this);
  std::ranges::for_each(start_hooks_, [&fresh](const auto& hook) { hook(fresh); });
}

void node::crash(duration length) {
  if (life& ending = current_life(); std::exchange(ending.alive_, false)) {
    paused_until_ = {};
    for (const auto* hooks : {&ending.end_hooks_, &crash_hooks_}) {
      std::ranges::for_each(*hooks, [](const auto& hook) { hook(); });
    }
  }
  down_until_ = std::max(down_until_, real_time_.now() + length);
  real_time_.at(down_until_, [this] {
    if (!current_life().alive() && real_time_.now() >= down_until_) {
      record({&sim::events::restarted});
      start();
    }
  });
}

void node::pause(duration length) {
  if (current_life().alive()) {
    hold(paused_until_, length, sim::events::resumed);
  }
}

void node::split(duration length) { hold(cut_off_until_, length, sim::events::reconnected); }

void node::hold(instant& until, duration length, const sim::event_kind& at_end) {
  until = std::max(until, real_time_.now() + length);
  real_time_.at(until, [this, &until, planned = until, &at_end] {
    if (until == planned) {
      record({&at_end});
    }
  });
}

void node::release() {
  std::ranges::for_each(lives_, [](life& each) { each.memory_.clear(); });
}

}  // namespace outboxlab::live
