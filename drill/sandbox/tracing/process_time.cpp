#include "drill/sandbox/tracing/process_time.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <csignal>
#include <fstream>

namespace outboxlab::drill::tracing {
namespace {

using namespace std::chrono_literals;

nanoseconds length_of(const timespec& time) { return std::chrono::seconds(time.tv_sec) + nanoseconds(time.tv_nsec); }

/// In `itimerval` and `itimerspec`, the interval comes first, and then the time of the next expiry.
constexpr address expiry_field = 16;

}  // namespace

servers::descriptor copy_descriptor(pid_t process, int number) {
  const servers::descriptor handle(static_cast<int>(::syscall(SYS_pidfd_open, process, 0)));
  return servers::descriptor(static_cast<int>(::syscall(SYS_pidfd_getfd, handle.get(), number, 0)));
}

process_time::process_time(pid_t id, std::shared_ptr<const clock_user> user, const time_page& time,
                           const process_time* parent)
    : id_(id), user_(std::move(user)), time_(time) {
  if (parent != nullptr) {
    vdso_ = parent->vdso_;
    own_ports_ = parent->own_ports_;
    sets_socket_timeouts_ = parent->sets_socket_timeouts_;
  }
}

void process_time::note_exec(std::optional<address> vdso) {
  vdso_ = vdso;
  posix_timers_.clear();
  uses_foreign_server_ = false;
}

process_time::exit_action process_time::on_call(tracee& thread) {
  switch (const system_call call = thread.call(); call.number) {
    case SYS_alarm:
    case SYS_setitimer:
    case SYS_getitimer:
      replace_alarm(thread, call);
      return {};
    case SYS_timerfd_settime:
    case SYS_timer_settime:
      return set_kernel_timer(thread, call);
    case SYS_clock_gettime:
    case SYS_gettimeofday:
    case SYS_time:
      return shift_reading(call);
    case SYS_stat:
    case SYS_fstat:
    case SYS_lstat:
    case SYS_newfstatat:
    case SYS_statx:
      return shift_file_times(call);
    case SYS_setsockopt:
      sets_socket_timeouts_ |= call.arguments[1] == SOL_SOCKET;
      return {};
    case SYS_listen:
      note_listener(static_cast<int>(call.arguments[0]));
      return {};
    case SYS_connect:
      note_connection(thread, call.arguments[1]);
      return {};
    default:
      return {};
  }
}

void process_time::replace_alarm(tracee& thread, const system_call& call) {
  const auto& [which, first_pointer, second_pointer, unused_1, unused_2, unused_3] = call.arguments;
  if (call.number != SYS_alarm && static_cast<int>(which) != ITIMER_REAL) {
    return;
  }
  const moment now = time_.now();
  const timer old = alarm_.value_or(timer{now});
  const nanoseconds left = std::max<nanoseconds>(old.deadline - now, alarm_ ? 1us : 0us);
  const auto set = [&](nanoseconds length, nanoseconds interval) {
    alarm_ = length > 0ns ? std::optional(timer{now + length, length, interval}) : std::nullopt;
  };
  if (call.number == SYS_alarm) {
    set(1s * static_cast<std::uint32_t>(which), 0ns);
    thread.skip_call(std::chrono::ceil<std::chrono::seconds>(left).count());
    return;
  }
  if (call.number == SYS_setitimer) {
    set(thread.read_time(first_pointer + expiry_field, 1us), thread.read_time(first_pointer, 1us));
  }
  if (const address report = call.number == SYS_setitimer ? second_pointer : first_pointer; report != 0) {
    thread.write_time(report, old.interval, 1us);
    thread.write_time(report + expiry_field, left, 1us);
  }
  thread.skip_call(0);
}

process_time::exit_action process_time::set_kernel_timer(const tracee& thread, const system_call& call) {
  std::map<int, timer>& running = call.number == SYS_timerfd_settime ? timerfds_ : posix_timers_;
  const auto key = static_cast<int>(call.arguments[0]);
  const address expiry = call.arguments[2] + expiry_field;
  const nanoseconds given = thread.read_time(expiry);
  if (given == 0ns) {
    running.erase(key);
    return {};
  }
  const bool is_absolute = (call.arguments[1] & TIMER_ABSTIME) != 0;
  // The call does not name the timer's clock. But the wall clock is decades ahead of the monotonic one.
  const nanoseconds wall_time = time_.time_of(CLOCK_REALTIME);
  const nanoseconds clock_time = given > wall_time / 2 ? wall_time : time_.time_of(CLOCK_MONOTONIC);
  const nanoseconds length = is_absolute ? given - clock_time : given;
  running[key] = {time_.now() + length, length, thread.read_time(call.arguments[2])};
  if (!is_absolute) {
    return {};
  }
  // Show the kernel the real time of the expiry, and give the program its own value back afterwards.
  thread.write_time(expiry, std::max(given - time_.offset(), 1ns));
  return [expiry, given](const tracee& leaving) { leaving.write_time(expiry, given); };
}

process_time::exit_action process_time::shift_reading(const system_call& call) const {
  // The vDSO makes these calls itself on some machines. The offset is then added after they return.
  constexpr address largest_vdso = 0x4000;
  if (call.instruction - vdso_.value_or(0) < largest_vdso) {
    return {};
  }
  return [call, &time = time_](tracee& thread) {
    if (thread.result() < 0) {
      return;
    }
    if (call.number == SYS_clock_gettime) {
      thread.write_time(call.arguments[1], time.time_of(static_cast<clockid_t>(call.arguments[0])));
    } else if (call.number == SYS_gettimeofday) {
      thread.write_time(call.arguments[0], time.time_of(CLOCK_REALTIME), 1us);
    } else {
      thread.set_result(time.time_of(CLOCK_REALTIME) / 1s);
      thread.write(call.arguments[0], static_cast<std::uint64_t>(thread.result()));
    }
  };
}

// The kernel stamps files with the real time. Gunicorn, for one, kills a worker whose heartbeat file looks old.
process_time::exit_action process_time::shift_file_times(const system_call& call) const {
  if (time_.offset() == 0ns) {
    return {};
  }
  const bool is_statx = call.number == SYS_statx;
  const address status = call.arguments.at(is_statx ? 4 : 1 + (call.number == SYS_newfstatat ? 1 : 0));
  const address changed_field =
      status + (is_statx ? offsetof(struct statx, stx_ctime) : offsetof(struct stat, st_ctim));
  const address modified_field =
      status + (is_statx ? offsetof(struct statx, stx_mtime) : offsetof(struct stat, st_mtim));
  return [=, &time = time_](const tracee& thread) {
    // A stamp may be a tick of the kernel's clock too early. A file must not look older than it is.
    constexpr nanoseconds tick = 4ms;
    const nanoseconds changed = thread.result() == 0 ? thread.read_time(changed_field) : 0ns;
    if (time.offset_at(changed + tick) == 0ns) {
      return;
    }
    thread.write_time(changed_field, changed + time.offset_at(changed + tick));
    // A later time than that of the last change was set by a program, and is virtual already.
    if (const nanoseconds modified = thread.read_time(modified_field); modified <= changed) {
      thread.write_time(modified_field, modified + time.offset_at(modified + tick));
    }
  };
}

void process_time::note_listener(int socket) {
  // The port is at the same place in both kinds of IP address.
  sockaddr_in6 local{};
  socklen_t size = sizeof local;
  if (::getsockname(copy_descriptor(id_, socket).get(), reinterpret_cast<sockaddr*>(&local), &size) == 0 &&
      local.sin6_family != AF_UNIX) {
    own_ports_->insert(ntohs(local.sin6_port));
  }
}

void process_time::note_connection(const tracee& thread, address peer) {
  // Both kinds of IP address begin with the family and the port.
  const std::uint64_t start = user_->is_own_port ? thread.read(peer) : 0;
  const auto family = static_cast<sa_family_t>(start);
  const std::uint16_t port = ntohs(static_cast<std::uint16_t>(start >> 16));
  // Name lookups connect to port 53, and `getaddrinfo` connects to port 0 in order to sort its results.
  constexpr std::uint16_t dns = 53;
  uses_foreign_server_ |= (family == AF_INET || family == AF_INET6) && port != dns && port != 0 &&
                          !user_->is_own_port(port) && !own_ports_->contains(port);
}

std::vector<process_time::timer> process_time::timers() const {
  std::vector<timer> running(alarm_ ? 1 : 0, alarm_.value_or(timer{}));
  const moment now = timerfds_.empty() ? moment() : time_.now();
  for (auto [number, each] : timerfds_) {
    if (each.deadline <= now && each.interval > 0ns) {
      each.deadline += each.interval * (1 + (now - each.deadline) / each.interval);
    }
    if (each.deadline > now) {
      running.push_back(each);
    }
  }
  return running;
}

void process_time::send_alarm_if_due() {
  if (const moment now = time_.now(); next_alarm() <= now) {
    ::kill(id_, SIGALRM);
    const nanoseconds interval = alarm_->interval;
    alarm_ = interval > 0ns ? std::optional(timer{now + interval, interval, interval}) : std::nullopt;
  }
}

void process_time::after_jump(nanoseconds length) {
  // Keep no copy of a timerfd, as a copy would keep it in the program's epoll sets after the program has closed it.
  std::erase_if(timerfds_, [&](const auto& each) {
    const servers::descriptor copy = copy_descriptor(id_, each.first);
    itimerspec setting{};
    if (::timerfd_gettime(copy.get(), &setting) != 0 || length_of(setting.it_value) == 0ns) {
      return true;
    }
    const nanoseconds left = std::max(length_of(setting.it_value) - length, 1ns);
    setting.it_value = {left / 1s, (left % 1s).count()};
    return ::timerfd_settime(copy.get(), 0, &setting, nullptr) != 0;
  });
}

const char* process_time::need_for_real_time() const {
  const auto is_running = [this](const auto& each) {
    return each.second.interval > 0ns || each.second.deadline > time_.now();
  };
  if (!vdso_) {
    return "runs a program that cannot be given the virtual time";
  }
  if (std::ranges::any_of(posix_timers_, is_running)) {
    return "has a POSIX timer (timer_settime), which runs in real time";
  }
  return uses_foreign_server_ ? "uses a server that the drill has not started" : nullptr;
}

bool process_time::waits_on_socket_timeout(pid_t thread) const {
  if (!sets_socket_timeouts_) {
    return false;
  }
  constexpr std::array<long, 6> receiving{SYS_read, SYS_readv, SYS_recvfrom, SYS_recvmsg, SYS_accept, SYS_accept4};
  constexpr std::array<long, 5> sending{SYS_write, SYS_writev, SYS_sendto, SYS_sendmsg, SYS_connect};
  long number = -1;
  int socket = -1;
  std::ifstream(fmt::format("/proc/{}/task/{}/syscall", id_, thread)) >> number >> std::hex >> socket;
  const bool receives = std::ranges::count(receiving, number) > 0;
  timeval timeout{};
  socklen_t size = sizeof timeout;
  return (receives || std::ranges::count(sending, number) > 0) &&
         ::getsockopt(copy_descriptor(id_, socket).get(), SOL_SOCKET, receives ? SO_RCVTIMEO : SO_SNDTIMEO, &timeout,
                      &size) == 0 &&
         (timeout.tv_sec != 0 || timeout.tv_usec != 0);
}

}  // namespace outboxlab::drill::tracing
