#include "sim/kernel/quiet.hpp"

#include <boost/range/algorithm_ext/erase.hpp>

namespace outboxlab::sim {

void quiet_time::begin_turn(cycle_state& loop) const {
  loop.woke = tasks_.now();
  loop.woke_in = epoch_;
  ++loop.turn;
}

quiet_time::rest quiet_time::end_turn(cycle_state& loop, duration wait) {
  const bool same_as_last = loop.woke_in == epoch_ && loop.wait == wait;
  loop.wait = wait;
  if (!same_as_last || mode_ == idling::plain_sleep) {
    loop.settled_in = 0;
    return {wait, {&loop}, false};
  }

  const duration this_period = tasks_.now() - loop.woke + wait;
  if (loop.settled_in != epoch_) {
    loop.settled_in = epoch_;
    loop.settled_at_turn = loop.turn;
    loop.period = this_period;
  }
  // Use the shortest turn as the period. A longer turn may have waited for a lock of another repeated turn, and that
  // wait would not happen if either turn were skipped.
  loop.period = std::min(loop.period, this_period);
  return skip_turns(loop, loop.woke + loop.period);
}

std::optional<quiet_time::rest> quiet_time::rest_longer(cycle_state& loop) {
  if (mode_ != idling::skip || loop.settled_in != epoch_) {
    return std::nullopt;
  }
  const rest more = skip_turns(loop, tasks_.now());
  return more.length > duration{} || more.forever ? std::optional(more) : std::nullopt;
}

quiet_time::rest quiet_time::skip_turns(cycle_state& loop, instant next_turn) {
  const instant limit = horizon();
  const instant end_of_next_turn = next_turn + loop.period - loop.wait;
  duration skipped{};
  const bool may_skip = mode_ == idling::skip && loop.woke > stirred_at_ && loop.period > duration{};
  if (may_skip && limit != never && end_of_next_turn < limit) {
    skipped = ((limit - end_of_next_turn - duration{1}) / loop.period + 1) * loop.period;
    for (expiry& lease : leases_) {
      for (renewal& each : lease.renewals) {
        if (each.loop == &loop && recurs(each)) {
          each.until += skipped;
          lease.at = std::max(lease.at, each.until);
        }
      }
    }
  }
  return {next_turn + skipped - tasks_.now(), {&loop, epoch_}, limit == never};
}

void quiet_time::renew(expiry& lease, duration length, const lineage& origin) {
  if (lease.at <= tasks_.now()) {
    changed();
  }
  const instant until = tasks_.now() + length;
  // The deadline may already include later renewals, from turns that another loop has skipped.
  lease.at = repeats(origin) ? std::max(lease.at, until) : until;
  lease.length = length;
  boost::remove_erase_if(lease.renewals,
                         [&](const renewal& each) { return each.loop == origin.loop || each.loop->woke_in != epoch_; });
  if (origin.loop != nullptr) {
    lease.renewals.push_back({origin.loop, origin.loop->turn, until});
  }
  watch_from_ = std::min(watch_from_, lease.at);
  if (!lease.is_linked()) {
    leases_.push_back(lease);
  }
}

void quiet_time::step_clock(const node& skewed, duration step) {
  for (expiry& lease : leases_) {
    if (lease.clock == &skewed) {
      lease.at -= step;
      watch_from_ = std::min(watch_from_, lease.at);
    }
  }
  changed();
}

bool quiet_time::recurs(const renewal& made) const {
  return made.loop->settled_in == epoch_ && made.turn >= made.loop->settled_at_turn;
}

// A lease is steady if a settled loop renews it in time in every turn. It cannot expire until something else changes.
bool quiet_time::steady(const expiry& lease) const {
  return std::ranges::any_of(lease.renewals,
                             [&](const renewal& each) { return recurs(each) && lease.length > each.loop->period; });
}

instant quiet_time::horizon() const {
  if (tasks_.has_ready()) {
    return tasks_.now();
  }
  instant first = tasks_.first_time_of([this](const task& work) { return !repeats(work.origin); }, alarm_);
  for (const expiry& lease : leases_) {
    if (lease.at > tasks_.now() && lease.at < first && !steady(lease)) {
      first = lease.at;
    }
  }
  return first;
}

void quiet_time::notice_what_passed() {
  bool passed = alarm_ <= tasks_.now();
  watch_from_ = passed ? never : alarm_;
  for (const expiry& lease : leases_) {
    if (lease.at > tasks_.now()) {
      watch_from_ = std::min(watch_from_, lease.at);
    } else if (lease.at > observed_) {
      passed = true;
    }
  }
  if (passed) {
    changed();
  }
}

}  // namespace outboxlab::sim
