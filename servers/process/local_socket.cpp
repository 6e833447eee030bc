#include "servers/process/local_socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <array>

namespace outboxlab::servers {
namespace {

std::size_t checked_size(ssize_t result) {
  return static_cast<std::size_t>(checked(result, "the lab's own connection to a server has failed"));
}

}  // namespace

local_socket::local_socket(const std::filesystem::path& address)
    : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval limit{.tv_sec = 60};
  ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  sockaddr_un name{.sun_family = AF_UNIX};
  address.string().copy(name.sun_path, sizeof name.sun_path - 1);
  checked_size(::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name));
}

void local_socket::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    bytes.remove_prefix(
        checked_size(TEMP_FAILURE_RETRY(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL))));
  }
}

std::string local_socket::receive() const {
  std::array<char, 65536> buffer{};
  return {buffer.data(), checked_size(TEMP_FAILURE_RETRY(::recv(socket_.get(), buffer.data(), buffer.size(), 0)))};
}

}  // namespace outboxlab::servers
