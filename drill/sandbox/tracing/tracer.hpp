#pragma once

#include <future>
#include <thread>

#include "drill/sandbox/tracing/doorbell.hpp"
#include "drill/sandbox/tracing/idleness.hpp"
#include "drill/sandbox/tracing/process_time.hpp"
#include "drill/sandbox/tracing/waits.hpp"

namespace outboxlab::drill::tracing {

struct traced_thread {
  std::shared_ptr<process_time> process;
  std::optional<timed_wait> wait = {};
  /// Whether the tracer has interrupted `wait`, and the thread has not yet left it.
  bool is_being_woken = false;
  /// The wait that a signal has interrupted. The kernel may continue it with `restart_syscall`.
  std::optional<timed_wait> suspended_wait = {};
  process_time::exit_action on_exit = {};
  /// Since when all waits of the thread have been short, as in a loop that polls.
  moment polling_since = {};
  /// Since when all its waits have been very short, as in a loop with a timer of 1 ms.
  moment spinning_since = moment::max();
  /// Since when it has only made short waits of the length `period`, and each has timed out.
  moment ticking_since = {};
  nanoseconds period{};
  /// Whether `wait` is due, but the tracer lets the thread sleep on.
  bool is_left_asleep = false;

  /// How long the tracer may let the thread oversleep, given the limit that `tracer::jump` takes.
  [[nodiscard]] nanoseconds oversleep(nanoseconds limit) const {
    return process->user().is_program ? nanoseconds() : std::clamp((wait->deadline - ticking_since) / 8, {}, limit);
  }
};

/// A wait up to this length is short. A thread that makes many in a row is taken to be polling.
inline constexpr nanoseconds longest_poll = std::chrono::milliseconds(1010);

/// A wait up to this length is very short. It is usually part of some work in progress.
inline constexpr nanoseconds longest_spin = std::chrono::milliseconds(5);

/// What a tracer knows. Access it only through `tracer::lock`.
struct traced_world {
  std::map<pid_t, traced_thread> threads;
  std::map<pid_t, std::shared_ptr<process_time>> processes;
  idleness activity;
  /// For each program, and each length of a wait of a second or more: whether such a wait has ever timed out.
  std::map<std::string, std::map<nanoseconds, bool>> long_waits;
};

/// A thread that traces processes with `ptrace`, gives them the virtual time, and ends their waits when those are due.
class tracer {
 public:
  tracer();
  tracer(const tracer&) = delete;
  tracer& operator=(const tracer&) = delete;
  ~tracer();

  [[nodiscard]] const time_page& time() const { return time_; }

  /// Starts tracing a process, and all that it will start. Throws `std::system_error` if that is forbidden.
  void adopt(pid_t process, std::shared_ptr<const clock_user> user);

  /// Returns the tracer's knowledge, and a lock that keeps the tracer from changing it.
  std::pair<traced_world&, std::unique_lock<std::mutex>> lock() { return {world_, std::unique_lock(guard_)}; }
  /// Moves the clock ahead, and wakes the threads that are then due. The caller must hold the lock.
  ///
  /// A server has dozens of threads that wake several times a second, only to find nothing to do. While jumps follow
  /// each other closely, such a thread may oversleep by up to `longest_oversleep`.
  void jump(nanoseconds length, nanoseconds longest_oversleep);

 private:
  void trace(std::promise<void> started);
  void ring_at(moment time);
  void wake_due_threads();

  void add_thread(pid_t id, pid_t process, const std::shared_ptr<const clock_user>& user, const process_time* parent);
  void add_new_thread(pid_t id);
  void remove_thread(pid_t id);

  void on_stop(pid_t id, int status);
  void on_call_entry(pid_t id, traced_thread& thread);
  void on_call_exit(pid_t id, traced_thread& thread);
  void on_exec(pid_t id);

  time_page time_;
  std::mutex guard_;
  traced_world world_;
  std::vector<std::packaged_task<void()>> errands_;
  bool is_ending_ = false;
  std::optional<doorbell> bell_;
  /// When the tracer must next look for due waits and errands.
  moment next_look_ = moment::max();
  nanoseconds longest_oversleep_{};
  /// When oversleeping ends, unless another jump comes first.
  moment end_of_oversleep_;
  std::jthread thread_;
};

}  // namespace outboxlab::drill::tracing
