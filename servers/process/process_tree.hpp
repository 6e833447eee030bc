#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/types.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

// Reads processes, and the connections that they hold, from /proc.
namespace outboxlab::servers {

struct process_entry {
  pid_t id;
  pid_t parent;
  /// Whether the process has ended, and its parent has not yet waited for it.
  bool is_zombie;
};

/// Lists every process of the machine. It allocates no memory, so it is safe after a fork in a multithreaded program.
class process_list {
 public:
  process_list() : folder_(::open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {}
  process_list(const process_list&) = delete;
  process_list& operator=(const process_list&) = delete;
  ~process_list() { ::close(folder_); }

  /// Returns the next process, or nullopt once all have been listed.
  std::optional<process_entry> next();

 private:
  int folder_;
  alignas(dirent64) std::array<char, 8192> entries_{};
  ssize_t size_ = 0;
  ssize_t position_ = 0;
};

bool is_running(pid_t process);

/// All running descendants of `root`, whatever their group or session. A parent comes before its children.
std::vector<process_entry> descendants_of(pid_t root);

struct processor_times {
  /// The processor time that all threads have used together.
  std::chrono::nanoseconds running{};
  /// The longest total time for which any one thread has been ready to run, but has had to wait for a processor.
  std::chrono::nanoseconds waiting{};
};

/// Reads the times of the processes' threads. Both are 0 if the kernel keeps no such statistics.
processor_times processor_times_of(const std::vector<process_entry>& processes);

/// Whether the process is a shell that does not trap SIGTERM, and so does no more than start other programs.
bool is_plain_shell(pid_t process);

/// A TCP connection on loopback.
struct loopback_connection {
  std::uint16_t client_port = 0;
  std::uint16_t server_port = 0;
};

/// The inode of the client's socket, in the calling thread's network; nothing if no process has it open any more.
std::optional<std::uint64_t> client_socket_of(loopback_connection connection);

bool holds_socket(pid_t process, std::uint64_t inode);

}  // namespace outboxlab::servers
