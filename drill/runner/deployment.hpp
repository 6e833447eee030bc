#pragma once

#include <condition_variable>
#include <list>

#include "drill/runner/run.hpp"

namespace outboxlab::drill {

/// The number of workers that a drill has if --jobs is not given.
std::size_t usual_workers(const drill_file& file);

/// The servers and workers of a drill, which last from its first run to its last. Each plan goes to the next free
/// worker.
class deployment final : public plan_runner {
 public:
  /// Starts the servers, and runs `setup`. It forks, so call it before any thread starts. Throws `input_error`.
  deployment(const drill_file& file, const given_servers& given, std::size_t workers, const progress& report);

  run_result rehearse(const sim::plan& planned) override;
  [[nodiscard]] run_result try_plan(const sim::plan& planned, run_purpose purpose) const override;
  void stop() override { stop_ = true; }
  [[nodiscard]] std::size_t workers() const override { return workers_.size(); }
  [[nodiscard]] const sim::outline& system() const override { return outline_; }

  [[nodiscard]] const node_table& nodes() const { return nodes_; }

 private:
  [[nodiscard]] finished_run on_free_worker(const sim::plan& planned, run_purpose purpose) const;

  const drill_file& file_;
  node_table nodes_;
  sim::outline outline_;
  server_list servers_;
  std::list<worker> workers_;
  program_habits known_;
  std::atomic<bool> stop_ = false;
  mutable std::counting_semaphore<> starts_;
  mutable std::mutex guard_;
  mutable std::condition_variable freed_;
  mutable std::vector<const worker*> free_;
};

}  // namespace outboxlab::drill
