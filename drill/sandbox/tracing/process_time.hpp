#pragma once

#include "drill/sandbox/tracing/time_page.hpp"
#include "servers/process/descriptor.hpp"

namespace outboxlab::drill::tracing {

/// Copies a descriptor of another process. The result is empty if there is no such descriptor, or if that is forbidden.
servers::descriptor copy_descriptor(pid_t process, int number);

/// Everything about one process's time except its waits: its timers, the times of its files, and its reads of the clock
/// that bypass the vDSO.
class process_time {
 public:
  /// What the tracer must do when the thread leaves the system call.
  using exit_action = std::function<void(tracee&)>;

  struct timer {
    moment deadline;
    nanoseconds length;
    /// The period of a timer that repeats, and otherwise 0.
    nanoseconds interval;
  };

  /// `parent` is the process that has forked this one, if that process is traced too.
  process_time(pid_t id, std::shared_ptr<const clock_user> user, const time_page& time, const process_time* parent);

  [[nodiscard]] const clock_user& user() const { return *user_; }
  [[nodiscard]] const std::shared_ptr<const clock_user>& shared_user() const { return user_; }

  /// Records that the process has started another program, which has its vDSO at `vdso`.
  void note_exec(std::optional<address> vdso);
  /// Handles a system call that is not a wait.
  exit_action on_call(tracee& thread);

  /// The timers that are running.
  [[nodiscard]] std::vector<timer> timers() const;
  /// When SIGALRM is due next.
  [[nodiscard]] moment next_alarm() const { return alarm_ ? alarm_->deadline : moment::max(); }
  void send_alarm_if_due();
  /// Brings the process's timerfds forward. Call it just after a jump.
  void after_jump(nanoseconds length);

  /// Why the clock must not jump now, such as "has a POSIX timer running"; null if it may.
  [[nodiscard]] const char* need_for_real_time() const;
  /// Whether a thread is blocked on a socket that has SO_RCVTIMEO or SO_SNDTIMEO. Those timeouts run in real time.
  [[nodiscard]] bool waits_on_socket_timeout(pid_t thread) const;

 private:
  void replace_alarm(tracee& thread, const system_call& call);
  exit_action set_kernel_timer(const tracee& thread, const system_call& call);
  [[nodiscard]] exit_action shift_reading(const system_call& call) const;
  [[nodiscard]] exit_action shift_file_times(const system_call& call) const;
  void note_listener(int socket);
  void note_connection(const tracee& thread, address peer);

  pid_t id_;
  std::shared_ptr<const clock_user> user_;
  const time_page& time_;
  /// The address of the vDSO; nullopt if the process could not be given the virtual time.
  std::optional<address> vdso_ = 0;
  /// The timer of `setitimer` and `alarm`. The tracer keeps it in place of the kernel.
  std::optional<timer> alarm_;
  /// These timers run in the kernel. The keys are descriptors, and the ids of POSIX timers.
  std::map<int, timer> timerfds_;
  std::map<int, timer> posix_timers_;
  bool sets_socket_timeouts_ = false;
  /// The ports on which any process of the program has listened. Some libraries connect to themselves, as pika does.
  std::shared_ptr<std::set<std::uint16_t>> own_ports_ = std::make_shared<std::set<std::uint16_t>>();
  bool uses_foreign_server_ = false;
};

}  // namespace outboxlab::drill::tracing
