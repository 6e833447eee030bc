#include "cli/live/watchdog.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "cli/progress.hpp"

namespace outboxlab::cli {
namespace {

using namespace std::chrono_literals;

void cut_connections() {
  std::error_code unreadable;
  for (const auto& each : std::filesystem::directory_iterator("/proc/self/fd", unreadable)) {
    if (const int descriptor = std::stoi(each.path().filename()); descriptor > STDERR_FILENO) {
      ::shutdown(descriptor, SHUT_RDWR);
    }
  }
}

void watch(const std::stop_token& stop, const std::atomic<exit_code>& result) {
  constexpr auto step = 50ms;
  for (auto waited = 0ms; !stop.stop_requested(); std::this_thread::sleep_for(step)) {
    if (!progress_line::interrupted()) {
      continue;
    }
    waited += step;
    if (waited >= 30s) {
      std::cerr << "outboxlab: interrupted, and the clean-up has not ended after 30 s\n";
      ::_exit(result);
    }
    if (waited % 5s == 0s) {
      cut_connections();
    }
  }
}

}  // namespace

watchdog::watchdog() : watching_(watch, std::cref(result_)) {}

}  // namespace outboxlab::cli
