#include "sim/kernel/node.hpp"

#include "sim/core/misuse.hpp"
#include "sim/kernel/scheduler.hpp"

namespace outboxlab::sim {
namespace {

/// Resumes a loop after its rest, or after a longer one if nothing has changed by then.
void schedule_turn(node& host, cycle_state& loop, const quiet_time::rest& rest, continuation<> sleeper) {
  auto wake = [&host, &loop, sleeper = std::move(sleeper)]() mutable {
    quiet_time& quiet = host.scheduler().quiet();
    if (const std::optional<quiet_time::rest> more = quiet.rest_longer(loop)) {
      schedule_turn(host, loop, *more, std::move(sleeper));
    } else {
      quiet.begin_turn(loop);
      sleeper();
    }
  };
  host.scheduler().schedule_turn(host.now() + rest.length, loop, make_task(&host, rest.origin, std::move(wake)));
  if (rest.forever) {
    host.scheduler().finish();
  }
}

}  // namespace

instant node::now() const { return scheduler_.now(); }

void node::note_busy() {
  constexpr std::uint32_t endless = 50'000;
  busy_steps_ = std::exchange(busy_in_, scheduler_.quiet().epoch()) == scheduler_.quiet().epoch() ? busy_steps_ + 1 : 0;
  if (busy_steps_ > endless) {
    throw misuse("it runs a loop that never waits; let each turn that finds nothing to do call host.idle or host.sleep",
                 id_);
  }
}

void node::note_wait(duration length) {
  if (length > duration::zero()) {
    busy_steps_ = 0;
  } else {
    note_busy();
  }
}

awaitable<void> node::sleep(duration length) {
  note_wait(length);
  return suspend(
      [this, length](continuation<> sleeper) { scheduler_.schedule(now() + length, this, std::move(sleeper)); });
}

awaitable<void> node::idle(cycle& loop, duration length) {
  note_wait(length);
  if (loop.state == nullptr) {
    loop.state = &scheduler_.quiet().new_cycle();
  }
  return suspend([this, state = loop.state, length](continuation<> sleeper) {
    schedule_turn(*this, *state, scheduler_.quiet().end_turn(*state, length), std::move(sleeper));
  });
}

void node::changed() { scheduler_.quiet().changed(); }

void node::changes_at(instant time) { scheduler_.quiet().changes_at(time); }

awaitable<void> node::pass(const point& place, message_id about) {
  note_busy();
  if (const disturbance injected = scheduler_.pass(place, *this, *this, about); injected.has_fault) {
    // A crash or a pause cannot stop a running coroutine, so suspend to let it take effect.
    co_await sleep(injected.delay);
  }
}

void node::record(event what) {
  what.node = id_;
  scheduler_.record(what);
}

void node::spawn(awaitable<void> work) {
  scheduler_.soon(this, [this, work = std::move(work)]() mutable { lives_.front().launch(std::move(work)); });
}

void node::durably_at(instant time, std::function<void()> work) {
  scheduler_.schedule(time, nullptr, [this, work = std::move(work)] {
    overdue_.push_back(work);
    run_overdue();
  });
}

void node::run_overdue() {
  if (up_ && !paused_) {
    for (const auto& work : std::exchange(overdue_, {})) {
      work();
    }
  }
}

void node::start() {
  up_ = true;
  retired_ = false;
  ++incarnation_;
  lives_.emplace_front(*this);
  for (const auto& hook : start_hooks_) {
    hook();
  }
  run_overdue();
}

void node::halt() {
  if (!up_) {
    return;
  }
  up_ = false;
  paused_ = false;
  lives_.front().end();
  held_.clear();
  calls_.abandon_all();
  scheduler_.bury_tasks_of(*this);
  lives_.front().release();
  scheduler_.clear_graveyard();
}

void node::go_down() {
  if (up_) {
    halt();
    for (const auto& hook : crash_hooks_) {
      hook();
    }
    scheduler_.clear_graveyard();
  }
}

void node::retire() {
  go_down();
  retired_ = true;
}

void node::crash(duration length) {
  go_down();
  down_until_ = std::max(down_until_, now() + length);
  scheduler_.when_fault_ends(length, [this] {
    if (!up_ && !retired_ && now() >= down_until_) {
      record({&events::restarted});
      start();
    }
  });
}

void node::pause(duration length) {
  if (!up_) {
    return;
  }
  paused_until_ = std::max(paused_ ? paused_until_ : now(), now() + length);
  paused_ = true;
  scheduler_.when_fault_ends(length, [this] {
    if (paused_ && now() >= paused_until_) {
      paused_ = false;
      record({&events::resumed});
      for (task_ptr& work : std::exchange(held_, {})) {
        scheduler_.soon(std::move(work));
      }
      run_overdue();
    }
  });
}

void node::split(duration length) {
  cut_off_ = true;
  cut_off_until_ = std::max(cut_off_until_, now() + length);
  scheduler_.when_fault_ends(length, [this] {
    if (cut_off_ && now() >= cut_off_until_) {
      cut_off_ = false;
      record({&events::reconnected});
    }
  });
}

// The clock jumps ahead now and back when the fault ends, so one fault tests both directions.
void node::skew(duration length) {
  skew_ += length;
  scheduler_.quiet().step_clock(*this, length);
  scheduler_.when_fault_ends(length, [this, length] {
    // A deadline that was set while the clock was ahead may now be late by up to the total skew.
    scheduler_.disturbed_until(now() + skew_);
    skew_ -= length;
    scheduler_.quiet().step_clock(*this, -length);
    record({&events::clock_corrected});
  });
}

}  // namespace outboxlab::sim
