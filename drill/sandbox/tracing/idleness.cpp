#include "drill/sandbox/tracing/idleness.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/select.h>

#include <algorithm>
#include <array>
#include <mutex>

namespace outboxlab::drill::tracing {
namespace {

/// Opens a file that stays open for as long as its thread lives. There are hundreds of these, so they get high numbers,
/// and leave the low ones for libraries that use `select`.
servers::descriptor open_stat_file(pid_t process, pid_t thread) {
  static std::once_flag first;
  std::call_once(first, [] {
    constexpr rlim_t enough = 16384;
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = std::max(files.rlim_cur, std::min(files.rlim_max, enough));
    ::setrlimit(RLIMIT_NOFILE, &files);
  });
  servers::descriptor low(::open(fmt::format("/proc/{}/task/{}/stat", process, thread).c_str(), O_RDONLY | O_CLOEXEC));
  servers::descriptor high(::fcntl(low.get(), F_DUPFD_CLOEXEC, FD_SETSIZE));
  return high ? std::move(high) : std::move(low);
}

}  // namespace

bool idleness::watched::is_asleep() const {
  // The file begins "ID (NAME) STATE". A thread that cannot be read has just ended, and counts as busy until the tracer
  // has seen that.
  std::array<char, 64> text{};
  const ssize_t size = is_paused ? 0 : ::pread(stat_file.get(), text.data(), text.size() - 1, 0);
  const std::size_t name_end = std::string_view(text.data()).rfind(") ");
  return is_paused || (size > 0 && name_end != std::string_view::npos &&
                       std::string_view("SZ").find(text.at(name_end + 2)) != std::string_view::npos);
}

bool idleness::watched::has_run() {
  const timespec before = cpu_time;
  return cpu_clock && ::clock_gettime(*cpu_clock, &cpu_time) == 0 &&
         (cpu_time.tv_nsec != before.tv_nsec || cpu_time.tv_sec != before.tv_sec);
}

void idleness::watch(pid_t process, pid_t thread, std::optional<clockid_t> cpu_clock) {
  threads_.insert_or_assign(thread, watched{open_stat_file(process, thread), cpu_clock});
}

void idleness::set_paused(pid_t thread, bool is_paused) {
  if (const auto found = threads_.find(thread); found != threads_.end()) {
    found->second.is_paused = is_paused;
  }
}

std::optional<pid_t> idleness::find_busy_thread() {
  if (const auto likely = threads_.find(last_busy_); likely != threads_.end() && !likely->second.is_asleep()) {
    return last_busy_;
  }
  std::ranges::for_each(threads_, [](auto& each) { each.second.has_run(); });
  auto busy = std::ranges::find_if(threads_, [](const auto& each) { return !each.second.is_asleep(); });
  if (busy == threads_.end()) {
    busy = std::ranges::find_if(threads_, [](auto& each) { return each.second.has_run(); });
  }
  return busy != threads_.end() ? std::optional(last_busy_ = busy->first) : std::nullopt;
}

}  // namespace outboxlab::drill::tracing
