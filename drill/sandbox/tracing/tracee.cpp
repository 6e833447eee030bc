#include "drill/sandbox/tracing/tracee.hpp"

#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace outboxlab::drill::tracing {

using namespace std::chrono_literals;

tracee::tracee(pid_t id) : id_(id) { ::ptrace(PTRACE_GETREGS, id_, 0, &registers_); }

bool tracee::is_64_bit() const {
  constexpr unsigned code_segment_of_32_bit_programs = 0x23;
  return registers_.cs != code_segment_of_32_bit_programs;
}

system_call tracee::call() const {
  const user_regs_struct& in = registers_;
  return {static_cast<long>(in.orig_rax), {in.rdi, in.rsi, in.rdx, in.r10, in.r8, in.r9}, in.rip};
}

void tracee::set_result(long value) {
  registers_.rax = static_cast<std::uint64_t>(value);
  ::ptrace(PTRACE_SETREGS, id_, 0, &registers_);
}

void tracee::skip_call(long value) {
  registers_.orig_rax = ~std::uint64_t{0};
  set_result(value);
}

std::uint64_t tracee::read(address at) const {
  return static_cast<std::uint64_t>(::ptrace(PTRACE_PEEKDATA, id_, at, 0));
}

bool tracee::write(address at, std::uint64_t value) const { return ::ptrace(PTRACE_POKEDATA, id_, at, value) == 0; }

void tracee::write_bytes(address at, std::string_view bytes) const {
  for (std::size_t done = 0; done <= bytes.size(); done += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + done, std::min(sizeof word, bytes.size() - done));
    write(at + done, word);
  }
}

nanoseconds tracee::read_time(address at, nanoseconds unit) const {
  constexpr std::int64_t century = 100LL * 366 * 24 * 3600;
  const std::chrono::seconds whole(std::clamp<std::int64_t>(static_cast<std::int64_t>(read(at)), 0, century));
  return whole + unit * static_cast<std::uint32_t>(read(at + 8));
}

void tracee::write_time(address at, nanoseconds length, nanoseconds unit) const {
  write(at, static_cast<std::uint64_t>(length / 1s));
  write(at + 8, static_cast<std::uint64_t>(length % 1s / unit));
}

void tracee::finish_call() {
  run_to_next_call_stop();
  *this = tracee(id_);
}

long tracee::run_call(long number, const std::array<std::uint64_t, 6>& arguments) {
  constexpr std::uint64_t syscall_instruction = 0x050f;
  const std::uint64_t code = read(registers_.rip);
  write(registers_.rip, syscall_instruction);
  user_regs_struct calling = registers_;
  calling.rax = static_cast<std::uint64_t>(number);
  std::tie(calling.rdi, calling.rsi, calling.rdx, calling.r10, calling.r8, calling.r9) = std::tuple_cat(arguments);
  ::ptrace(PTRACE_SETREGS, id_, 0, &calling);
  run_to_next_call_stop();
  run_to_next_call_stop();
  const long returned = tracee(id_).result();
  write(registers_.rip, code);
  ::ptrace(PTRACE_SETREGS, id_, 0, &registers_);
  return returned;
}

void tracee::run_to_next_call_stop() {
  std::vector<int> postponed_signals;
  for (int status = 0; WSTOPSIG(status) != (SIGTRAP | 0x80);) {
    ::ptrace(PTRACE_SYSCALL, id_, 0, 0);
    if (TEMP_FAILURE_RETRY(::waitpid(id_, &status, __WALL)) < 0 || !WIFSTOPPED(status)) {
      throw tracee_has_ended();
    }
    if (status >> 16 == 0 && WSTOPSIG(status) != (SIGTRAP | 0x80)) {
      postponed_signals.push_back(WSTOPSIG(status));
    }
  }
  std::ranges::for_each(postponed_signals, [this](int each) { ::kill(id_, each); });
}

}  // namespace outboxlab::drill::tracing
