#include "servers/process/process_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace outboxlab::servers {
namespace {

/// Parses the process id at the start of the text. Returns 0 if the text does not begin with a number.
pid_t process_id_in(std::string_view text) {
  pid_t id = 0;
  std::from_chars(text.data(), text.data() + text.size(), id);
  return id;
}

/// Reads /proc/ID/stat, which begins "ID (NAME) STATE PARENT". The name may hold any character.
std::optional<process_entry> read_stat(pid_t id) {
  std::array<char, 128> text{};
  fmt::format_to_n(text.data(), text.size() - 1, "/proc/{}/stat", id);
  const int file = ::open(text.data(), O_RDONLY | O_CLOEXEC);
  const ssize_t size = ::read(file, text.data(), text.size());
  ::close(file);
  const std::string_view line(text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  const std::size_t name_end = line.rfind(") ");
  if (name_end == std::string_view::npos || name_end + 4 >= line.size()) {
    return std::nullopt;
  }
  return process_entry{id, process_id_in(line.substr(name_end + 4)), line[name_end + 2] == 'Z'};
}

bool traps_sigterm(pid_t process) {
  constexpr std::string_view caught = "SigCgt:";
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(caught)) {
      return (std::stoull(line.substr(caught.size()), nullptr, 16) >> (SIGTERM - 1) & 1) != 0;
    }
  }
  return false;
}

}  // namespace

std::optional<process_entry> process_list::next() {
  for (;;) {
    if (position_ == size_) {
      position_ = 0;
      size_ = std::max<ssize_t>(0, ::getdents64(folder_, entries_.data(), entries_.size()));
    }
    if (size_ == 0) {
      return std::nullopt;
    }
    const auto* entry = reinterpret_cast<const dirent64*>(entries_.data() + position_);
    position_ += entry->d_reclen;
    if (const pid_t id = process_id_in(entry->d_name); id > 0) {
      if (const std::optional<process_entry> found = read_stat(id)) {
        return found;
      }
    }
  }
}

bool is_running(pid_t process) {
  const std::optional<process_entry> found = read_stat(process);
  return found && !found->is_zombie;
}

std::vector<process_entry> descendants_of(pid_t root) {
  std::vector<process_entry> all;
  for (process_list processes; const std::optional<process_entry> each = processes.next();) {
    if (!each->is_zombie) {
      all.push_back(*each);
    }
  }
  std::vector<process_entry> found;
  for (std::size_t searched = 0; searched <= found.size(); ++searched) {
    const pid_t parent = searched == 0 ? root : found[searched - 1].id;
    std::ranges::copy_if(all, std::back_inserter(found), [parent](const auto& each) { return each.parent == parent; });
  }
  return found;
}

processor_times processor_times_of(const std::vector<process_entry>& processes) {
  processor_times found;
  for (const process_entry& process : processes) {
    std::error_code gone;
    std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", process.id), gone);
    for (; !gone && thread != end(thread); thread.increment(gone)) {
      std::int64_t running = 0;
      std::int64_t waiting = 0;
      std::ifstream(thread->path() / "schedstat") >> running >> waiting;
      found.running += std::chrono::nanoseconds(running);
      found.waiting = std::max(found.waiting, std::chrono::nanoseconds(waiting));
    }
  }
  return found;
}

bool is_plain_shell(pid_t process) {
  constexpr std::array<std::string_view, 7> shells{"sh", "dash", "bash", "ash", "ksh", "mksh", "zsh"};
  std::error_code gone;
  const std::filesystem::path program = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process), gone);
  return std::ranges::count(shells, program.filename().string()) > 0 && !traps_sigterm(process);
}

std::optional<std::uint64_t> client_socket_of(loopback_connection connection) {
  constexpr std::size_t inode_column = 9;
  const std::string local = fmt::format(":{:04X}", connection.client_port);
  const std::string remote = fmt::format(":{:04X}", connection.server_port);
  // Search the IPv6 table too, as Java reaches an IPv4 address through an IPv6 socket.
  for (const char* name : {"/proc/thread-self/net/tcp", "/proc/thread-self/net/tcp6"}) {
    std::ifstream table(name);
    for (std::string line; std::getline(table, line);) {
      if (line.find(local) == std::string::npos) {
        continue;
      }
      std::istringstream words(line);
      const std::vector<std::string> columns{std::istream_iterator<std::string>(words), {}};
      if (columns.size() > inode_column && columns[1].ends_with(local) && columns[2].ends_with(remote) &&
          columns[inode_column] != "0") {
        return std::stoull(columns[inode_column]);
      }
    }
  }
  return std::nullopt;
}

bool holds_socket(pid_t process, std::uint64_t inode) {
  const std::string wanted = fmt::format("socket:[{}]", inode);
  std::error_code gone;
  std::filesystem::directory_iterator each(fmt::format("/proc/{}/fd", process), gone);
  for (std::error_code closed; !gone && each != end(each); each.increment(gone)) {
    if (read_symlink(each->path(), closed) == wanted) {
      return true;
    }
  }
  return false;
}

}  // namespace outboxlab::servers
