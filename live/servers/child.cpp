#include "live/servers/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "live/servers/process.hpp"

namespace outboxlab::live {

environment inherited_environment() {
  environment variables;
  for (char** each = ::environ; *each != nullptr; ++each) {
    const std::string text = *each;
    variables[text.substr(0, text.find('='))] = text.substr(text.find('=') + 1);
  }
  return variables;
}

child::child(const std::string& command, const std::filesystem::path& folder, const environment& variables,
             const std::filesystem::path& log) {
  // What the shell has started then becomes our child when the shell dies, so that we can wait for it.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::vector<std::string> words{"/bin/sh", "-c", command};
  std::vector<std::string> settings;
  for (const auto& [name, value] : variables) {
    settings.emplace_back(name).append("=").append(value);
  }
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_APPEND | O_CREAT,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawn_file_actions_addchdir_np(&files, folder.c_str());
  sigset_t every_signal;
  sigfillset(&every_signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &every_signal);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  const int failed = posix_spawn(&id_, words.front().c_str(), &files, &attributes, pointers_to(words).data(),
                                 pointers_to(settings).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (failed != 0) {
    throw std::system_error(failed, std::generic_category(), "cannot start a shell");
  }
}

child::~child() {
  signal(SIGKILL);
  while (::waitpid(-id_, nullptr, 0) > 0) {
  }
}

void child::signal(int number) const { ::kill(-id_, number); }

std::optional<int> child::exit_code() {
  if (int status = 0; !exit_code_ && ::waitpid(id_, &status, WNOHANG) == id_) {
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return exit_code_;
}

bool child::is_gone() { return exit_code() && ::waitpid(-id_, nullptr, WNOHANG) < 0; }

}  // namespace outboxlab::live
