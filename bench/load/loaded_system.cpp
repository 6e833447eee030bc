#include "bench/load/loaded_system.hpp"

namespace outboxlab::bench {
namespace {

/// The model publishes row by row. To model a relay that sends whole batches, this puts all rows in flight at once.
model::outbox::topology with_batches_in_flight(model::outbox::topology whole) {
  for (model::outbox::placed_service& each : whole.services) {
    model::outbox::relay_config& relay = each.config.relay;
    relay.publisher.in_flight = relay.publisher.sends_batches ? relay.batch : relay.publisher.in_flight;
  }
  return whole;
}

}  // namespace

loaded_system::loaded_system(const model::outbox::topology& whole, std::vector<sim::fault> faults,
                             sim::scheduler_options options)
    : model_(model_under_load(whole)), faults_(std::move(faults)), execution_(model_, faults_, std::move(options)) {}

model::design_model loaded_system::model_under_load(const model::outbox::topology& whole) {
  model::design_model made =
      model_of(with_batches_in_flight(whole), {}, [this](sim::scheduler& tasks, const auto& kept) {
        auto simulated = std::make_unique<model::outbox::simulated_servers>(tasks, kept);
        servers_ = simulated.get();
        return simulated;
      });
  // The progress timeout suits the few messages of `check`. Raise it: under load, whole batches may be duplicates.
  std::size_t rows_at_once = 0;
  for (const model::outbox::placed_service& each : whole.services) {
    rows_at_once += each.config.relay.batch * each.config.relay.count;
  }
  made.progress_timeout *= static_cast<sim::duration::rep>(1 + rows_at_once / 1000);
  return made;
}

void loaded_system::offer(std::uint64_t requests, sim::duration over,
                          std::function<void(const sim::request&)> on_arrival) {
  on_arrival_ = std::move(on_arrival);
  requests_ = requests;
  slot_ = static_cast<double>(over.count()) / static_cast<double>(requests);
  scheduler().disturbed_until(over);
  schedule_request(0);
}

void loaded_system::schedule_request(std::uint64_t position) {
  constexpr std::uint64_t steps = 1024;
  const double moment = slot_ * (static_cast<double>(position) + static_cast<double>(rng_.below(steps)) / steps);
  scheduler().schedule(sim::instant{static_cast<sim::instant::rep>(moment)}, nullptr, [this, position] {
    const sim::request next = model_.traffic->steady(position, rng_);
    on_arrival_(next);
    execution_.offer(next);
    if (position + 1 < requests_) {
      schedule_request(position + 1);
    }
  });
}

bool loaded_system::run(std::function<sim::instant()> last_progress, std::function<bool()> go_on) {
  return execution_.run({.advance = [this] { return scheduler().advance(4096); },
                         .go_on = std::move(go_on),
                         .last_progress = std::move(last_progress),
                         .stretches_until_stuck = 1});
}

}  // namespace outboxlab::bench
