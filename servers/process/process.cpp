#include "servers/process/process.hpp"

#include <fcntl.h>
#include <grp.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <mutex>
#include <random>
#include <sstream>
#include <thread>

// Asio 1.81 uses std::exchange without including its header.
// clang-format off
#include <utility>
#include <boost/asio/ip/tcp.hpp>
// clang-format on

namespace outboxlab::live {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

/// PostgreSQL refuses to run as root.
constexpr uid_t nobody = 65534;

void hand_over(const std::filesystem::path& made) {
  if (::geteuid() == 0 && ::chown(made.c_str(), nobody, nobody) != 0) {
    throw std::system_error(errno, std::generic_category(), made);
  }
}

/// Put into a scratch folder once it is locked.
constexpr const char* scratch_mark = ".outboxlab-scratch";

/// Returns the descriptor that holds the lock, or -1 if another does.
int lock(const std::filesystem::path& folder) {
  const int opened = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (opened >= 0 && ::flock(opened, LOCK_EX | LOCK_NB) != 0) {
    ::close(opened);
    return -1;
  }
  return opened;
}

/// Those of a program that was killed: marked, and no longer locked.
void remove_abandoned_folders() {
  std::error_code not_ours;
  for (const auto& each : std::filesystem::directory_iterator(std::filesystem::temp_directory_path(), not_ours)) {
    if (each.path().filename().string().starts_with("outboxlab-") && exists(each.path() / scratch_mark, not_ours)) {
      if (const int held = lock(each.path()); held >= 0) {
        remove_all(each.path(), not_ours);
        ::close(held);
      }
    }
  }
}

bool give_up_root() {
  return ::geteuid() != 0 || (::setgroups(0, nullptr) == 0 && ::setgid(nobody) == 0 && ::setuid(nobody) == 0);
}

}  // namespace

scratch_folder::scratch_folder() {
  static std::once_flag first;
  std::call_once(first, remove_abandoned_folders);
  std::string name = std::filesystem::temp_directory_path() / "outboxlab-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), name);
  }
  path_ = std::filesystem::absolute(name);
  hand_over(path_);
  lock_ = lock(path_);
  std::ofstream(path_ / scratch_mark).close();
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  remove_all(path_, ignored);
  ::close(lock_);
}

std::string scratch_folder::write(const std::string& name, const std::string& text) const {
  std::ofstream(path_ / name) << text;
  hand_over(path_ / name);
  return path_ / name;
}

process::process(const scratch_folder& folder, std::vector<std::string> command, std::vector<std::string> environment,
                 int stop_signal)
    : log_(folder.write(std::filesystem::path(command.front()).filename().string() + ".log", "")),
      stop_signal_(stop_signal) {
  environment.insert(environment.end(), {"PATH=/usr/bin:/bin", "LANG=C.UTF-8", "HOME=" + folder.path().string()});
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> variables = pointers_to(environment);
  id_ = ::fork();
  if (id_ < 0) {
    throw std::system_error(errno, std::generic_category(), "fork");
  }
  if (id_ == 0) {
    // A session of its own keeps Ctrl-C from it, so that the clean-up can go in order.
    ::setsid();
    if (give_up_root() && ::chdir(folder.path().c_str()) == 0) {
      ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO);
      ::dup2(::open(log_.c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
      ::dup2(STDOUT_FILENO, STDERR_FILENO);
      ::closefrom(STDERR_FILENO + 1);
      ::prctl(PR_SET_PDEATHSIG, stop_signal);
      ::execve(arguments.front(), arguments.data(), variables.data());
    }
    ::perror(folder.path().c_str());
    ::_exit(EXIT_FAILURE);
  }
}

process::~process() {
  if (id_ != 0) {
    ::kill(id_, stop_signal_);
    ::kill(-id_, stop_signal_);
    // A server that has been stopped would otherwise never act on it.
    ::kill(-id_, SIGCONT);
    ::waitpid(id_, nullptr, 0);
  }
}

void process::wait_until(const std::function<bool()>& ready) {
  const auto deadline = std::chrono::steady_clock::now() + 2min;
  while (!ready()) {
    if (ended() && !ready()) {
      fail("has ended");
    }
    if (std::chrono::steady_clock::now() > deadline) {
      fail("is not ready after two minutes");
    }
    std::this_thread::sleep_for(50ms);
  }
}

void process::finish(const std::function<void()>& meanwhile) {
  wait_until([&] {
    meanwhile();
    return ended() && status_ == 0;
  });
}

bool process::ended() {
  if (id_ != 0 && ::waitpid(id_, &status_, WNOHANG) == id_) {
    id_ = 0;
  }
  return id_ == 0;
}

void process::fail(const std::string& cause) const {
  constexpr std::size_t shown = 1000;
  const std::string log = (std::ostringstream() << std::ifstream(log_).rdbuf()).str();
  throw std::runtime_error(log_.stem().string() + " " + cause + ". Its log ends:\n" +
                           log.substr(log.size() - std::min(log.size(), shown)));
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& each) { return each.data(); });
  return pointers;
}

bool accepts_connections(const std::string& loopback_port) {
  asio::io_context io;
  boost::system::error_code refused;
  asio::ip::tcp::socket(io).connect(
      {asio::ip::address_v4::loopback(), static_cast<asio::ip::port_type>(std::stoi(loopback_port))}, refused);
  return !refused;
}

// Below the ports that the kernel gives to outgoing connections, one of which could otherwise take it first.
std::vector<std::string> free_ports(std::size_t count) {
  constexpr unsigned lowest = 12'000;
  constexpr unsigned choices = 10'000;
  static std::atomic<unsigned> next = std::random_device()() % choices;
  asio::io_context io;
  std::vector<std::string> ports;
  for (unsigned tried = 0; ports.size() < count; ++tried) {
    const auto port = static_cast<asio::ip::port_type>(lowest + next++ % choices);
    boost::system::error_code taken;
    asio::ip::tcp::socket(io, asio::ip::tcp::v4()).bind({asio::ip::address_v4::loopback(), port}, taken);
    if (!taken) {
      ports.push_back(std::to_string(port));
    } else if (tried > choices) {
      throw std::system_error(taken, "no free port");
    }
  }
  return ports;
}

}  // namespace outboxlab::live
