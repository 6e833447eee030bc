#include "drill/runner/deployment.hpp"

#include <csignal>
#include <thread>

#include "drill/config/claims.hpp"

namespace outboxlab::drill {

std::size_t usual_workers(const drill_file& file) {
  unsigned count = ~0U;
  for (const server_choice& each : file.servers) {
    count =
        std::min({count, each.kind->workers_per_core * std::thread::hardware_concurrency(), each.kind->most_workers});
  }
  return std::max(count, 1U);
}

deployment::deployment(const drill_file& file, const given_servers& given, std::size_t workers, const progress& report)
    : file_(file),
      nodes_(file),
      outline_{.nodes = nodes_.names.nodes, .claims = drill_claims()},
      servers_(file, given, workers, report),
      starts_(std::max(1U, std::thread::hardware_concurrency())) {
  // Ignore SIGPIPE, as a program may die while the lab writes to it.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  if (file.setup) {
    const sim::plan no_plan;
    program_set programs({file, nodes_, servers_}, servers_.endpoints_for_setup(), no_plan, token_book({}));
    run_setup(programs, [&report] { report("running setup"); });
  }
  while (workers_.size() < servers_.workers()) {
    report("making databases");
    free_.push_back(&workers_.emplace_back(servers_.make_worker(workers_.size() + 1)));
  }
}

run_result deployment::rehearse(const sim::plan& planned) {
  finished_run run = on_free_worker(planned, run_purpose::rehearsal);
  // Repeat the run if a consumer started late, as it may have missed messages published before its queue existed.
  if (run.started_late) {
    known_ = run.shown;
    run = on_free_worker(planned, run_purpose::rehearsal);
  }
  known_ = run.shown;
  return run.result;
}

run_result deployment::try_plan(const sim::plan& planned, run_purpose purpose) const try {
  return on_free_worker(planned, purpose).result;
} catch (const input_error& refusal) {
  run_result failed{.misses = std::vector<std::string>(planned.faults.size(), never_fired)};
  failed.ran.claims.assign(outline_.claims.size(), {sim::verdict::inconclusive});
  failed.ran.remarks.push_back({sim::remark::level::inconclusive, refusal.what()});
  return failed;
}

finished_run deployment::on_free_worker(const sim::plan& planned, run_purpose purpose) const {
  std::unique_lock lock(guard_);
  freed_.wait(lock, [this] { return !free_.empty(); });
  const auto give_back = [this](const worker* used) {
    const std::scoped_lock relock(guard_);
    free_.push_back(used);
    freed_.notify_one();
  };
  const std::unique_ptr<const worker, decltype(give_back)> taken(free_.back(), give_back);
  free_.pop_back();
  lock.unlock();
  if (stop_) {
    throw stopped();
  }
  return run_once({{file_, nodes_, servers_}, known_, purpose, stop_, starts_}, *taken, planned);
}

}  // namespace outboxlab::drill
