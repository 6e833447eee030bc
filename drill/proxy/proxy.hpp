#pragma once

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <functional>

#include "drill/proxy/codec.hpp"
#include "sim/core/awaitable.hpp"
#include "sim/core/time.hpp"

namespace outboxlab::drill {

namespace asio = boost::asio;

/// A TCP address or a Unix socket.
using server_address = asio::generic::stream_protocol::endpoint;

/// Resolves a host and a port, preferring IPv4. Throws if the host cannot be resolved.
server_address address_of(const std::string& host, const std::string& port);

/// What the proxy must do with a request or a reply.
struct treatment {
  enum class action : std::uint8_t { forward, fail, cut };

  action then = action::forward;
  /// How long the call is held before the action. Later traffic in the same direction waits too, except heartbeats.
  sim::duration hold{};
  /// A function to call just before the action.
  std::function<void()> at_last = {};
};

struct proxy_hooks {
  std::function<std::unique_ptr<codec>()> make_codec;
  /// Decides what to do with a call. The client's port and the proxy's port identify the connection.
  std::function<treatment(const call&, std::uint16_t, std::uint16_t)> on_arrival =
      [](const call& /*what*/, std::uint16_t /*client_port*/, std::uint16_t /*port*/) { return treatment{}; };
  std::function<void(const call&)> on_forward = [](const call& /*what*/) {};
};

class connection_pair;

/// Listens on loopback, and connects each client to the server through a codec. Use it only on the thread that runs the
/// `io_context`, and destroy it only while the context is not running.
class proxy {
 public:
  proxy(asio::io_context& io, server_address server, proxy_hooks hooks);
  proxy(const proxy&) = delete;
  proxy& operator=(const proxy&) = delete;
  ~proxy() { cut_all(); }

  [[nodiscard]] std::uint16_t port() const { return port_; }
  /// The client's port of each open connection.
  [[nodiscard]] std::vector<std::uint16_t> client_ports() const;
  /// Cuts every connection, and refuses new ones until each `close` has been matched by a `reopen`.
  void close();
  void reopen() { --closures_; }

 private:
  void accept();
  void cut_all();

  asio::ip::tcp::acceptor acceptor_;
  std::uint16_t port_;
  server_address server_;
  proxy_hooks hooks_;
  std::vector<std::weak_ptr<connection_pair>> pairs_;
  int closures_ = 0;
};

}  // namespace outboxlab::drill
