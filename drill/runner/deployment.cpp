#include "drill/runner/deployment.hpp"

#include <csignal>
#include <thread>

namespace outboxlab::drill {

deployment::deployment(const drill_file& file, machine_setting machine, std::size_t workers, const progress& report)
    : file_(file),
      machine_(std::move(machine)),
      nodes_(file),
      outline_{.nodes = nodes_.names.nodes, .claims = file.claims},
      starts_(std::max(1U, std::thread::hardware_concurrency())) {
  // Ignore SIGPIPE, as a program may die while the lab writes to it.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  if (file.build) {
    run_build(file, report);
  }
  servers_.emplace(file, machine_, workers, report);
  saved_data_.emplace();
  std::ranges::for_each(file.programs,
                        [this](const program& each) { create_directory(saved_data_->path() / each.name); });
  const auto networks = [this] {
    return machine_.has_private_networks ? make_networks(file_, nodes_)
                                         : std::vector<std::shared_ptr<private_network>>();
  };
  if (file.setup) {
    // `setup` runs on the real clock. No worker's clock has jumped yet, so the servers agree with it.
    const worker place{.networks = networks()};
    program_set programs(context(), place, routes_of(file, nodes_, servers_->endpoints_for_setup()), nullptr, {});
    run_setup(programs, report);
  }
  while (workers_.size() < servers_->workers()) {
    report("making databases");
    worker& made = workers_.emplace_back(servers_->make_worker(workers_.size() + 1));
    made.networks = networks();
    free_.push_back(&made);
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
  return on_free_worker(planned, purpose, usual_outcome_of(planned.requests)).result;
} catch (const input_error& refusal) {
  run_result failed{.misses = std::vector<std::string>(planned.faults.size(), never_fired)};
  failed.ran.claims.assign(outline_.claims.size(), {sim::verdict::inconclusive});
  failed.ran.remarks.push_back({sim::remark::level::inconclusive, refusal.what()});
  return failed;
}

const usual_outcome* deployment::usual_outcome_of(const std::vector<sim::request>& requests) const {
  if (file_.observe.state.empty()) {
    return nullptr;
  }
  const auto find_out = [this, planned = sim::plan{requests}] {
    const auto state_after = [&](run_purpose purpose) {
      return std::async(std::launch::async, [&, purpose] { return on_free_worker(planned, purpose).state; });
    };
    std::array plain{state_after(run_purpose::reference), state_after(run_purpose::reference)};
    auto shifted = state_after(run_purpose::shifted_reference);
    std::vector<final_state> states;
    const auto add = [&states](auto& run) {
      if (std::optional<final_state> state = run.get()) {
        states.push_back(*std::move(state));
      }
    };
    std::ranges::for_each(plain, add);
    // A test that expects certain ids fails after the sequences have moved. The other two runs must then be enough.
    files::mistakes().attempt([&] { add(shifted); });
    return states.size() >= 2 ? std::optional(usual_outcome(file_, states)) : std::nullopt;
  };
  std::unique_lock lock(outcomes_guard_);
  auto known = std::ranges::find(outcomes_, requests, [](const auto& each) { return each.first; });
  if (known == outcomes_.end()) {
    known = outcomes_.emplace(known, requests, std::async(std::launch::deferred, find_out));
  }
  const auto outcome = known->second;
  lock.unlock();
  return outcome.get() ? &*outcome.get() : nullptr;
}

finished_run deployment::on_free_worker(const sim::plan& planned, run_purpose purpose,
                                        const usual_outcome* usual) const {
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
  return run_once({context(), known_, purpose, stop_, starts_, has_waited_in_vain_, usual}, *taken, planned);
}

}  // namespace outboxlab::drill
