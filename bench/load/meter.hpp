#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <optional>

#include "bench/load/histogram.hpp"
#include "model/families/outbox/topology.hpp"
#include "sim/core/history.hpp"

namespace outboxlab::bench {

/// The largest backlog and the greatest age of an unsent row within one interval of time.
struct backlog_sample {
  sim::instant at;
  std::uint64_t unsent;
  sim::duration oldest;
};

/// The measurements of a load run. A row is unsent from its commit until the broker first stores its message.
struct readings {
  std::uint64_t committed = 0;
  std::uint64_t published = 0;
  std::uint64_t published_under_load = 0;
  /// For a system: how many requests have committed, and how many had their last effect during the load period.
  std::uint64_t requests = 0;
  std::uint64_t finished_under_load = 0;
  /// The messages that have taken effect in every group.
  std::uint64_t applied = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t wasted_polls = 0;
  /// Latencies. In a system they are end to end: from a request's first commit, or its arrival, to its last effect.
  histogram commit_to_effect;
  histogram arrival_to_effect;
  std::uint64_t backlog_peak = 0;
  /// For the test of Little's law: each row's wait, and the sum of the backlog over time, in row-seconds.
  histogram commit_to_publish;
  double backlog_area = 0;
  sim::duration oldest_unsent{};
  /// The time that the relays took to catch up, or nothing if they never did.
  std::optional<sim::duration> drain;
  std::vector<backlog_sample> backlog;
  sim::instant last_progress{};
};

/// Takes measurements from a run's events as they happen. It remembers only the messages that are in progress.
class meter {
 public:
  struct timing {
    sim::duration load_ends;
    /// The moment from which the drain time is measured.
    sim::instant drain_from;
    /// The relays have caught up when the oldest unsent row is no older than this.
    sim::duration normal_age;
  };

  /// The progress that an event stands for. A duplicate is `none`.
  enum class news : std::uint8_t { none, commit, publish, effect, last_effect };

  /// The topology must outlive this object.
  meter(const timing& given, const model::outbox::topology& whole);

  void note_arrival(const sim::request& work, sim::instant time);
  news observe(const sim::event& what);
  [[nodiscard]] const readings& so_far() const { return read_; }
  readings finish() &&;

 private:
  struct progress_of_message {
    sim::instant arrived{};
    sim::instant committed = sim::never;
    /// One bit for each reader of the message's topic. The bit is set when that reader has applied the message.
    std::uint8_t applied = 0;
    bool published = false;
    bool over = false;
  };

  /// One request of a system.
  struct saga {
    sim::instant arrived{};
    sim::instant committed = sim::never;
    sim::instant last_effect{};
    std::uint32_t messages_under_way = 0;
  };

  /// The message's progress, or null if the message is finished and its record has been dropped.
  progress_of_message* progress_of(sim::message_id id);
  void on_commit(progress_of_message& message, sim::message_id id);
  news on_publish(progress_of_message* message);
  news on_effect(progress_of_message& message, const sim::event& what);
  bool finish_if_applied(progress_of_message& message, sim::message_id id);
  void finish_sagas();
  void advance_to(sim::instant time);
  void sample();
  void forget_finished();
  [[nodiscard]] sim::duration oldest_age();

  timing timing_;
  const model::outbox::topology& whole_;
  readings read_;
  sim::instant now_{};
  std::deque<progress_of_message> under_way_;
  std::size_t first_id_ = 1;
  /// The progress of a system's messages. Their ids are not consecutive, so they are in a map and are never dropped.
  boost::unordered_flat_map<sim::message_id, progress_of_message> derived_;
  std::vector<saga> sagas_;
  /// Committed messages in commit order, starting at the oldest unsent one.
  std::deque<sim::message_id> commits_;
  std::uint64_t unsent_ = 0;
  sim::duration sample_width_;
};

}  // namespace outboxlab::bench
