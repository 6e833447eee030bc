#include "drill/runner/deployment.hpp"

#include <csignal>
#include <thread>

#include "drill/config/claims.hpp"

namespace outboxlab::live::drill {

rig::rig(const drill_file& file, const addresses& given, std::size_t lanes, const progress& report)
    : cast_(file),
      outline_{.nodes = cast_.names.nodes, .claims = drill_claims()},
      servers_(file, given, lanes, report),
      starts_(std::max(1U, std::thread::hardware_concurrency())) {
  // A program may die while the lab writes to it.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  wire::traffic_notes setup;
  if (file.kafka) {
    kafka::cluster(servers_.kafka_address(0)).make_topics(*file.kafka);
  }
  if (file.setup) {
    const venue where{file, servers_, 0};
    const sim::plan no_plan;
    testbed programs(cast_, where, no_plan, wire::token_book({}), {});
    setup = run_setup(cast_, programs, file.setup_timeout, [&report] { report("running setup"); });
  }
  servers_.copy_databases(report);
  while (lanes_.size() < servers_.lanes()) {
    report("making replication slots");
    free_.push_back(lanes_.emplace_back(std::make_unique<lane>(file, servers_, lanes_.size() + 1, setup)).get());
  }
}

trial_result rig::rehearse(const sim::plan& planned) {
  trial_result run = in_free_lane(planned, run_purpose::rehearsal);
  // A consumer that was late may have missed what was published before its queue existed.
  if (run.started_late) {
    known_ = run.shown;
    run = in_free_lane(planned, run_purpose::rehearsal);
  }
  known_ = run.shown;
  return run;
}

trial_result rig::try_plan(const sim::plan& planned, run_purpose purpose) const try {
  return in_free_lane(planned, purpose);
} catch (const files::input_error& refusal) {
  trial_result failed{.misses = std::vector<std::string>(planned.faults.size(), never_fired)};
  failed.ran.claims.assign(outline_.claims.size(), {sim::verdict::inconclusive});
  failed.ran.remarks.push_back({sim::remark::level::doubt, refusal.what()});
  return failed;
}

trial_result rig::in_free_lane(const sim::plan& planned, run_purpose purpose) const {
  std::unique_lock lock(guard_);
  freed_.wait(lock, [this] { return !free_.empty(); });
  const auto give_back = [this](lane* used) {
    const std::scoped_lock relock(guard_);
    free_.push_back(used);
    freed_.notify_one();
  };
  const std::unique_ptr<lane, decltype(give_back)> taken(free_.back(), give_back);
  free_.pop_back();
  lock.unlock();
  if (stop_) {
    throw stopped();
  }
  return run_trial({cast_, known_, purpose, stop_, starts_}, *taken, planned);
}

}  // namespace outboxlab::live::drill
