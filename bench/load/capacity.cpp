#include "bench/load/capacity.hpp"

#include "bench/load/loaded_system.hpp"
#include "bench/load/meter.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/timers.hpp"
#include "model/sagas/ids.hpp"

namespace outboxlab::bench {
namespace {

using namespace std::chrono_literals;
namespace outbox = model::outbox;

// The time between the starts of two stages. It is long enough for the slowest stage. Idle time costs nothing.
constexpr sim::duration phase = 1000 * 24h;

/// Measures a rate within one phase, from a count and the times of its first and last increase.
struct pace {
  std::uint64_t count = 0;
  sim::instant first{};
  sim::instant last{};

  void note(sim::instant time) {
    first = count++ == 0 ? time : first;
    last = time;
  }
  [[nodiscard]] double per_second() const {
    return count > 1 ? static_cast<double>(count - 1) / seconds(std::max(last - first, sim::duration{1})) : 0;
  }
};

/// The design without bad messages, background jobs and timeouts, which would distort its capacity. The handlers'
/// connection pool is also left out, because it is measured as a separate stage.
outbox::topology healthy(outbox::topology whole) {
  for (outbox::placed_service& each : whole.services) {
    outbox::design& config = each.config;
    config.requests.poison = config.requests.unpublishable = 0;
    config.service.forget_rate = 0;
    config.workload.rollback_rate = std::min(config.workload.rollback_rate, 0.9);
    config.cleanup.enabled = config.database.pools_handlers = false;
    config.external.guard =
        config.external.guard == outbox::guard_kind::reconcile ? outbox::guard_kind::none : config.external.guard;
  }
  auto untimed = std::make_shared<model::sagas::system>(*whole.system);
  for (model::sagas::service& each : untimed->services) {
    std::erase_if(each.rules, [](const model::sagas::rule& rule) { return rule.after > 0s; });
  }
  whole.system = untimed;
  return whole;
}

enum class role : std::uint8_t { service, relay, consumer };

/// One role of one service.
struct stage {
  std::size_t service;
  role is;
  sim::instant starts{};
  /// The work that has piled up when the stage starts, and the stage's rate while it does only that work.
  std::uint64_t backlog = 0;
  pace on_backlog = {};
  /// All the work that the stage has done, on the backlog and after it.
  std::uint64_t total = 0;
  sim::instant first_work = sim::never;
};

/// One run in which each stage is held back until its start time, and then works at full speed.
class phased_run {
 public:
  phased_run(outbox::topology whole, std::vector<stage> stages)
      : whole_(std::move(whole)),
        stages_(std::move(stages)),
        flow_({.load_ends = phase * static_cast<int>(stages_.size()), .drain_from = sim::never, .normal_age = {}},
              whole_),
        batch_began_(whole_.placements.size()) {
    for (const stage& each : stages_) {
      outbox::placed_service& own = whole_.services[each.service];
      own.relays_start = each.is == role::relay ? each.starts : own.relays_start;
      own.consumers_start = each.is == role::consumer ? each.starts : own.consumers_start;
    }
  }

  void run(std::size_t messages) {
    loaded_system bench(whole_, {}, {.observer = [this](const sim::event& what) { observe(what); }});
    bench.offer(messages / whole_.shared().requests.per_transaction, 0s,
                [this](const sim::request& work) { flow_.note_arrival(work, {}); });
    // Stop if a stage stays busy without progress, because the clock then cannot skip ahead to the next stage.
    const sim::duration longest_stall = 100 * progress_timeout_of(whole_);
    bench.run([this] { return flow_.so_far().last_progress; },
              [&] {
                const sim::instant now = bench.scheduler().now();
                const sim::instant moved = std::max(flow_.so_far().last_progress, now - now % phase);
                stalled_at_ = now - moved > longest_stall && now % phase < phase / 2 ? now : sim::never;
                return stalled_at_ == sim::never;
              });
  }

  /// Sorts the stages by when they first had work, and gives each a start time that is `phase` after the previous one.
  [[nodiscard]] std::vector<stage> stages_in_turn() const {
    std::vector<stage> sorted = stages_;
    std::ranges::stable_sort(sorted, {}, &stage::first_work);
    sim::instant next{};
    for (stage& each : sorted) {
      each = {each.service, each.is, each.is == role::service ? 0s : next += phase};
    }
    return sorted;
  }

  [[nodiscard]] capacities found() const {
    constexpr std::array role_names{"service", "relay", "consumer"};
    capacities found{.longest_batch = longest_batch_};
    for (const stage& each : stages_) {
      if ((each.backlog == 0 && each.total == 0) || each.starts > stalled_at_) {
        continue;
      }
      const bool is_stuck = each.is == role::relay && each.total < each.backlog;
      const double work_for_a_request =
          whole_.system->has_rules() && !is_stuck
              ? static_cast<double>(each.total) / static_cast<double>(flow_.so_far().requests)
              : 1;
      found.stages.push_back({whole_.system->services[each.service].name_of_part(role_names.at(sim::number(each.is))),
                              is_stuck || each.total == 0 ? 0 : each.on_backlog.per_second() / work_for_a_request});
    }
    if (found.stages.empty()) {
      found.stages.push_back({"service", 0});
    }
    return found;
  }

 private:
  stage& stage_of(std::size_t service, role is) {
    return *std::ranges::find_if(stages_, [&](const stage& each) { return each.service == service && each.is == is; });
  }

  static void give(stage& to, sim::instant time) { to.backlog += time < to.starts ? 1 : 0; }

  static void credit(stage& by, sim::instant time) {
    by.first_work = std::min(by.first_work, time);
    if (time < by.starts) {
      // The service has published this message itself, so the message leaves the relay's backlog.
      by.backlog -= std::min<std::uint64_t>(by.backlog, 1);
    } else if (++by.total <= by.backlog || by.is == role::service) {
      by.on_backlog.note(time);
    }
  }

  void observe(const sim::event& what) {
    const meter::news added = flow_.observe(what);
    const model::sagas::emission& sent = model::sagas::emission_for(what.message, *whole_.system);
    const bool has_relays = !whole_.services[sent.sender].nodes.relays.empty();
    if (added == meter::news::commit) {
      if (what.time < phase) {
        credit(stage_of(sent.sender, role::service), what.time);
      }
      if (has_relays) {
        give(stage_of(sent.sender, role::relay), what.time);
      }
    } else if (added == meter::news::publish) {
      if (has_relays) {
        credit(stage_of(sent.sender, role::relay), what.time);
      }
      note_mail(whole_.system->topic_of(sent), what.time);
    } else if (added == meter::news::last_effect || (added == meter::news::effect && whole_.system->has_rules())) {
      credit(stage_of(whole_.placements[number(what.node)].service, role::consumer), what.time);
    }
    time_batches(what);
  }

  void note_mail(std::size_t topic, sim::instant time) {
    for (std::size_t service = 0; service < whole_.services.size(); ++service) {
      if (std::ranges::any_of(whole_.services[service].groups,
                              [&](std::uint16_t each) { return whole_.groups[each].topic == topic; })) {
        give(stage_of(service, role::consumer), time);
      }
    }
  }

  void time_batches(const sim::event& what) {
    sim::instant& began = batch_began_[number(what.node)];
    if (what.is(outbox::events::batch_taken)) {
      began = what.time;
    } else if (began > 0s && what.time - began < phase / 2 &&
               (what.is(outbox::events::published) || what.is(outbox::events::marked) ||
                what.is(outbox::events::cursor_moved))) {
      longest_batch_ = std::max(longest_batch_, what.time - began);
    }
  }

  outbox::topology whole_;
  std::vector<stage> stages_;
  meter flow_;
  std::vector<sim::instant> batch_began_;
  sim::duration longest_batch_{};
  sim::instant stalled_at_ = sim::never;
};

}  // namespace

std::optional<double> capacities::rate_of(std::string_view role) const {
  std::optional<double> slowest;
  for (const stage_capacity& each : stages) {
    if (each.role() == role) {
      slowest = std::min(slowest.value_or(each.messages_per_s), each.messages_per_s);
    }
  }
  return slowest;
}

capacities measure_capacities(const outbox::topology& whole) {
  std::vector<stage> stages;
  std::size_t widest = 0;
  for (std::size_t service = 0; service < whole.services.size(); ++service) {
    for (const role each : {role::service, role::relay, role::consumer}) {
      stages.push_back({service, each});
    }
    const outbox::design& config = whole.services[service].config;
    widest = std::max({widest, config.relay.batch * config.relay.count, config.requests.writers * config.service.pool,
                       5 * config.consumer.count * config.consumer.threads});
  }
  // A stage must start after the stages that give it work. For a system, a short trial run finds that order.
  phased_run rehearsal(healthy(whole), std::move(stages));
  if (whole.system->has_rules()) {
    rehearsal.run(100);
  }
  phased_run measured(healthy(whole), rehearsal.stages_in_turn());
  measured.run(std::clamp<std::size_t>(40 * widest, 4000, 500'000));
  return measured.found();
}

}  // namespace outboxlab::bench
