#include "drill/sandbox/tracing/tracer.hpp"

#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <fstream>

namespace outboxlab::drill::tracing {
namespace {

using namespace std::chrono_literals;

/// Reads the ids of a thread's process and of that process's parent. They are 0 if the thread has ended.
std::pair<pid_t, pid_t> process_and_parent_of(pid_t thread) {
  std::ifstream status(fmt::format("/proc/{}/status", thread));
  pid_t process = 0;
  pid_t parent = 0;
  for (std::string field; parent == 0 && status >> field; status.ignore(1000, '\n')) {
    if (field == "Tgid:" || field == "PPid:") {
      status >> (field == "Tgid:" ? process : parent);
    }
  }
  return {process, parent};
}

/// Whether the calling thread traces a thread whose end it has not yet collected.
bool is_traced_here(pid_t thread) {
  siginfo_t ignored{};
  return ::waitid(P_PID, static_cast<id_t>(thread), &ignored,
                  WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL | __WNOTHREAD) == 0;
}

}  // namespace

tracer::tracer() {
  std::promise<void> started;
  std::future<void> has_started = started.get_future();
  thread_ = std::jthread(&tracer::trace, this, std::move(started));
  has_started.get();
}

tracer::~tracer() {
  const std::scoped_lock held(guard_);
  is_ending_ = true;
  ring_at(moment());
}

void tracer::adopt(pid_t process, std::shared_ptr<const clock_user> user) {
  std::unique_lock held(guard_);
  std::future<void> done =
      errands_
          .emplace_back([this, process, user = std::move(user)] {
            constexpr int options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC |
                                    PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
            // If the lab dies, the kernel kills the programs. A server is left to its keeper, which lets it clean up
            // first.
            servers::checked(::ptrace(PTRACE_SEIZE, process, 0, options | (user->is_program ? PTRACE_O_EXITKILL : 0)),
                             "ptrace");
            add_thread(process, process, user, nullptr);
          })
          .get_future();
  ring_at(moment());
  held.unlock();
  done.get();
}

void tracer::jump(nanoseconds length, nanoseconds longest_oversleep) {
  time_.advance(length);
  longest_oversleep_ = longest_oversleep;
  end_of_oversleep_ = time_.now() + 100ms;
  for (auto& [id, thread] : world_.threads) {
    thread.is_left_asleep = false;
    for (std::optional<timed_wait>* each : {&thread.wait, &thread.suspended_wait}) {
      if (*each) {
        (*each)->ends_by_itself = false;
      }
    }
  }
  std::ranges::for_each(world_.processes, [length](const auto& each) { each.second->after_jump(length); });
  ring_at(moment());
}

void tracer::ring_at(moment time) {
  if (time < next_look_) {
    next_look_ = time;
    bell_->ring_after(time - time_.now());
  }
}

void tracer::trace(std::promise<void> started) {
  std::unique_lock held(guard_);
  try {
    bell_.emplace();
    started.set_value();
  } catch (const std::system_error& /*passed_on*/) {
    started.set_exception(std::current_exception());
    return;
  }
  while (!is_ending_) {
    held.unlock();
    int status = 0;
    const pid_t id = ::waitpid(-1, &status, __WALL | __WNOTHREAD);
    if (id < 0 && errno == ECHILD) {
      ::pause();
    }
    held.lock();
    if (id > 0 && WIFSTOPPED(status)) {
      on_stop(id, status);
    } else if (id > 0) {
      remove_thread(id);
    }
    if (time_.now() >= next_look_) {
      std::ranges::for_each(std::exchange(errands_, {}), [](std::packaged_task<void()>& each) { each(); });
      wake_due_threads();
    }
  }
}

void tracer::wake_due_threads() {
  const moment now = time_.now();
  moment next = now + 1h;
  for (auto& [id, thread] : world_.threads) {
    if (!thread.wait || thread.wait->ends_by_itself || thread.is_being_woken) {
      continue;
    }
    const moment deadline = thread.wait->deadline;
    const moment due = std::max(deadline, std::min(deadline + thread.oversleep(longest_oversleep_), end_of_oversleep_));
    thread.is_left_asleep = deadline <= now && now < due;
    if (due <= now) {
      thread.is_being_woken = true;
      ::ptrace(PTRACE_INTERRUPT, id, 0, 0);
    } else {
      next = std::min(next, thread.is_left_asleep ? due : deadline);
    }
  }
  for (const auto& [id, process] : world_.processes) {
    process->send_alarm_if_due();
    next = std::min(next, process->next_alarm());
  }
  next_look_ = moment::max();
  ring_at(next);
}

void tracer::add_thread(pid_t id, pid_t process, const std::shared_ptr<const clock_user>& user,
                        const process_time* parent) {
  std::optional<clockid_t> cpu_clock;
  if (id == process) {
    world_.processes[id] = std::make_shared<process_time>(id, user, time_, parent);
    ::clock_getcpuclockid(id, &cpu_clock.emplace());
  }
  world_.threads[id] = {
      .process = world_.processes.at(process), .polling_since = time_.now(), .ticking_since = time_.now()};
  world_.activity.watch(process, id, cpu_clock);
}

void tracer::add_new_thread(pid_t id) {
  const auto [process, parent] = process_and_parent_of(id);
  const auto relative = world_.processes.find(id == process ? parent : process);
  if (relative != world_.processes.end()) {
    add_thread(id, process, relative->second->shared_user(), relative->second.get());
  } else {
    add_thread(id, id, std::make_shared<clock_user>(clock_user{"a process whose parent has ended"}), nullptr);
  }
}

void tracer::remove_thread(pid_t id) {
  world_.threads.erase(id);
  world_.processes.erase(id);
  world_.activity.forget(id);
}

void tracer::on_stop(pid_t id, int status) try {
  if (!world_.threads.contains(id)) {
    add_new_thread(id);
  }
  traced_thread& thread = world_.threads.at(id);
  const int event = status >> 16;
  int signal = 0;
  if (event == PTRACE_EVENT_SECCOMP) {
    on_call_entry(id, thread);
  } else if (WSTOPSIG(status) == (SIGTRAP | 0x80)) {
    on_call_exit(id, thread);
  } else if (event == PTRACE_EVENT_EXEC) {
    on_exec(id);
  } else if (event == PTRACE_EVENT_STOP) {
    const bool is_paused = WSTOPSIG(status) != SIGTRAP;
    world_.activity.set_paused(id, is_paused);
    if (is_paused) {
      ::ptrace(PTRACE_LISTEN, id, 0, 0);
      return;
    }
  } else if (event == 0) {
    signal = WSTOPSIG(status);
  } else if (unsigned long child = 0; ::ptrace(PTRACE_GETEVENTMSG, id, 0, &child) == 0) {
    // Register a new thread now, so that the clock cannot jump before the thread's first stop. It may have come and
    // gone already.
    if (const auto made = static_cast<pid_t>(child); !world_.threads.contains(made) && is_traced_here(made)) {
      add_new_thread(made);
    }
  }
  ::ptrace(thread.wait || thread.on_exit ? PTRACE_SYSCALL : PTRACE_CONT, id, 0, signal);
} catch (const tracee_has_ended& /*killed*/) {
  remove_thread(id);
}

void tracer::on_call_entry(pid_t id, traced_thread& thread) {
  tracee stopped(id);
  if (stopped.call().number == SYS_restart_syscall) {
    thread.wait = std::exchange(thread.suspended_wait, std::nullopt);
  } else {
    thread.wait = read_wait(stopped, time_);
  }
  if (!thread.wait) {
    thread.on_exit = thread.process->on_call(stopped);
    ring_at(thread.process->next_alarm());
    return;
  }
  if (!thread.wait->ends_by_itself) {
    ring_at(thread.wait->deadline);
  }
  const nanoseconds length = thread.wait->length;
  const moment now = time_.now();
  thread.polling_since = length > longest_poll ? moment::max() : std::min(thread.polling_since, now);
  thread.spinning_since = length > longest_spin ? moment::max() : std::min(thread.spinning_since, now);
  // Only a fixed, short period is safe to stretch. Other waits may be timers that matter, such as a heartbeat's.
  if (length > longest_poll || abs(length - std::exchange(thread.period, length)) > longest_spin) {
    thread.ticking_since = thread.wait->deadline;
  }
}

void tracer::on_call_exit(pid_t id, traced_thread& thread) {
  tracee stopped(id);
  if (const auto action = std::exchange(thread.on_exit, {})) {
    action(stopped);
  }
  thread.is_being_woken = thread.is_left_asleep = false;
  if (const std::optional<timed_wait> wait = std::exchange(thread.wait, std::nullopt)) {
    const wait_ending ending = finish_wait(stopped, *wait, time_.now());
    thread.ticking_since = ending == wait_ending::timed_out ? thread.ticking_since : time_.now();
    thread.suspended_wait = ending == wait_ending::interrupted ? wait : std::nullopt;
    if (const auto length = std::chrono::round<std::chrono::seconds>(wait->length);
        wait->length > longest_poll && thread.process->user().is_program) {
      world_.long_waits[thread.process->user().name][length] |= ending == wait_ending::timed_out;
    }
  }
}

void tracer::on_exec(pid_t id) {
  // If another thread than the first has called `execve`, it now has the first thread's id.
  if (unsigned long former = 0; ::ptrace(PTRACE_GETEVENTMSG, id, 0, &former) == 0 && static_cast<pid_t>(former) != id) {
    remove_thread(static_cast<pid_t>(former));
    clockid_t cpu_clock{};
    ::clock_getcpuclockid(id, &cpu_clock);
    world_.activity.watch(id, id, cpu_clock);
  }
  traced_thread& thread = world_.threads.at(id);
  thread = {.process = thread.process, .polling_since = time_.now(), .ticking_since = time_.now()};
  tracee stopped(id);
  thread.process->note_exec(time_.install(stopped));
}

}  // namespace outboxlab::drill::tracing
