#pragma once

#include <deque>
#include <optional>

#include "bench/load/histogram.hpp"
#include "sim/core/history.hpp"

namespace outboxlab::bench {

/// The worst of one stretch of time.
struct backlog_sample {
  sim::instant at;
  std::uint64_t unsent;
  sim::duration oldest;
};

/// What a load run has shown. A row is unsent from its commit until the broker first stores its message.
struct readings {
  std::uint64_t committed = 0;
  std::uint64_t published = 0;
  std::uint64_t published_under_load = 0;
  /// In every group.
  std::uint64_t applied = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t wasted_polls = 0;
  histogram commit_to_effect;
  histogram commit_to_publish;
  std::uint64_t backlog_peak = 0;
  /// The sum of the backlog over time, in row-seconds.
  double backlog_area = 0;
  sim::duration oldest_unsent{};
  /// None if the relays never caught up.
  std::optional<sim::duration> drain;
  std::vector<backlog_sample> backlog;
  sim::instant last_progress{};
};

/// Reads a run's events as they come. It remembers only the messages that are under way.
class meter {
 public:
  struct timing {
    sim::duration load_ends;
    /// From when the drain is timed.
    sim::instant drain_from;
    /// The relays have caught up once the oldest unsent row is no older than this.
    sim::duration normal_age;
    std::size_t groups;
  };

  explicit meter(const timing& given);

  void observe(const sim::event& what);
  [[nodiscard]] const readings& so_far() const { return read_; }
  readings finish() &&;

 private:
  struct passage {
    sim::instant committed = sim::never;
    /// A bit for each group.
    std::uint8_t applied = 0;
    bool published = false;
    bool over = false;
  };

  /// Null for a message that is over and forgotten.
  passage* passage_of(sim::message_id id);
  void on_commit(passage& message, sim::message_id id);
  void on_publish(passage* message);
  void on_effect(passage& message, std::uint16_t group);
  void advance_to(sim::instant time);
  void sample();
  void forget_finished();
  [[nodiscard]] sim::duration oldest_age();

  timing timing_;
  readings read_;
  sim::instant now_{};
  std::deque<passage> under_way_;
  std::size_t first_id_ = 1;
  /// In commit order; those at the front are unsent.
  std::deque<sim::message_id> commits_;
  std::uint64_t unsent_ = 0;
  sim::duration sample_width_;
};

}  // namespace outboxlab::bench
