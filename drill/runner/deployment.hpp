#pragma once

#include <condition_variable>

#include "drill/runner/run.hpp"
#include "sim/core/backend.hpp"

namespace outboxlab::live::drill {

/// Runs mostly wait, so there are many more lanes than cores; fewer on Kafka, where each lane has a broker.
inline std::size_t usual_lanes(const drill_file& file) {
  return std::clamp((file.kafka ? 2 : 6) * std::thread::hardware_concurrency(), 1U, file.kafka ? 8U : 16U);
}

/// The back end that runs plans on the user's programs, each in the next free lane.
class rig final : public sim::backend {
 public:
  /// Starts the servers, and runs the file's `setup`. Make it while the program has one thread. Throws `input_error`.
  rig(const drill_file& file, const addresses& given, std::size_t lanes, const progress& report);

  /// The first run, from which it learns how the programs start. Throws `input_error` and `stopped`.
  trial_result rehearse(const sim::plan& planned);
  /// A program that fails to start now makes only this run doubtful. Throws `stopped`.
  [[nodiscard]] trial_result try_plan(const sim::plan& planned, run_purpose purpose = run_purpose::test) const;

  [[nodiscard]] const sim::outline& system() const override { return outline_; }
  [[nodiscard]] sim::outcome run(const sim::plan& planned, sim::run_detail /*wanted*/) const override {
    return try_plan(planned).ran;
  }
  [[nodiscard]] bool repeats() const override { return false; }

  /// Ends every run, now and later. Any thread may call it.
  void stop() { stop_ = true; }

  [[nodiscard]] const cast& nodes() const { return cast_; }
  [[nodiscard]] std::size_t lanes() const { return lanes_.size(); }

 private:
  [[nodiscard]] trial_result in_free_lane(const sim::plan& planned, run_purpose purpose) const;

  cast cast_;
  sim::outline outline_;
  drill_servers servers_;
  std::vector<std::unique_ptr<lane>> lanes_;
  acquaintance known_;
  std::atomic<bool> stop_ = false;
  mutable std::counting_semaphore<> starts_;
  mutable std::mutex guard_;
  mutable std::condition_variable freed_;
  mutable std::vector<lane*> free_;
};

}  // namespace outboxlab::live::drill
