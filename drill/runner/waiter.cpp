#include "drill/runner/waiter.hpp"

#include <fmt/format.h>

#include <numeric>

namespace outboxlab::drill {

using namespace std::chrono_literals;

sim::duration waiter::quiet_time(const program_set::snapshot& now, sim::duration first_look) {
  const auto since = [&] { return time_.now() - std::max({now.last_activity, now.calm_from, last_news_}); };
  const sim::duration longest_gap = time_.is_virtual() ? std::max<sim::duration>(1s, file_.bounds.longest / 8) : 1s;
  if (since() > first_look && time_.now() - last_look_ > std::clamp<sim::duration>(since() / 4, 100ms, longest_gap) &&
      run_.programs.are_servers_up()) {
    // A newly read commit normally happened before the silence began. But if it appears after 1 s of silence, a program
    // has bypassed the proxy, so the commit counts as new activity.
    last_news_ = run_.facts.update() && since() > 1s ? time_.now() : last_news_;
    last_look_ = time_.now();
    return since();
  }
  return {};
}

void waiter::for_wave(std::size_t faults_before) {
  last_news_ = time_.now();
  for (moment deadline = time_.now() + file_.bounds.longest; time_.now() < deadline;
       tick(run_.programs, setting_.stop)) {
    const program_set::snapshot now = run_.programs.look();
    if (now.faults_fired > faults_before) {
      deadline = std::min(deadline, time_.now() + 50ms);
    } else if (run_.sender.all_answered() && quiet_time(now, 100ms) > 0s && run_.facts.undelivered() == 0) {
      return;
    }
  }
}

sim::duration waiter::usual_quiet(const program_set::snapshot& now) const {
  // Without tokens, the lab cannot tell that all work is done. Without `pending`, it cannot see work that waits for a
  // lease to expire after a fault. In these cases, and if some work is hidden, it must outwait every lease and timeout.
  const bool sees_all_work =
      file_.observe.follows_tokens() && (!file_.observe.pending.empty() || plan_.faults.empty()) &&
      std::ranges::none_of(now.nodes, [](const node_status& each) { return each.traffic.has_hidden_work; });
  return sees_all_work ? std::max<sim::duration>(300ms, setting_.known.longest_step * 3 / 2) : file_.bounds.longest;
}

std::optional<std::string> waiter::for_end(sim::duration least_quiet) {
  last_news_ = time_.now();
  for (const moment waiting_since = time_.now();; tick(run_.programs, setting_.stop)) {
    const program_set::snapshot now = run_.programs.look();
    if (!are_servers_back(now)) {
      continue;
    }
    if (time_.now() > std::max(waiting_since, now.calm_from) + patience()) {
      return give_up(now);
    }
    // Keep waiting while a program is down, as no message can be declared lost until it is back.
    if (!has_poison_ && !all_ready(setting_.drill.nodes, file_, run_.shown, now)) {
      last_news_ = last_down_ = time_.now();
    }
    const sim::duration enough = std::max(least_quiet, usual_quiet(now));
    const sim::duration quiet = quiet_time(now, file_.observe.follows_tokens() ? 100ms : enough);
    if (quiet < std::min<sim::duration>(300ms, enough)) {
      continue;
    }
    const bool only_poison_is_left = has_poison_ && run_.facts.undelivered() == 0 && run_.sender.all_answered();
    const std::optional<backlog> left = only_poison_is_left ? std::nullopt : work_left(now);
    last_backlog_ = left ? sim::printable(left->what) : last_backlog_;
    if (left && left->timer > longest_awaited_timer()) {
      run_.facts.update();
      return last_backlog_ + "; the drill waits that long only if faults.longest is as long";
    }
    if (!left && quiet >= (awaits_message() ? file_.bounds.longest : enough) && !run_.facts.catch_up() &&
        run_.programs.look().last_activity == now.last_activity) {
      return std::nullopt;
    }
  }
}

bool waiter::are_servers_back(const program_set::snapshot& now) {
  if (run_.programs.are_servers_up()) {
    return true;
  }
  if (time_.now() > now.calm_from + 10min) {
    throw std::runtime_error("a server has not come back after its restart");
  }
  last_news_ = time_.now();
  return false;
}

// Stop waiting for parked messages only if the file has `pending`. Without it, they may still be in progress.
bool waiter::awaits_message() {
  const message_set missing = run_.facts.undelivered();
  return (file_.observe.pending.empty() ? missing : missing & ~run_.facts.parked()) != 0;
}

sim::duration waiter::longest_awaited_timer() const {
  return std::max<sim::duration>(file_.bounds.longest, time_.is_virtual() ? longest_timer : 5min);
}

std::string waiter::give_up(const program_set::snapshot& now) {
  run_.facts.update();
  if (waits_for_rows_ && !plan_.faults.empty()) {
    setting_.has_waited_in_vain = true;
  }
  if (time_.now() - file_.bounds.longest < last_down_) {
    return "a program does not come back up";
  }
  if (!last_backlog_.empty()) {
    return last_backlog_;
  }
  return "the programs never fall quiet" +
         (now.last_point != nullptr ? "; the last call was " + now.last_point->name : "");
}

// A team's own test may wait for minutes. Under a fault it may also wait for ever, which only counts as a failure.
sim::duration waiter::workload_patience() const {
  return file_.observe.follows_tokens() ? 0s : file_.bounds.longest + 5min;
}

sim::duration waiter::patience() const {
  const sim::duration longest = file_.bounds.longest;
  const sim::duration usual = 3 * (longest + std::reduce(timers_.begin(), timers_.end())) + 10s + workload_patience();
  // A row may be locked for hours. A virtual clock can afford to wait for that, though not in every run of a stuck
  // system.
  const bool can_wait = waits_for_rows_ && time_.is_virtual() && !plan_.faults.empty() && !setting_.has_waited_in_vain;
  return can_wait ? std::max(usual, std::min(36 * longest, longest_timer)) : usual;
}

std::optional<backlog> waiter::work_left(const program_set::snapshot& now) {
  const bool has_given_up =
      workload_patience() > 0s && time_.now() > std::max(began_, now.calm_from) + workload_patience();
  if (!run_.sender.all_answered() && !has_given_up) {
    return backlog{"a request has had no answer"};
  }
  for (std::size_t node = 0; node < now.nodes.size(); ++node) {
    if (now.nodes[node].traffic.unacknowledged > 0) {
      return backlog{setting_.drill.nodes.names.nodes[node] + " has not acknowledged a delivery"};
    }
  }
  std::optional<backlog> left = run_.facts.work_left();
  waits_for_rows_ = left && left->is_in_database;
  last_pending_ = waits_for_rows_ ? time_.now() : last_pending_;
  left = left ? left : unusual_timer();
  if (left && left->timer > 0s) {
    timers_.insert(left->timer);
    last_news_ = time_.now();
  }
  return left;
}

// After a fault, a program may sleep for longer than `faults.longest` before it retries. Wait for that once.
std::optional<backlog> waiter::unusual_timer() {
  for (const auto& [program, seen] : plan_.faults.empty() ? std::map<std::string, seen_timers>() : time_.timers()) {
    const auto usual = setting_.known.timers.find(program);
    const sim::duration normal =
        std::max(file_.bounds.longest, usual != setting_.known.timers.end() ? usual->second.longest : 0s);
    if (seen.longest_running > normal + 1s &&
        timers_end_.try_emplace(program, time_.now() + seen.longest_running).first->second > time_.now()) {
      return backlog{fmt::format("{} waits for {}", program, sim::rounded_text(seen.longest_running)),
                     seen.longest_running};
    }
  }
  return std::nullopt;
}

}  // namespace outboxlab::drill
