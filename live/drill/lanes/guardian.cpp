#include "live/drill/lanes/guardian.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <iostream>
#include <thread>

namespace outboxlab::live::drill {
namespace {

using namespace std::chrono_literals;

bool has_mark(const std::filesystem::path& process, const std::string& mark) {
  std::ifstream environment(process / "environ");
  for (std::string each; std::getline(environment, each, '\0');) {
    if (each.starts_with(mark)) {
      return true;
    }
  }
  return false;
}

[[noreturn]] void stand_guard(int lifeline, const std::string& name, const std::function<void()>& clean_servers,
                              const std::filesystem::path& folder) {
  // Neither Ctrl-C nor a signal to the lab's process group may reach it.
  ::setsid();
  for (const int each : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    std::ignore = std::signal(each, SIG_IGN);
  }
  ::close(STDOUT_FILENO);
  for (char never_sent = 0; ::read(lifeline, &never_sent, 1) != 0;) {
  }
  kill_marked(mark_for(name));
  try {
    clean_servers();
  } catch (const std::exception& failed) {
    std::cerr << "outboxlab: databases or virtual hosts named " << name << "_* are left behind: " << failed.what()
              << '\n';
  }
  // A throwaway server may still be writing its last files.
  std::error_code busy;
  for (int attempt = 0; attempt < 50 && (remove_all(folder, busy), busy); ++attempt) {
    std::this_thread::sleep_for(100ms);
  }
  ::_exit(EXIT_SUCCESS);
}

}  // namespace

guardian::guardian(const std::string& name, const std::function<void()>& clean_servers) {
  std::array<int, 2> ends{};
  id_ = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (id_ < 0) {
    throw std::system_error(errno, std::generic_category(), "fork");
  }
  if (id_ == 0) {
    ::close(ends[1]);
    stand_guard(ends[0], name, clean_servers, folder_.path());
  }
  ::close(ends[0]);
  lifeline_ = ends[1];
  ::setenv("TMPDIR", folder_.path().c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is one thread
}

guardian::~guardian() {
  ::close(lifeline_);
  ::waitpid(id_, nullptr, 0);
  ::setenv("TMPDIR", folder_.path().parent_path().c_str(), 1);  // NOLINT(concurrency-mt-unsafe): as above
}

std::string mark_for(const std::string& name) { return "OUTBOXLAB_DRILL=" + name; }

void kill_marked(const std::string& mark) {
  // One of them may start another as it is found.
  for (int round = 0, found = 1; found > 0 && round < 100; ++round) {
    found = 0;
    std::error_code gone;
    for (const auto& each : std::filesystem::directory_iterator("/proc", gone)) {
      const auto id = static_cast<pid_t>(std::strtol(each.path().filename().c_str(), nullptr, 10));
      found += id > 0 && has_mark(each.path(), mark) && ::kill(id, SIGKILL) == 0 ? 1 : 0;
    }
    std::this_thread::sleep_for(found > 0 ? 10ms : 0ms);
  }
}

}  // namespace outboxlab::live::drill
