#include "cli/progress.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <iostream>
#include <tuple>
#include <utility>

#include "sim/core/labels.hpp"

namespace outboxlab::cli {
namespace {

/// The time of the first interrupt, in seconds of the monotonic clock; 0 if there has been none.
std::atomic<double> interrupted_at = 0;

extern "C" void on_interrupt(int signal) {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  const double seconds = static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
  // Ignore a second signal within 0.25 s, because `timeout` signals both the process and its group.
  if (double first = 0; !interrupted_at.compare_exchange_strong(first, seconds) && seconds - first > 0.25) {
    std::ignore = std::signal(signal, SIG_DFL);
    std::ignore = std::raise(signal);
  }
}

constexpr const char* clear_line = "\r\033[K";

}  // namespace

progress_line::progress_line() : on_terminal_(::isatty(STDERR_FILENO) == 1) {
  for (const int each : {SIGINT, SIGTERM, SIGHUP}) {
    // If nohup or a shell has set a signal to be ignored, keep that. SIGINT is always caught, so scripts can interrupt.
    if (std::signal(each, on_interrupt) == SIG_IGN && each != SIGINT) {
      std::ignore = std::signal(each, SIG_IGN);
    }
  }
}

progress_line::~progress_line() {
  if (shown_) {
    std::cerr << clear_line << std::flush;
  }
}

bool progress_line::update(const std::string& text) {
  if (on_terminal_) {
    std::cerr << clear_line << sim::printable(text) << std::flush;
    shown_ = true;
  }
  return !interrupted();
}

void progress_line::say(const std::string& text) {
  std::cerr << (std::exchange(shown_, false) ? clear_line : "") << text << std::flush;
}

bool progress_line::interrupted() { return interrupted_at > 0; }

}  // namespace outboxlab::cli
