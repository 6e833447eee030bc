#include "bench/load/rig.hpp"

namespace outboxlab::bench {

rig::rig(const model::outbox::outbox_model& design, std::vector<sim::fault> faults, sim::scheduler_options options)
    : design_(design),
      faults_(std::move(faults)),
      scheduler_(design.nodes().size(), faults_, std::move(options)),
      deployment_(scheduler_, design.config(), design.places()) {
  scheduler_.faults().on_deployment_fault(
      [this](const sim::fault& what, sim::message_id about) { deployment_.strike(what, about); });
  scheduler_.start();
}

void rig::offer(std::uint64_t requests, sim::duration over) {
  requests_ = requests;
  slot_ = static_cast<double>(over.count()) / static_cast<double>(requests);
  scheduler_.disturbed_until(over);
  schedule_request(0);
}

void rig::schedule_request(std::uint64_t position) {
  constexpr std::uint64_t steps = 1024;
  const double moment = slot_ * (static_cast<double>(position) + static_cast<double>(rng_.below(steps)) / steps);
  scheduler_.at(sim::instant{static_cast<sim::instant::rep>(moment)}, nullptr, [this, position] {
    scheduler_.quiet().changed();
    deployment_.offer(design_.traffic().steady(position, rng_));
    if (position + 1 < requests_) {
      schedule_request(position + 1);
    }
  });
}

bool rig::run(const std::function<sim::instant()>& last_progress, const std::function<bool()>& go_on) {
  // Patience allows for a checked run's few messages; here, whole batches of repeats may come between two new ones.
  const model::outbox::design& config = design_.config();
  const auto batches = static_cast<sim::duration::rep>(1 + config.relay.batch * config.relay.count / 1000);
  const sim::instant progress_timeout = design_.progress_timeout() * batches;
  const auto stuck = [&] {
    return scheduler_.now() - std::max(last_progress(), scheduler_.calm_from()) > progress_timeout;
  };
  while (!scheduler_.advance(4096) && !stuck()) {
    if (go_on && !go_on()) {
      return false;
    }
  }
  return true;
}

}  // namespace outboxlab::bench
