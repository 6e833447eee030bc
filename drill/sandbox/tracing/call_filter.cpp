#include "drill/sandbox/tracing/call_filter.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <vector>

#include "drill/sandbox/tracing/waits.hpp"

namespace outboxlab::drill::tracing {
namespace {

using instructions = std::vector<sock_filter>;

constexpr sock_filter allow{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};
constexpr sock_filter stop_for_tracer{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_TRACE};
constexpr sock_filter refuse{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | ENOSYS};

sock_filter load(std::size_t offset) { return {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)}; }

sock_filter load_argument(std::size_t index, std::size_t half = 0) {
  return load(offsetof(seccomp_data, args) + 8 * index + 4 * half);
}

/// Compares the loaded value, and skips `if_true` or `if_false` instructions.
sock_filter branch(std::uint16_t comparison, std::uint32_t value, std::size_t if_true, std::size_t if_false) {
  return {static_cast<std::uint16_t>(BPF_JMP | comparison | BPF_K), static_cast<std::uint8_t>(if_true),
          static_cast<std::uint8_t>(if_false), value};
}

/// Runs `body`, which must return, if the loaded value equals `value`.
void add_case(instructions& to, std::int64_t value, const instructions& body) {
  to.push_back(branch(BPF_JEQ, static_cast<std::uint32_t>(value), 0, body.size()));
  to.insert(to.end(), body.begin(), body.end());
}

instructions stop_if_it_has_timeout(const waiting_call& call) {
  const std::size_t argument = call.timeout_argument;
  if (call.timeout_form == waiting_call::form::milliseconds) {
    return {load_argument(argument), branch(BPF_JEQ, 0, 2, 0), branch(BPF_JGT, INT32_MAX, 1, 0), stop_for_tracer,
            allow};
  }
  instructions unless_null{load_argument(argument),  branch(BPF_JEQ, 0, 0, 2), load_argument(argument, 1),
                           branch(BPF_JEQ, 0, 1, 0), stop_for_tracer,          allow};
  if (call.number != SYS_futex) {
    return unless_null;
  }
  instructions by_operation{load_argument(1),
                            {BPF_ALU | BPF_AND | BPF_K, 0, 0, static_cast<std::uint32_t>(FUTEX_CMD_MASK)}};
  for (const std::uint32_t each : waiting_futex_operations()) {
    add_case(by_operation, each, unless_null);
  }
  by_operation.push_back(allow);
  return by_operation;
}

instructions stop_if_argument_is(std::size_t index, std::uint32_t lowest, std::uint32_t highest) {
  return {load_argument(index), branch(BPF_JGE, lowest, 0, 2), branch(BPF_JGT, highest, 1, 0), stop_for_tracer, allow};
}

instructions build_filter(bool is_program) {
  instructions all{load(offsetof(seccomp_data, arch)), branch(BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0), allow,
                   load(offsetof(seccomp_data, nr))};
  for (const waiting_call& each : waiting_calls()) {
    add_case(all, each.number, stop_if_it_has_timeout(each));
  }
  for (const int each : {SYS_restart_syscall, SYS_setitimer, SYS_getitimer, SYS_alarm, SYS_timerfd_settime,
                         SYS_timer_settime, SYS_gettimeofday, SYS_time}) {
    add_case(all, each, {stop_for_tracer});
  }
  for (const int each : {SYS_listen, SYS_connect, SYS_stat, SYS_fstat, SYS_lstat, SYS_newfstatat, SYS_statx}) {
    add_case(all, each, {is_program ? stop_for_tracer : allow});
  }
  add_case(all, SYS_clock_gettime,
           {load_argument(0), branch(BPF_JGT, CLOCK_TAI, 3, 0), branch(BPF_JEQ, CLOCK_PROCESS_CPUTIME_ID, 2, 0),
            branch(BPF_JEQ, CLOCK_THREAD_CPUTIME_ID, 1, 0), stop_for_tracer, allow});
  add_case(all, SYS_setsockopt, stop_if_argument_is(2, SO_RCVTIMEO, SO_SNDTIMEO));
  // The tracer cannot see the timeouts of these calls. Runtimes use older calls if the kernel seems to lack them.
  for (const int each : {SYS_io_uring_setup, SYS_futex_waitv}) {
    add_case(all, each, {refuse});
  }
  all.push_back(allow);
  return all;
}

}  // namespace

call_filter::call_filter(bool is_program) : instructions_(build_filter(is_program)) {}

bool call_filter::install() const {
  const sock_fprog program{static_cast<std::uint16_t>(instructions_.size()),
                           const_cast<sock_filter*>(instructions_.data())};
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0;
}

}  // namespace outboxlab::drill::tracing
