#include "drill/sandbox/virtual_clock.hpp"

#include <fmt/format.h>

#include "drill/sandbox/tracing/call_filter.hpp"
#include "drill/sandbox/tracing/tracer.hpp"
#include "servers/process/child.hpp"

namespace outboxlab::drill {
namespace tracing {
namespace {

using namespace std::chrono_literals;
using real_clock = std::chrono::steady_clock;

class clock_membership final : public servers::confinement {
 public:
  clock_membership(tracer& tracing, const clock_user& user)
      : tracer_(tracing), user_(std::make_shared<clock_user>(user)), filter_(user.is_program) {}

  void adopt(pid_t process) override { tracer_.adopt(process, user_); }
  [[nodiscard]] bool enter() const override { return filter_.install(); }

 private:
  tracer& tracer_;
  std::shared_ptr<const clock_user> user_;
  call_filter filter_;
};

/// How far a jump may go, and whose wait sets that limit.
struct jump_limit {
  moment time;
  const clock_user* set_by = nullptr;

  /// Lowers the limit for one wait or timer.
  void respect(const clock_user& user, moment latest) {
    if (latest < time) {
      *this = {latest, &user};
    }
  }
};

/// How late a thread's wait may end.
///
/// Stopping at every deadline would be exact but slow, because idle programs and servers poll all the time. So the wait
/// of a server, or of a thread that has been polling for a while, may end late by up to `step`. All other waits end
/// exactly on time, and so keep their order. So does a very short wait, unless the thread makes nothing else.
nanoseconds lateness_of(const traced_thread& thread, moment now, nanoseconds step) {
  if (thread.wait->length <= longest_spin) {
    return std::clamp((now - thread.spinning_since - 50ms) / 8, 0ns, step);
  }
  if (!thread.process->user().is_program) {
    return thread.process->user().is_punctual ? 0ns : step;
  }
  return thread.wait->length <= longest_poll ? std::clamp((now - thread.polling_since) / 8, 0ns, step) : 0ns;
}

bool may_be_late(const process_time::timer& running, const clock_user& user) {
  const bool is_poll = running.interval > 0ns && running.interval <= longest_poll;
  return is_poll || (!user.is_program && running.length > longest_spin);
}

/// Finds an idle process that has a timeout which the lab cannot move. Returns its user, or null, and the reason.
std::pair<const clock_user*, const char*> need_for_real_time_in(const traced_world& world) {
  for (const auto& [id, thread] : world.threads) {
    if (thread.process->waits_on_socket_timeout(id)) {
      return {&thread.process->user(), "waits with SO_RCVTIMEO or SO_SNDTIMEO, which run in real time"};
    }
  }
  for (const auto& [id, process] : world.processes) {
    if (const char* need = process->need_for_real_time()) {
      return {&process->user(), need};
    }
  }
  return {};
}

class virtual_clock final : public worker_clock {
 public:
  explicit virtual_clock(sim::duration longest_jump) : longest_jump_(std::max(longest_jump, shortest_step)) {}

  [[nodiscard]] bool is_virtual() const override { return true; }
  [[nodiscard]] moment now() const override { return tracer_.time().now(); }

  servers::confinements confinements_for(const clock_user& user) override {
    return {std::make_shared<clock_membership>(tracer_, user)};
  }

  std::shared_ptr<void> watch_this_thread() override {
    clockid_t cpu_clock{};
    ::pthread_getcpuclockid(::pthread_self(), &cpu_clock);
    tracer_.lock().first.activity.watch(::getpid(), ::gettid(), cpu_clock);
    return {nullptr, [this, thread = ::gettid()](void* /*none*/) {
              note_activity();
              tracer_.lock().first.activity.forget(thread);
            }};
  }

  void begin_run() override {
    const auto [world, held] = tracer_.lock();
    world.long_waits.clear();
    hindrances_.clear();
  }

  [[nodiscard]] std::map<std::string, seen_timers> timers() const override {
    const auto [world, held] = tracer_.lock();
    std::map<std::string, seen_timers> seen;
    for (const auto& [program, waits] : world.long_waits) {
      for (const auto& [length, has_timed_out] : waits) {
        if (length <= longest_timer) {
          seen[program].longest = length;
          (has_timed_out ? seen[program].expired : seen[program].timeouts).insert(length);
        }
      }
    }
    for (const auto& [id, thread] : world.threads) {
      if (const clock_user& user = thread.process->user();
          user.is_program && thread.wait && thread.wait->length <= longest_timer) {
        seen_timers& own = seen[user.name];
        own.longest_running = std::max(own.longest_running, thread.wait->length);
        own.longest = std::max(own.longest, own.longest_running);
      }
    }
    return seen;
  }

  [[nodiscard]] std::map<std::string, sim::duration> hindrances() const override {
    const auto [world, held] = tracer_.lock();
    return hindrances_;
  }

 private:
  static constexpr sim::duration shortest_step = 10ms;

  void pass_time() override {
    const moment activity = last_activity();
    const auto began = real_clock::now();
    std::string hindrance;
    for (nanoseconds pause = 100us; real_clock::now() - began < longest_tick && now() < next_alarm();
         pause = std::min<nanoseconds>(pause * 3 / 2, 4ms)) {
      std::this_thread::sleep_for(pause);
      if (jump_if_idle(activity, hindrance)) {
        break;
      }
    }
    // Being busy soon after some activity is normal.
    if (!hindrance.empty() && now() - last_activity() > 2s) {
      const auto [world, held] = tracer_.lock();
      hindrances_[hindrance] += real_clock::now() - began;
    }
  }

  /// Returns false if something is busy. Sets `hindrance` if a user of the clock prevents a jump, or keeps it tiny.
  bool jump_if_idle(moment activity, std::string& hindrance) {
    const auto [world, held] = tracer_.lock();
    const auto hindered_by = [&hindrance](const clock_user& user, std::string_view how) {
      hindrance = fmt::format("{} {}", user.name, how);
      return false;
    };
    // The steps grow with the time since the last activity, so that no timer since then is late by more than an eighth.
    const moment start = now();
    const nanoseconds step = std::clamp((start - activity) / 8, shortest_step, longest_jump_);
    const nanoseconds reach = std::max<nanoseconds>(step, std::min<sim::duration>(100ms, longest_jump_));
    const nanoseconds oversleep = std::clamp((start - activity) / 8, reach, 8 * longest_jump_);
    jump_limit limit{start + reach};
    for (const auto& [id, thread] : world.threads) {
      if (thread.wait && thread.wait->deadline <= start && !thread.is_left_asleep) {
        return false;
      }
      if (thread.wait) {
        limit.respect(thread.process->user(),
                      thread.wait->deadline + thread.oversleep(oversleep) + lateness_of(thread, start, step));
      }
    }
    if (const std::optional<pid_t> busy = world.activity.find_busy_thread()) {
      const auto traced = world.threads.find(*busy);
      return traced != world.threads.end() && hindered_by(traced->second.process->user(), "never idles");
    }
    if (const auto [user, need] = need_for_real_time_in(world); user != nullptr) {
      return hindered_by(*user, need);
    }
    for (const auto& [id, process] : world.processes) {
      for (const process_time::timer& each : process->timers()) {
        limit.respect(process->user(), each.deadline + (may_be_late(each, process->user()) ? step : 0ns));
      }
    }
    // After new activity, the run must look at it before more time passes.
    const nanoseconds length = last_activity() == activity ? std::min(limit.time, next_alarm()) - now() : 0ns;
    if (length > 0ns) {
      tracer_.jump(length, oversleep);
    }
    hindrance.clear();
    if (limit.set_by != nullptr && length < 5ms) {
      hindered_by(*limit.set_by, "never waits for more than a few milliseconds");
    }
    return true;
  }

  sim::duration longest_jump_;
  mutable tracer tracer_;
  /// The tracer's lock guards this too.
  std::map<std::string, sim::duration> hindrances_;
};

/// Runs a program that sleeps for 100 s and then prints the time, as a server would be run. Throws on failure.
void try_virtual_clock() {
  virtual_clock trial(1min);
  const auto output = std::make_shared<servers::capped_output>();
  servers::command sleeper = servers::in_shell("sleep 100; date +%s", "/", {{"PATH", "/usr/bin:/bin"}});
  sleeper.gives_up_root = true;
  sleeper.confined_by = trial.confinements_for({"the trial"});
  const std::time_t began = std::time(nullptr);
  servers::child running(sleeper, output);
  for (bool has_copied = false; !running.exit_code() && std::time(nullptr) < began + 20; trial.tick()) {
    if (const auto processes = has_copied ? std::vector<servers::process_entry>() : running.processes();
        processes.size() > 1) {
      has_copied = servers::checked(copy_descriptor(processes.front().id, STDOUT_FILENO).get(), "pidfd_getfd") >= 0;
    }
  }
  running.wait_for_output();
  if (std::strtol(output->text().c_str(), nullptr, 10) < began + 100) {
    throw std::runtime_error("a trial program did not get the virtual time");
  }
}

}  // namespace
}  // namespace tracing

std::optional<std::string> obstacle_to_virtual_clock() try {
  tracing::try_virtual_clock();
  return std::nullopt;
} catch (const std::runtime_error& failed) {
  return fmt::format("this system forbids tracing ({}); in Docker, add --cap-add SYS_PTRACE", failed.what());
}

std::unique_ptr<worker_clock> make_virtual_clock(sim::duration longest_jump) {
  return std::make_unique<tracing::virtual_clock>(longest_jump);
}

}  // namespace outboxlab::drill
