#include "cli/progress.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>
#include <tuple>
#include <utility>

namespace outboxlab::cli {
namespace {

std::atomic<bool> user_interrupted = false;

extern "C" void on_interrupt(int signal) {
  user_interrupted = true;
  std::ignore = std::signal(signal, SIG_DFL);
}

constexpr const char* clear_line = "\r\033[K";

}  // namespace

progress_line::progress_line() : on_terminal_(::isatty(STDERR_FILENO) == 1) {
  for (const int each : {SIGINT, SIGTERM, SIGHUP}) {
    // One that nohup or a shell has turned off stays off, except that scripts may always send Ctrl-C.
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
    std::cerr << clear_line << text << std::flush;
    shown_ = true;
  }
  return !interrupted();
}

void progress_line::say(const std::string& text) {
  std::cerr << (std::exchange(shown_, false) ? clear_line : "") << text << std::flush;
}

bool progress_line::interrupted() { return user_interrupted; }

}  // namespace outboxlab::cli
