#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <optional>

#include "bench/load/histogram.hpp"
#include "model/families/outbox/topology.hpp"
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
  /// In a system: the requests that have committed, and those that had their last effect while load was offered.
  std::uint64_t requests = 0;
  std::uint64_t finished_under_load = 0;
  /// In every group.
  std::uint64_t applied = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t wasted_polls = 0;
  /// In a system these two go from end to end: from a request's first commit, or its arrival, to its last effect.
  histogram commit_to_effect;
  histogram arrival_to_effect;
  std::uint64_t backlog_peak = 0;
  /// For the test of Little's law: each row's wait, and the sum of the backlog over time, in row-seconds.
  histogram commit_to_publish;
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
  };

  /// What an event has added. A repeat adds nothing.
  enum class news : std::uint8_t { none, commit, publish, effect, last_effect };

  /// The topology must outlive this.
  meter(const timing& given, const model::outbox::topology& whole);

  void note_arrival(const sim::request& work, sim::instant time);
  news observe(const sim::event& what);
  [[nodiscard]] const readings& so_far() const { return read_; }
  readings finish() &&;

 private:
  struct progress_of_message {
    sim::instant arrived{};
    sim::instant committed = sim::never;
    /// A bit for each reader of its topic.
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

  /// Null for a message that is over and forgotten.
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
  /// A system's ids are not consecutive, and it keeps them all.
  boost::unordered_flat_map<sim::message_id, progress_of_message> derived_;
  std::vector<saga> sagas_;
  /// In commit order; those at the front are unsent.
  std::deque<sim::message_id> commits_;
  std::uint64_t unsent_ = 0;
  sim::duration sample_width_;
};

}  // namespace outboxlab::bench
