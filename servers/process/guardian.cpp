#include "servers/process/guardian.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <iostream>
#include <thread>

namespace outboxlab::servers {
namespace {

using namespace std::chrono_literals;

[[noreturn]] void stand_guard(int lifeline, const std::string& name, const std::function<void()>& clean_servers,
                              const std::filesystem::path& folder) {
  // The guardian must survive Ctrl-C, and any signal to the lab's process group.
  ::setsid();
  for (const int each : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    std::ignore = std::signal(each, SIG_IGN);
  }
  ::close(STDOUT_FILENO);
  for (char never_sent = 0; ::read(lifeline, &never_sent, 1) != 0;) {
  }
  try {
    clean_servers();
  } catch (const std::exception& failed) {
    std::cerr << "outboxlab: databases or virtual hosts named " << name << "_* are left behind: " << failed.what()
              << '\n';
  }
  // Retry the removal, as a throwaway server may still be writing its last files.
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

}  // namespace outboxlab::servers
