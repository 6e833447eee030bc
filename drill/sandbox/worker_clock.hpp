#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "servers/process/confinement.hpp"
#include "sim/core/time.hpp"

namespace outboxlab::drill {

/// A time on a worker's clock. On the real clock, it is the time of `std::chrono::steady_clock`.
using moment = std::chrono::steady_clock::time_point;

/// A program or a server whose processes use a worker's clock.
struct clock_user {
  std::string name;
  /// Whether this is one of the user's programs. The lab's own servers tolerate coarser jumps.
  bool is_program = false;
  /// If set, says whether a port on loopback belongs to the worker. A program that connects to any other address uses a
  /// server with another clock, and so gets real time.
  std::function<bool(std::uint16_t)> is_own_port = {};
  /// For a server: whether its clients expect it to end their waits on time, as they do after a blocking read.
  bool is_punctual = false;
};

/// The longest wait that counts as a timer. Programs use still longer ones to mean "for ever".
inline constexpr sim::duration longest_timer = std::chrono::hours(6);

/// The waits of one program that have lasted, or could have lasted, for a second or more.
struct seen_timers {
  /// The lengths of the waits that something else has always ended first. These are the program's timeouts.
  std::set<sim::duration> timeouts;
  /// The lengths of the waits that have run out at least once.
  std::set<sim::duration> expired;
  sim::duration longest{};
  /// The length of the longest wait that is still in progress.
  sim::duration longest_running{};
};

/// The clock that a worker's programs, servers and proxies share. This base class is the real clock.
///
/// The thread that makes a run lets time pass by calling `tick`. A virtual clock jumps only during that call, so it
/// never jumps while the lab resets a server or reads a table. Any thread may call the other functions.
class worker_clock {
 public:
  virtual ~worker_clock() = default;

  [[nodiscard]] virtual bool is_virtual() const { return false; }
  [[nodiscard]] virtual moment now() const { return std::chrono::steady_clock::now(); }

  /// Lets a little time pass, and runs the alarms that are then due. It takes at most about 20 ms of real time.
  void tick();
  /// Makes `tick` run `work` once `delay` has passed. The clock never jumps past an alarm.
  void set_alarm(sim::duration delay, std::function<void()> work);
  void cancel_alarms();
  /// Records that something has happened which the run must see. The next jumps will be short.
  void note_activity() { last_activity_ = now(); }

  /// What a command must join in order to use this clock.
  virtual servers::confinements confinements_for(const clock_user& /*user*/) { return {}; }
  /// Keeps the clock from jumping whenever the calling thread is busy, until the result is destroyed.
  virtual std::shared_ptr<void> watch_this_thread() { return nullptr; }

  /// Forgets the timers and the hindrances seen so far.
  virtual void begin_run() {}
  /// The timers of each program, by its name.
  [[nodiscard]] virtual std::map<std::string, seen_timers> timers() const { return {}; }
  /// For each thing that has kept the clock from jumping, such as "relay never idles": the real time that it has cost.
  [[nodiscard]] virtual std::map<std::string, sim::duration> hindrances() const { return {}; }

 protected:
  static constexpr sim::duration longest_tick = std::chrono::milliseconds(20);

  virtual void pass_time();
  [[nodiscard]] moment next_alarm() const;
  [[nodiscard]] moment last_activity() const { return last_activity_; }

 private:
  mutable std::mutex guard_;
  std::multimap<moment, std::function<void()>> alarms_;
  std::atomic<moment> last_activity_ = std::chrono::steady_clock::now();
};

}  // namespace outboxlab::drill
