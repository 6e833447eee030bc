#include "servers/process/ports.hpp"

#include <atomic>
#include <random>

// Asio 1.81 uses std::exchange without including its header.
// clang-format off
#include <utility>
#include <boost/asio/ip/tcp.hpp>
// clang-format on

namespace outboxlab::servers {

namespace asio = boost::asio;

bool accepts_connections(const std::string& loopback_port) {
  asio::io_context io;
  boost::system::error_code refused;
  asio::ip::tcp::socket(io).connect(
      {asio::ip::address_v4::loopback(), static_cast<asio::ip::port_type>(std::stoi(loopback_port))}, refused);
  return !refused;
}

bool is_free_port(std::uint16_t port) {
  asio::io_context io;
  asio::ip::tcp::socket trial(io, asio::ip::tcp::v4());
  trial.set_option(asio::socket_base::reuse_address(true));
  boost::system::error_code failed;
  trial.bind({asio::ip::address_v4::loopback(), port}, failed);
  return failed != asio::error::address_in_use;
}

// Choose ports below the kernel's ephemeral range, so that no outgoing connection takes one before a server does.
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

}  // namespace outboxlab::servers
