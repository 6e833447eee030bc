#include "drill/runner/run.hpp"

#include <fmt/format.h>

#include <boost/uuid/random_generator.hpp>

#include "drill/config/claims.hpp"
#include "drill/runner/end_state.hpp"
#include "drill/runner/run_checks.hpp"
#include "drill/runner/run_history.hpp"
#include "drill/runner/run_judge.hpp"
#include "drill/runner/waiter.hpp"

namespace outboxlab::drill {
namespace {

using namespace std::chrono_literals;

token_book fresh_tokens(std::size_t count) {
  std::vector<boost::uuids::uuid> tokens(count);
  std::ranges::generate(tokens, [] { return boost::uuids::random_generator()(); });
  return token_book(tokens);
}

/// What has kept the clock from jumping for at least this much real time, the worst first.
std::vector<std::string> hindrances_of(const worker_clock& time, sim::duration least) {
  std::multimap<sim::duration, std::string, std::greater<>> by_cost;
  std::ranges::for_each(time.hindrances(), [&by_cost](const auto& each) { by_cost.emplace(each.second, each.first); });
  std::vector<std::string> found;
  std::transform(by_cost.begin(), by_cost.upper_bound(least), std::back_inserter(found),
                 [](const auto& each) { return each.second; });
  return found;
}

class single_run {
 public:
  single_run(const run_setting& setting, const worker& servers, const sim::plan& planned)
      : setting_(setting), servers_(servers), plan_(planned), tokens_(fresh_tokens(planned.requests.size())) {}

  finished_run run() {
    start();
    if (setting_.purpose == run_purpose::rehearsal) {
      watch_idle_programs();
      try_queries(file_, servers_);
    }
    waiter waiting(setting_, plan_, {*programs_, *oracle_, *sender_, finished_.shown.start_up});
    send_requests(waiting);
    undrained_ = waiting.for_end();
    run_checks checks({setting_, plan_, *programs_, *oracle_, *sender_}, result_);
    if (plan_.faults.empty()) {
      checks.require_baseline_run_to_work();
    }
    judge_state();
    // The system may only be slow, so look again later.
    if (!state_.violations.empty()) {
      undrained_ = waiting.for_end(file_.bounds.longest);
      judge_state();
    }
    conclude(checks, waiting.last_pending());
    return std::move(finished_);
  }

 private:
  void start() {
    std::vector<std::optional<endpoint>> endpoints;
    for (const auto& each : servers_.parts) {
      each->reset();
      endpoints.emplace_back(each->open_endpoint());
    }
    if (setting_.purpose == run_purpose::shifted_reference) {
      std::ranges::for_each(servers_.databases(), &observed_database::advance_sequences);
    }
    std::vector<route> routes = routes_of(file_, nodes_, std::move(endpoints));
    for (std::size_t index = 0; index < servers_.parts.size(); ++index) {
      routes[index].restartable = servers_.parts[index]->can_restart() ? servers_.parts[index].get() : nullptr;
    }
    tracking_books books{tokens_, {.idle = setting_.known.idle_work}};
    books.tokens.by_order.idle = setting_.known.idle;
    programs_.emplace(setting_.drill, servers_, std::move(routes), &plan_, std::move(books));
    if (setting_.purpose == run_purpose::survey) {
      programs_->look_for_children();
    }
    time_.begin_run();
    programs_began_ = time_.now();
    while (!setting_.starts.try_acquire_for(20ms)) {
    }
    const std::unique_ptr<std::counting_semaphore<>, void (*)(std::counting_semaphore<>*)> slot(
        &setting_.starts, [](auto* starts) { starts->release(); });
    finished_.shown.start_up = start_programs(*programs_, setting_.known.start_up, setting_.stop);
    wait_until_idle();
    if (file_.observe.queue) {
      servers_.broker().ensure(file_.observe.queue.text);
    }
    oracle_.emplace(nodes_, file_.observe, servers_, plan_, has_tokens_ ? tokens_ : no_tokens_);
    sender_.emplace(servers_, *programs_);
  }

  /// A program may seem ready while it is still starting. A virtual clock knows better: it jumps once all is idle.
  void wait_until_idle() {
    const auto offset = [this] { return time_.now() - std::chrono::steady_clock::now(); };
    const sim::duration before = offset();
    for (const moment deadline = time_.now() + 10s;
         time_.is_virtual() && offset() < before + 50ms && time_.now() < deadline;) {
      tick(*programs_, setting_.stop);
    }
  }

  /// Leaves the programs alone for a while. That shows which calls they make when they have no work, and whether they
  /// let a virtual clock jump at all.
  void watch_idle_programs() {
    const sim::duration length = has_tokens_ ? (time_.is_virtual() ? 30s : 0s) : file_.bounds.longest;
    programs_->enter_phase(work_book::phase::idling);
    const moment idle_from = time_.now();
    const auto real_idle_from = std::chrono::steady_clock::now();
    for (; time_.now() < idle_from + length; tick(*programs_, setting_.stop)) {
      programs_->look();
      const bool is_slow = time_.now() - idle_from < 2 * (std::chrono::steady_clock::now() - real_idle_from);
      if (const auto hindrances = hindrances_of(time_, 10s); is_slow && !hindrances.empty()) {
        throw needs_real_clock(hindrances.front());
      }
    }
    oracle_->catch_up();
    for (const auto& [kind, last] : oracle_->last_changes()) {
      if (last > idle_from + length / 4) {
        finished_.shown.idle_changes.insert(kind);
      }
    }
  }

  void send_requests(waiter& waiting) {
    programs_->enter_phase(work_book::phase::working);
    began_ = time_.now();
    for (auto next = plan_.requests.begin(); next != plan_.requests.end();) {
      const std::size_t faults_fired = programs_->look().faults_fired;
      for (const sim::instant wave = next->at; next != plan_.requests.end() && next->at == wave; ++next) {
        place(*next);
      }
      if (next != plan_.requests.end()) {
        waiting.for_wave(faults_fired);
      }
    }
  }

  void place(const sim::request& work) {
    const bool needs_server = file_.send.by == sending::way::publish || file_.send.by == sending::way::sql;
    while (needs_server && !programs_->are_servers_up()) {
      tick(*programs_, setting_.stop);
    }
    const std::string& token = tokens_.token_of(number(work.id) - 1);
    if (file_.send.by == sending::way::publish && has_tokens_) {
      oracle_->note_commit(work.id);
    }
    if (work.kind != sim::number(request_kind::rollback)) {
      programs_->note_placed(work.id, token);
    }
    sender_->send(work, token);
  }

  void judge_state() {
    state_ = undrained_ ? end_state() : judge_end_state(setting_, servers_, *programs_, sender_->has_succeeded());
  }

  void conclude(run_checks& checks, moment last_pending) {
    const program_set::snapshot now = programs_->look();
    const std::optional<std::string> mismatch = undrained_ ? std::nullopt : oracle_->mismatch_with_tables();
    if (!undrained_ && oracle_->undelivered() != 0) {
      oracle_->note_set_aside(setting_.known.copying_queues);
    }
    program_set::record seen = programs_->take_record();
    std::ranges::copy(oracle_->events(), std::back_inserter(seen.log.events));
    std::ranges::stable_sort(seen.log.events, {}, &timed_event::at);
    result_.ran.sites = std::move(seen.log.sites);
    result_.facts = std::move(seen.log.facts);
    result_.misses = std::move(seen.misses);
    measure(now, last_pending);
    judge_run(setting_, {plan_, seen.log.events, began_, undrained_, state_, *oracle_}, result_);
    learn_habits(now, seen);

    checks.check_all(seen.with_untied_messages);
    if (mismatch) {
      checks.refuse_to_judge(*mismatch + ", so the run cannot be judged");
    }
    if (plan_.faults.empty() && state_.violations.contains(same_outcome_claim())) {
      result_.ran.claims[same_outcome_claim()] = {sim::verdict::inconclusive};
      checks.mark_inconclusive("the outcome varies even with no fault: " +
                               sim::printable(without_env_values(state_.violations[same_outcome_claim()], file_)) +
                               "; name the columns that vary in observe.except");
    }
    for (std::size_t node = 0; node < now.nodes.size(); ++node) {
      result_.ran.logs.push_back(programs_->output_of(node));
    }
    finished_.state = std::move(state_.tables);
  }

  /// The kinds of change that have been committed since the first request, and that idle programs do not make.
  [[nodiscard]] std::map<change_kind, moment> changes_by_workload() const {
    const auto& idle = (setting_.purpose == run_purpose::rehearsal ? finished_.shown : setting_.known).idle_changes;
    std::map<change_kind, moment> changes = oracle_->last_changes();
    std::erase_if(changes, [&](const auto& each) { return idle.contains(each.first) || each.second <= began_; });
    return changes;
  }

  /// When the workload last had an effect; nullopt if it has had none.
  [[nodiscard]] std::optional<moment> last_effect(const program_set::snapshot& now) const {
    std::vector<moment> times;
    if (has_tokens_) {
      std::ranges::transform(oracle_->events(), std::back_inserter(times), &timed_event::at);
    } else if (file_.databases.empty()) {
      times.push_back(now.last_activity);
    } else {
      std::ranges::for_each(changes_by_workload(), [&times](const auto& each) { times.push_back(each.second); });
    }
    const auto latest = std::ranges::max_element(times);
    return latest != times.end() && *latest > began_ ? std::optional(*latest) : std::nullopt;
  }

  void measure(const program_set::snapshot& now, moment last_pending) {
    const std::optional<moment> effect = last_effect(now);
    result_.has_changed_something = has_tokens_ || effect;
    for (const auto& [kind, last] : has_tokens_ ? std::map<change_kind, moment>() : changes_by_workload()) {
      result_.changed_servers.insert(nodes_.databases[std::get<0>(kind)]);
    }
    if (now.faults_fired > 0 && !undrained_) {
      // If rows were still pending after the last effect, the recovery has lasted until the call that finished them.
      const moment end = last_pending > effect.value_or(began_) ? now.last_activity : effect.value_or(began_);
      result_.recovery = std::max<sim::duration>(end - now.calm_from, 0s);
    }
    result_.programs_time = now.last_activity - programs_began_;
    result_.clock_time = time_.now() - programs_began_;
    result_.timers = time_.timers();
    // A server that is starting again is busy for seconds, which is no news.
    if (std::ranges::count(plan_.faults, restart_fault(), &sim::fault::kind) == 0) {
      result_.hindrances = hindrances_of(time_, 10s);
    }
    result_.was_compared = state_.tables && setting_.usual != nullptr;
    result_.columns_left_out = result_.was_compared ? setting_.usual->columns_left_out() : std::vector<std::string>();
  }

  void learn_habits(const program_set::snapshot& now, program_set::record& seen) {
    if (setting_.purpose != run_purpose::rehearsal) {
      return;
    }
    program_habits& shown = finished_.shown;
    for (std::size_t node = 0; node < now.nodes.size(); ++node) {
      finished_.started_late |= now.nodes[node].traffic.consumes && !std::exchange(shown.start_up[node].consumes, true);
    }
    if (has_tokens_ && !undrained_ && oracle_->undelivered() == 0) {
      shown.copying_queues = oracle_->unread_queues_with_healthy_messages();
    }
    shown.longest_step = std::min(longest_step_in(result_.ran.events, nodes_), file_.bounds.longest);
    shown.idle = std::move(seen.books.tokens.by_order.idle);
    shown.idle_work = std::move(seen.books.work.idle);
    shown.steps = traces_of(seen.log.events, plan_, file_, nodes_);
    shown.timers = result_.timers;
  }

  const run_setting& setting_;
  const node_table& nodes_ = setting_.drill.nodes;
  const drill_file& file_ = setting_.drill.file;
  const bool has_tokens_ = file_.observe.follows_tokens();
  const worker& servers_;
  worker_clock& time_ = *servers_.time;
  const sim::plan& plan_;
  token_book tokens_;
  token_book no_tokens_{{}};
  std::optional<oracle> oracle_;
  std::optional<program_set> programs_;
  std::optional<request_sender> sender_;
  moment programs_began_;
  /// When the first request was sent.
  moment began_;
  std::optional<std::string> undrained_;
  end_state state_;
  finished_run finished_;
  run_result& result_ = finished_.result;
};

}  // namespace

finished_run run_once(const run_setting& setting, const worker& servers, const sim::plan& planned) {
  return single_run(setting, servers, planned).run();
}

}  // namespace outboxlab::drill
