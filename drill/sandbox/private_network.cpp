#include "drill/sandbox/private_network.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <cstring>
#include <fstream>
#include <future>

#include "drill/sandbox/links.hpp"

namespace outboxlab::drill {
namespace {

using servers::checked;
using servers::descriptor;

// A thread cannot return to the machine's own network without root, so each visit to a namespace takes a new thread.
void run_in(const descriptor& network, const std::function<void()>& work) {
  std::async(std::launch::async, [&] {
    checked(::setns(network.get(), CLONE_NEWNET), "setns");
    work();
  }).get();
}

int socket_in(const descriptor& network) {
  int made = -1;
  run_in(network, [&made] { made = checked(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"); });
  return made;
}

descriptor new_network_namespace() {
  const auto make = [] {
    checked(::unshare(CLONE_NEWNET), "making a network namespace");
    links::bring_up(links::loopback);
    // Let programs use any port, and use it again at once after a crash. Keep outgoing ports clear of the usual ones.
    for (const auto& [name, value] :
         {std::pair("ip_unprivileged_port_start", "0"), std::pair("tcp_max_tw_buckets", "0"),
          std::pair("ip_local_port_range", "57000 64999")}) {
      std::ofstream(fmt::format("/proc/sys/net/ipv4/{}", name)) << value;
    }
    return descriptor(checked(::open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC), "opening a namespace"));
  };
  return std::async(std::launch::async, make).get();
}

std::string hosts_text(const std::vector<std::string>& hosts, const std::string& own_name) {
  std::array<char, 256> machine{};
  ::gethostname(machine.data(), machine.size() - 1);
  std::string text = "127.0.0.1 localhost host.docker.internal\n";
  for (std::size_t index = 0; index < hosts.size(); ++index) {
    text += fmt::format("{} {}\n", hosts[index] == own_name ? "127.0.0.1" : private_network::address_of(index),
                        hosts[index]);
  }
  return fmt::format("{}127.0.0.1 {}\n", text, machine.data());
}

/// Runs `work` in a forked process, and returns the error number with which it has failed, or 0.
int error_in_child(const std::function<void()>& work) {
  const pid_t child = checked(::fork(), "fork");
  if (child == 0) {
    try {
      work();
    } catch (const std::system_error& failed) {
      ::_exit(failed.code().value());
    }
    ::_exit(0);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(child, &status, 0));
  return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

/// Moves the calling process into a new user namespace, with the same ids. Root needs the servers' user too, and only a
/// process that has stayed outside may map more than one user. So a helper writes the maps.
void enter_user_namespace() {
  std::array<int, 2> ends{};
  checked(::pipe2(ends.data(), O_CLOEXEC), "pipe");
  const descriptor awaited(ends[0]);
  descriptor signalled(ends[1]);
  const std::string folder = fmt::format("/proc/{}/", ::getpid());
  const unsigned count = ::geteuid() == 0 ? servers::nobody + 1 : 1;
  const pid_t helper = checked(::fork(), "fork");
  if (helper == 0) {
    signalled = descriptor();
    char never_sent = 0;
    std::ignore = ::read(awaited.get(), &never_sent, 1);
    std::ofstream(folder + "setgroups") << (count == 1 ? "deny" : "allow");
    std::ofstream(folder + "uid_map") << fmt::format("{0} {0} {1}", ::geteuid(), count);
    std::ofstream(folder + "gid_map") << fmt::format("{0} {0} {1}", count == 1 ? ::getegid() : 0, count);
    ::_exit(0);
  }
  const int error = ::unshare(CLONE_NEWUSER) == 0 ? 0 : errno;
  signalled = descriptor();
  TEMP_FAILURE_RETRY(::waitpid(helper, nullptr, 0));
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "making a user namespace");
  }
}

void try_private_network() {
  const private_network trial({"host"}, "");
  checked(trial.enter() ? 0 : -1, "entering a network");
}

}  // namespace

std::optional<std::string> obstacle_to_private_networks() {
  if (error_in_child(try_private_network) == 0) {
    return std::nullopt;
  }
  // Try it in another process first. Some systems let a process make a user namespace, but give it no rights there.
  const int error = error_in_child([] {
    enter_user_namespace();
    try_private_network();
  });
  if (error == 0) {
    enter_user_namespace();
    return std::nullopt;
  }
  return fmt::format(
      "this system forbids private networks ({}). On Ubuntu 24.04, run `sudo sysctl "
      "kernel.apparmor_restrict_unprivileged_userns=0`; in Docker, add `--security-opt seccomp=unconfined "
      "--security-opt apparmor=unconfined`",
      ::strerrordesc_np(error));
}

private_network::private_network(const std::vector<std::string>& hosts, const std::string& own_name)
    : hosts_file_(folder_.write("hosts", hosts_text(hosts, own_name))),
      inside_(new_network_namespace()),
      outside_(new_network_namespace()),
      path_of_inside_(fmt::format("/proc/{}/fd/{}", ::getpid(), inside_.get())) {
  // A program may switch to another user, who must still be able to read the file.
  ::chmod(hosts_file_.c_str(), 0644);
  constexpr int near = 2;
  constexpr int far = 3;
  run_in(inside_, [this] {
    links::add_veth_pair(near, far, outside_.get());
    links::add_address(near, "10.88.0.2", 16);
    links::bring_up(near);
  });
  run_in(outside_, [] {
    links::add_address(far, "10.88.0.1", 24);
    links::add_address(links::loopback, "10.88.1.1", 24);
    links::bring_up(far);
  });
}

std::string private_network::address_of(std::size_t host) { return fmt::format("10.88.1.{}", host + 1); }

int private_network::socket_inside() const { return socket_in(inside_); }

int private_network::socket_outside() const { return socket_in(outside_); }

void private_network::run_inside(const std::function<void()>& work) const { run_in(inside_, work); }

bool private_network::enter() const {
  const descriptor inside(::open(path_of_inside_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!inside || ::setns(inside.get(), CLONE_NEWNET) != 0 || ::unshare(CLONE_NEWNS) != 0 ||
      ::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0) {
    return false;
  }
  // Hide the name service cache, if the machine has one. It would answer from the machine's own /etc/hosts.
  ::mount("none", "/var/run/nscd", "tmpfs", 0, nullptr);
  return ::mount(hosts_file_.c_str(), "/etc/hosts", nullptr, MS_BIND, nullptr) == 0;
}

}  // namespace outboxlab::drill
