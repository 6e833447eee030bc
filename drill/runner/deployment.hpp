#pragma once

#include <condition_variable>
#include <list>

#include "drill/runner/run.hpp"

namespace outboxlab::drill {

/// The servers and workers of a drill, which last from its first run to its last. Each plan goes to the next free
/// worker.
class deployment final : public plan_runner {
 public:
  /// Runs `build`, starts the servers, and runs `setup`. It forks, so call it before any thread starts. Throws
  /// `input_error`.
  deployment(const drill_file& file, machine_setting machine, std::size_t workers, const progress& report);

  run_result rehearse(const sim::plan& planned) override;
  [[nodiscard]] run_result try_plan(const sim::plan& planned, run_purpose purpose) const override;
  void stop() override { stop_ = true; }
  [[nodiscard]] std::size_t workers() const override { return workers_.size(); }
  [[nodiscard]] const sim::outline& system() const override { return outline_; }

  [[nodiscard]] bool has_virtual_clock() const override { return machine_.has_virtual_clock; }

  [[nodiscard]] const node_table& nodes() const { return nodes_; }

 private:
  [[nodiscard]] finished_run on_free_worker(const sim::plan& planned, run_purpose purpose,
                                            const usual_outcome* usual = nullptr) const;
  /// How these requests end with no fault. The first call for a list of requests makes the runs that show it. Returns
  /// null if some requests fail even then.
  [[nodiscard]] const usual_outcome* usual_outcome_of(const std::vector<sim::request>& requests) const;
  [[nodiscard]] drill_context context() const { return {file_, nodes_, machine_, *servers_, saved_data_->path()}; }

  const drill_file& file_;
  machine_setting machine_;
  node_table nodes_;
  sim::outline outline_;
  std::optional<server_list> servers_;
  std::optional<servers::scratch_folder> saved_data_;
  std::list<worker> workers_;
  program_habits known_;
  std::atomic<bool> stop_ = false;
  mutable std::counting_semaphore<> starts_;
  mutable std::atomic<bool> has_waited_in_vain_ = false;
  mutable std::mutex outcomes_guard_;
  mutable std::list<std::pair<std::vector<sim::request>, std::shared_future<std::optional<usual_outcome>>>> outcomes_;
  mutable std::mutex guard_;
  mutable std::condition_variable freed_;
  mutable std::vector<const worker*> free_;
};

}  // namespace outboxlab::drill
