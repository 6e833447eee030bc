#include "bench/load/capacity.hpp"

#include "bench/load/meter.hpp"
#include "bench/load/rig.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/timers.hpp"

namespace outboxlab::bench {
namespace {

using namespace std::chrono_literals;
namespace outbox = model::outbox;

// The stages run one after another. These start times leave room for the slowest, and the quiet time between is
// skipped.
constexpr sim::instant relays_start = 1000 * 24h;
constexpr sim::instant consumers_start = 2 * relays_start;

/// When a count first and last rose, within one phase.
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

/// The design without bad messages and background jobs, which would distort its capacity.
outbox::design healthy(outbox::design config) {
  config.requests.poison = config.requests.unpublishable = 0;
  config.service.forget_rate = 0;
  config.workload.rollback_rate = std::min(config.workload.rollback_rate, 0.9);
  config.cleanup.enabled = false;
  config.external.guard =
      config.external.guard == outbox::guard_kind::reconcile ? outbox::guard_kind::none : config.external.guard;
  return config;
}

std::vector<sim::fault> late_starts(const outbox::layout& nodes) {
  std::vector<sim::fault> faults;
  for (const sim::node_id each : nodes.relays) {
    faults.push_back({.node = each, .length = relays_start});
  }
  for (const sim::node_id each : nodes.consumers) {
    faults.push_back({.node = each, .length = consumers_start});
  }
  return faults;
}

class phased_run {
 public:
  explicit phased_run(const outbox::design& config)
      : design_(healthy(config)),
        flow_({.load_ends = consumers_start,
               .drain_from = sim::never,
               .normal_age = {},
               .groups = config.consumer.groups}),
        batch_began_(outbox::layout(design_).all.names().size()) {}

  capacities measure() {
    const outbox::design& config = design_;
    const std::size_t messages =
        std::clamp<std::size_t>(40 * std::max({config.relay.batch * config.relay.count, config.requests.writers,
                                               5 * config.consumer.count * config.consumer.threads}),
                                4000, 500'000);
    rig bench(design_, late_starts(outbox::layout(design_)),
              {.observer = [this](const sim::event& what) { observe(what); }});
    bench.offer(messages / config.requests.per_transaction, 0s);
    // A stage that stays busy without progress keeps the clock from skipping to the next stage, so the run stops there.
    const sim::duration longest_stall = 100 * progress_timeout_of(design_);
    bool stalled = false;
    bench.run([this] { return flow_.so_far().last_progress; },
              [&] {
                const sim::instant now = bench.scheduler().now();
                const sim::instant moved = std::max(flow_.so_far().last_progress, now - now % relays_start);
                stalled = now - moved > longest_stall && now % relays_start < relays_start / 2;
                return !stalled;
              });

    const readings& read = flow_.so_far();
    found_.stages.push_back({"service", commits_.per_second()});
    if (publishes_.count > 1 || read.published < read.committed) {
      found_.stages.push_back({"relay", read.published < read.committed ? 0 : publishes_.per_second()});
    }
    if (!stalled || effects_.count > 0) {
      found_.stages.push_back({"consumer", effects_.per_second()});
    }
    return found_;
  }

 private:
  void observe(const sim::event& what) {
    const readings& read = flow_.so_far();
    const auto before = std::tuple(read.committed, read.published, read.applied);
    flow_.observe(what);
    if (read.committed > std::get<0>(before)) {
      commits_.note(what.time);
    } else if (read.published > std::get<1>(before) && what.time >= relays_start) {
      publishes_.note(what.time);
    } else if (read.applied > std::get<2>(before)) {
      effects_.note(what.time);
    }

    sim::instant& began = batch_began_[number(what.node)];
    if (what.is(outbox::events::batch_taken)) {
      began = what.time;
    } else if (began > 0s && (what.is(outbox::events::published) || what.is(outbox::events::marked) ||
                              what.is(outbox::events::cursor_moved))) {
      found_.longest_batch = std::max(found_.longest_batch, what.time - began);
    }
  }

  outbox::design design_;
  meter flow_;
  pace commits_;
  pace publishes_;
  pace effects_;
  std::vector<sim::instant> batch_began_;
  capacities found_;
};

}  // namespace

std::optional<double> capacities::rate_of(std::string_view stage) const {
  const auto found = std::ranges::find(stages, stage, &stage_capacity::stage);
  return found != stages.end() ? std::optional(found->messages_per_s) : std::nullopt;
}

capacities measure_capacities(const outbox::design& config) { return phased_run(config).measure(); }

}  // namespace outboxlab::bench
