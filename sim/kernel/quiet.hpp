#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/intrusive/list.hpp>
#include <forward_list>
#include <limits>
#include <optional>

#include "sim/kernel/agenda.hpp"
#include "sim/kernel/idling.hpp"

namespace outboxlab::sim {

struct cycle_state {
  /// Loops are numbered in the order in which they first call `idle`.
  std::uint32_t number = 0;
  instant woke{};
  std::uint64_t woke_in = 0;
  std::uint64_t turn = 0;
  duration wait{};
  /// The turn in which the loop became settled: its epoch, its number, and its length including the wait.
  std::uint64_t settled_in = 0;
  std::uint64_t settled_at_turn = 0;
  duration period{};
};

/// The latest renewal of a lease by one loop.
struct renewal {
  const cycle_state* loop;
  std::uint64_t turn;
  instant until;
};

/// What `quiet_time` needs to know of a lease.
struct expiry : boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
  instant at{};
  duration length{};
  /// Several loops may renew one lease, and each skips its turns on its own.
  boost::container::small_vector<renewal, 2> renewals;
  /// The node whose clock skew moves this expiry, if any.
  const sim::node* clock = nullptr;
};

/// Finds the stretches of a run in which loops only repeat themselves.
///
/// Every change of state, anywhere, begins a new epoch. A loop is settled when it completes a whole turn within one
/// epoch. Its later turns in that epoch are repeats. The horizon is the first moment at which something other than a
/// repeat can happen. A settled loop sleeps through every turn that would end before the horizon. A repeat leaves no
/// trace, so the next change finds the same state as if every turn had run. If there is no horizon, the run is over.
class quiet_time {
 public:
  struct rest {
    duration length;
    lineage origin;
    bool forever;
  };

  quiet_time(const agenda& tasks, idling mode) : tasks_(tasks), mode_(mode) {}

  void switch_to(idling mode) { mode_ = mode; }

  void changed() {
    ++epoch_;
    alarm_ = never;
  }

  void changes_at(instant time) {
    alarm_ = std::min(alarm_, time);
    watch_from_ = std::min(watch_from_, time);
  }

  /// Reports something that is no change, but that a repeat could meet, such as an open transaction. Each settled loop
  /// then takes its next turn.
  void stir() { stirred_at_ = tasks_.now(); }

  /// Call this after the clock has moved. It counts any alarm or lease expiry that has passed as a change.
  void observe_clock() {
    if (tasks_.now() >= watch_from_) {
      notice_what_passed();
    }
    observed_ = tasks_.now();
  }

  [[nodiscard]] std::uint64_t epoch() const { return epoch_; }
  [[nodiscard]] bool repeats(const lineage& origin) const { return origin.repeats_in >= epoch_; }
  /// Makes a task count as a repeat in every epoch. Use it for a no-op task that a repeated turn has left behind.
  static void disregard(task& left_over) { left_over.origin.repeats_in = std::numeric_limits<std::uint64_t>::max(); }

  /// Notes that one repeated turn has run into a lock that another repeated turn holds.
  void note_meeting() { first_meeting_ = std::min(first_meeting_, tasks_.now()); }
  [[nodiscard]] instant first_meeting() const { return first_meeting_; }

  cycle_state& new_cycle() { return cycles_.emplace_front(cycle_state{.number = loops_++}); }

  /// Ends a turn, and says how long the loop should really sleep.
  rest end_turn(cycle_state& loop, duration wait);
  /// Called when a loop's sleep ends. If the horizon has moved on with no change, says how much longer it may sleep.
  std::optional<rest> rest_longer(cycle_state& loop);
  void begin_turn(cycle_state& loop) const;

  void renew(expiry& lease, duration length, const lineage& origin);

  /// Moves the leases that follow the wall clock of `skewed`, after that clock has jumped by `step`.
  void step_clock(const node& skewed, duration step);

 private:
  /// Skips a settled loop's turns from `next_turn` to the horizon, and extends the leases that they would renew.
  rest skip_turns(cycle_state& loop, instant next_turn);
  /// Whether the loop is settled, and makes this renewal in every turn.
  [[nodiscard]] bool recurs(const renewal& made) const;
  [[nodiscard]] bool steady(const expiry& lease) const;
  [[nodiscard]] instant horizon() const;
  void notice_what_passed();

  const agenda& tasks_;
  idling mode_;
  std::uint64_t epoch_ = 1;
  instant alarm_ = never;
  /// No alarm or lease expiry is due before this time.
  instant watch_from_ = never;
  instant observed_{};
  instant stirred_at_ = instant::min();
  instant first_meeting_ = never;
  std::uint32_t loops_ = 0;
  std::forward_list<cycle_state> cycles_;
  boost::intrusive::list<expiry, boost::intrusive::constant_time_size<false>> leases_;
};

}  // namespace outboxlab::sim
