#include "servers/process/child.hpp"

#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <csignal>
#include <cstring>
#include <thread>

#include "servers/process/scratch_folder.hpp"

namespace outboxlab::servers {
namespace {

constexpr int could_not_run = 127;

int exit_code_in(int status) { return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status); }

/// Converts the words to the null-terminated array that `execve` takes.
std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& each) { return each.data(); });
  return pointers;
}

bool give_up_root() {
  return ::geteuid() != 0 || (::setgroups(0, nullptr) == 0 && ::setgid(nobody) == 0 && ::setuid(nobody) == 0);
}

/// Everything needed to start a command. It is prepared before the fork, as the keeper must not allocate memory.
class launch {
 public:
  explicit launch(command started) : command_(std::move(started)), arguments_(pointers_to(command_.words)) {
    for (const auto& [name, value] : command_.variables) {
      settings_.emplace_back(name).append("=").append(value);
    }
    variables_ = pointers_to(settings_);
  }
  launch(const launch&) = delete;
  launch& operator=(const launch&) = delete;

  [[nodiscard]] const command& started() const { return command_; }

  /// Returns the id of the new process, or 0 if there is none. The caller's standard input must be its socket to the
  /// lab.
  [[nodiscard]] pid_t start() const {
    const pid_t id = ::_Fork();
    if (id == 0) {
      execute();
      ::dprintf(STDERR_FILENO, "cannot run %s in %s: %s\n", arguments_.front(), command_.folder.c_str(),
                ::strerrordesc_np(errno));
      ::_exit(could_not_run);
    }
    return std::max(id, 0);
  }

 private:
  /// Turns the calling process into the command. Returns only on failure.
  void execute() const {
    ::setsid();
    if (!join_confinements() || (command_.gives_up_root && !give_up_root()) || ::chdir(command_.folder.c_str()) != 0) {
      return;
    }
    ::close(STDIN_FILENO);
    ::open("/dev/null", O_RDONLY);
    for (int each = 1; each < NSIG; ++each) {
      std::ignore = std::signal(each, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
    ::execve(arguments_.front(), arguments_.data(), variables_.data());
  }

  /// Sends the lab this process's id, waits until the lab has adopted the process, and then enters each confinement.
  [[nodiscard]] bool join_confinements() const {
    const pid_t self = ::getpid();
    char go_on = 0;
    return command_.confined_by.empty() ||
           (::send(STDIN_FILENO, &self, sizeof self, MSG_NOSIGNAL) > 0 && ::read(STDIN_FILENO, &go_on, 1) == 1 &&
            std::ranges::all_of(command_.confined_by, &confinement::enter));
  }

  command command_;
  std::vector<std::string> settings_;
  std::vector<char*> arguments_;
  std::vector<char*> variables_;
};

/// Kills the caller's child processes. The caller then adopts the grandchildren. Returns false if the only children
/// left belong to another user.
bool kill_own_children() {
  bool killed = false;
  bool refused = false;
  for (process_list processes; const std::optional<process_entry> each = processes.next();) {
    if (each->parent == ::getpid()) {
      (::kill(each->id, SIGKILL) == 0 ? killed : refused) = true;
    }
  }
  return killed || !refused;
}

/// The keeper's main loop. The keeper exits when it has no descendants left, with the exit code of the last one.
[[noreturn]] void keep(const launch& prepared, int lifeline, int output) {
  ::setsid();
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_NAME, "keeper");
  sigset_t signals;
  sigfillset(&signals);
  ::pthread_sigmask(SIG_SETMASK, &signals, nullptr);
  ::dup2(output, STDOUT_FILENO);
  ::dup2(output, STDERR_FILENO);
  ::dup2(lifeline, STDIN_FILENO);
  ::closefrom(STDERR_FILENO + 1);

  std::array<pollfd, 2> awaited{
      {{::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), POLLIN, 0}, {STDIN_FILENO, POLLRDHUP, 0}}};
  pid_t first = prepared.start();
  int last_code = could_not_run;
  // How long the program gets to exit after its stop signal, in rounds of 20 ms.
  int time_to_obey = prepared.started().stop_signal == SIGKILL ? 0 : 500;
  for (bool is_killing = false;;) {
    int status = 0;
    if (const pid_t ended = ::waitpid(-1, &status, WNOHANG); ended > 0) {
      last_code = exit_code_in(status);
      if (const auto code = static_cast<unsigned char>(last_code); ended == first) {
        ::send(STDIN_FILENO, &code, 1, MSG_NOSIGNAL);
        first = 0;
      }
      continue;
    } else if (ended < 0) {  // NOLINT(readability-else-after-return)
      ::_exit(last_code);
    }
    if (is_killing && (first == 0 || --time_to_obey < 0) && !kill_own_children()) {
      ::_exit(last_code);
    }
    ::poll(awaited.data(), is_killing ? 1 : 2, is_killing ? 20 : -1);
    signalfd_siginfo taken{};
    std::ignore = ::read(awaited[0].fd, &taken, sizeof taken);
    if (awaited[1].revents != 0 && !std::exchange(is_killing, true) && first != 0) {
      // Signal the process group, which usually holds the whole program. A stopped process also needs SIGCONT.
      ::kill(-first, prepared.started().stop_signal);
      ::kill(-first, SIGCONT);
    }
  }
}

void copy_output(int pipe, const std::shared_ptr<capped_output>& output) {
  std::array<char, 65536> buffer{};
  for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(::read(pipe, buffer.data(), buffer.size()))) > 0;) {
    output->append({buffer.data(), static_cast<std::size_t>(size)});
  }
  ::close(pipe);
}

}  // namespace

environment inherited_environment() {
  environment variables;
  for (char** each = ::environ; *each != nullptr; ++each) {
    const std::string text = *each;
    variables[text.substr(0, text.find('='))] = text.substr(text.find('=') + 1);
  }
  return variables;
}

std::filesystem::path on_path(const std::string& program) {
  std::vector<std::string> folders;
  boost::split(folders, inherited_environment()["PATH"] + ":/usr/sbin", boost::is_any_of(":"));
  std::error_code unreadable;
  const auto found = std::ranges::find_if(
      folders, [&](const std::filesystem::path& each) { return exists(each / program, unreadable); });
  return found != folders.end() ? absolute(std::filesystem::path(*found) / program) : "";
}

child::child(command started, std::shared_ptr<capped_output> output) {
  const launch prepared(std::move(started));
  std::array<int, 2> lifeline{};
  std::array<int, 2> pipe{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline.data()) != 0 ||
      ::pipe2(pipe.data(), O_CLOEXEC) != 0 ||
      (keeper_ = ::fork()) < 0) {  // NOLINT(bugprone-assignment-in-if-condition)
    throw std::system_error(errno, std::generic_category(), "cannot start a process");
  }
  if (keeper_ == 0) {
    keep(prepared, lifeline[1], pipe[1]);
  }
  ::close(lifeline[1]);
  ::close(pipe[1]);
  lifeline_ = lifeline[0];
  std::packaged_task<void()> reading(std::bind_front(copy_output, pipe[0], std::move(output)));
  output_read_ = reading.get_future();
  std::thread(std::move(reading)).detach();
  try {
    confine(prepared.started().confined_by);
  } catch (...) {
    end();
    throw;
  }
}

void child::confine(const confinements& all) const {
  if (pid_t first = 0; !all.empty() && TEMP_FAILURE_RETRY(::recv(lifeline_, &first, sizeof first, MSG_WAITALL)) > 0) {
    std::ranges::for_each(all, [first](const auto& each) { each->adopt(first); });
    ::send(lifeline_, "", 1, MSG_NOSIGNAL);
  }
}

child::~child() { end(); }

void child::end() {
  ::shutdown(lifeline_, SHUT_RDWR);
  if (!last_exit_code_) {
    TEMP_FAILURE_RETRY(::waitpid(keeper_, nullptr, 0));
  }
  ::close(lifeline_);
  wait_for_output();
}

std::vector<process_entry> child::processes() const {
  return last_exit_code_ ? std::vector<process_entry>() : descendants_of(keeper_);
}

std::optional<int> child::exit_code() {
  const std::optional<int> of_last = last_exit_code();
  if (unsigned char code = 0; !exit_code_ && ::recv(lifeline_, &code, 1, MSG_DONTWAIT) == 1) {
    exit_code_ = code;
  }
  return exit_code_ ? exit_code_ : of_last;
}

std::optional<int> child::last_exit_code() {
  if (int status = 0; !last_exit_code_ && ::waitpid(keeper_, &status, WNOHANG) == keeper_) {
    last_exit_code_ = exit_code_in(status);
  }
  return last_exit_code_;
}

void poll_until(const std::function<bool()>& is_done) {
  using namespace std::chrono_literals;
  for (auto pause = 2000us; !is_done(); pause = std::min(pause * 5 / 4, 50'000us)) {
    std::this_thread::sleep_for(pause);
  }
}

finished_command run_command(command started, const std::function<void()>& meanwhile) {
  const auto output = std::make_shared<capped_output>();
  std::optional<int> code;
  {
    child running(std::move(started), output);
    poll_until([&] {
      meanwhile();
      return (code = running.exit_code()).has_value();
    });
  }
  return {*code, output->text()};
}

}  // namespace outboxlab::servers
