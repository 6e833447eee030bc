#include "cli/progress.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>
#include <tuple>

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
  std::ignore = std::signal(SIGINT, on_interrupt);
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

bool progress_line::interrupted() { return user_interrupted; }

}  // namespace outboxlab::cli
