#pragma once

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <functional>
#include <list>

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
  /// For the action `fail`.
  failure how = {};
};

/// Makes a TCP socket in another network than the lab's, and returns its descriptor. Empty for the lab's own network.
using socket_maker = std::function<int()>;

/// Where a proxy sends a connection.
struct destination {
  server_address address;
  socket_maker make_socket = {};
};

struct proxy_hooks {
  std::function<std::unique_ptr<codec>()> make_codec;
  /// Decides what to do with a call. The client's port and the proxy's port identify the connection.
  std::function<treatment(const call&, std::uint16_t, std::uint16_t)> on_arrival =
      [](const call& /*what*/, std::uint16_t /*client_port*/, std::uint16_t /*port*/) { return treatment{}; };
  std::function<void(const call&)> on_forward = [](const call& /*what*/) {};
  /// Runs some work on the proxy's thread after a delay. It is needed only if `on_arrival` holds calls.
  std::function<void(sim::duration, std::function<void()>)> after = {};
};

class connection_pair;

/// Listens on loopback, and connects each client to the server through a codec. Use it only on the thread that runs the
/// `io_context`, and destroy it only while the context is not running.
class proxy {
 public:
  /// `server` is asked for each connection. `client_socket` makes sockets in the clients' network.
  proxy(asio::io_context& io, std::function<destination()> server, proxy_hooks hooks,
        const socket_maker& client_socket = {});
  proxy(const proxy&) = delete;
  proxy& operator=(const proxy&) = delete;
  ~proxy() { cut_all(); }

  [[nodiscard]] std::uint16_t port() const { return acceptors_.front().local_endpoint().port(); }
  /// Listens at one more address.
  void listen(const asio::ip::tcp::endpoint& address, const socket_maker& make_socket);
  /// The ports of each open connection: the client's, and then the proxy's.
  [[nodiscard]] std::vector<std::pair<std::uint16_t, std::uint16_t>> connections() const;
  /// Cuts every connection, and refuses new ones until each `close` has been matched by a `reopen`.
  void close();
  void reopen() { --closures_; }

 private:
  void accept(asio::ip::tcp::acceptor& at);
  void cut_all();

  asio::io_context& io_;
  std::list<asio::ip::tcp::acceptor> acceptors_;
  std::function<destination()> server_;
  proxy_hooks hooks_;
  std::vector<std::weak_ptr<connection_pair>> pairs_;
  int closures_ = 0;
};

}  // namespace outboxlab::drill
