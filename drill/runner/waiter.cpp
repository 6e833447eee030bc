#include "drill/runner/waiter.hpp"

#include <numeric>

namespace outboxlab::drill {

using namespace std::chrono_literals;

/// A run waits for a broker's timer of up to this length, even if `faults.longest` is shorter.
constexpr sim::duration longest_timer = 5min;

sim::duration waiter::quiet_time(const program_set::snapshot& now) {
  const auto since = [&] { return clock::now() - std::max({now.last_activity, now.calm_from, last_news_}); };
  if (since() > 100ms && clock::now() - last_look_ > std::clamp<sim::duration>(since() / 4, 100ms, 1s)) {
    // A newly read commit normally happened before the silence began. But if it appears after 1 s of silence, a program
    // has bypassed the proxy, so the commit counts as new activity.
    last_news_ = run_.facts.update() && since() > 1s ? clock::now() : last_news_;
    last_look_ = clock::now();
    return since();
  }
  return {};
}

void waiter::for_wave(std::size_t faults_before) {
  last_news_ = clock::now();
  for (const auto deadline = clock::now() + file_.bounds.longest; clock::now() < deadline; tick(setting_.stop)) {
    const program_set::snapshot now = run_.programs.look();
    if (now.faults_fired > faults_before) {
      std::this_thread::sleep_for(50ms);
      return;
    }
    if (run_.sender.all_answered() && quiet_time(now) > 0s && run_.facts.undelivered() == 0) {
      return;
    }
  }
}

std::optional<std::string> waiter::for_end() {
  last_news_ = clock::now();
  const bool has_poison = messages_of(plan_, request_kind::poison) != 0;
  const sim::duration longest = file_.bounds.longest;
  const sim::duration handler_wait = std::max<sim::duration>(300ms, setting_.known.longest_step * 3 / 2);
  // Without `pending`, the lab cannot see work that waits for a lease to expire. So wait `longest` after a fault.
  const sim::duration usual_wait = file_.observe.pending || plan_.faults.empty() ? handler_wait : longest;
  std::string why = "the programs never fall quiet";
  clock::time_point last_down{};
  for (auto waiting_since = clock::now();; tick(setting_.stop)) {
    const program_set::snapshot now = run_.programs.look();
    if (clock::now() > std::max(waiting_since, now.calm_from) + patience()) {
      run_.facts.update();
      return clock::now() - longest < last_down ? "a program does not come back up" : why;
    }
    // Keep waiting while a program is down, as no message can be declared lost until it is back.
    if (!has_poison && !all_ready(setting_.drill.nodes, file_, run_.shown, now)) {
      last_news_ = last_down = clock::now();
    }
    const sim::duration quiet = quiet_time(now);
    if (quiet < 300ms) {
      continue;
    }
    const message_set missing = run_.facts.undelivered();
    const std::optional<backlog> left =
        has_poison && missing == 0 && run_.sender.all_answered() ? std::nullopt : work_left(now);
    why = left ? sim::printable(left->what) : why;
    if (left && left->timer > std::max<sim::duration>(longest, longest_timer)) {
      run_.facts.update();
      return why + "; the drill waits that long only if faults.longest is as long";
    }
    if (left && left->timer > 0s) {
      timers_.insert(left->timer);
      last_news_ = clock::now();
    }
    // Stop waiting for parked messages only if the file has `pending`. Without it, they may still be in progress.
    const message_set awaited = file_.observe.pending ? missing & ~run_.facts.parked() : missing;
    if (!left && quiet >= (awaited != 0 ? longest : usual_wait) && !run_.facts.catch_up() &&
        run_.programs.look().last_activity == now.last_activity) {
      return std::nullopt;
    }
  }
}

sim::duration waiter::patience() const {
  return 3 * (file_.bounds.longest + std::reduce(timers_.begin(), timers_.end())) + 10s;
}

std::optional<backlog> waiter::work_left(const program_set::snapshot& now) {
  if (!run_.sender.all_answered()) {
    return backlog{"a request has had no answer"};
  }
  for (std::size_t node = 0; node < now.nodes.size(); ++node) {
    if (now.nodes[node].traffic.unacknowledged > 0) {
      return backlog{setting_.drill.nodes.names.nodes[node] + " has not acknowledged a delivery"};
    }
  }
  return run_.facts.work_left();
}

}  // namespace outboxlab::drill
