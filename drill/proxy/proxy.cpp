#include "drill/proxy/proxy.hpp"

#include <netinet/tcp.h>

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <deque>

namespace outboxlab::drill {

using boost::system::error_code;

// NOLINTBEGIN(misc-no-recursion): each handler only starts the next operation
class connection_pair : public std::enable_shared_from_this<connection_pair> {
 public:
  connection_pair(asio::ip::tcp::socket client, std::uint16_t client_port, std::uint16_t port, const proxy_hooks& hooks)
      : hooks_(hooks),
        client_port_(client_port),
        port_(port),
        codec_(hooks.make_codec()),
        server_(client.get_executor()),
        client_(std::move(client)) {}

  [[nodiscard]] std::pair<std::uint16_t, std::uint16_t> ports() const { return {client_port_, port_}; }

  void start(const destination& server) {
    if (server.make_socket) {
      server_.assign(server.address.protocol(), server.make_socket());
    }
    server_.async_connect(server.address, [self = shared_from_this()](error_code failed) {
      if (failed || !self->codec_) {
        self->cut();
        return;
      }
      for (stream* each : {&self->requests_, &self->replies_}) {
        each->source.set_option(asio::ip::tcp::no_delay(true), failed);
        self->read(*each);
      }
    });
  }

  void cut() {
    error_code ignored;
    for (stream* each : {&requests_, &replies_}) {
      each->source.close(ignored);
    }
    codec_.reset();
  }

 private:
  using socket = asio::generic::stream_protocol::socket;

  /// One direction of a connection.
  struct stream {
    side from;
    socket& source;
    socket& sink;
    std::array<char, 32768> buffer{};
    std::deque<unit> waiting = {};
    /// The treatment of the first unit in `waiting`, once it has been decided.
    std::optional<treatment> decided = {};
    std::string sending = {};
    bool reading = false;
    bool holding = false;
    bool ended = false;
  };

  void read(stream& way) {
    // Backpressure: stop reading while the sink is slow or a call is held.
    constexpr std::size_t most_waiting = 1000;
    if (way.reading || way.ended || way.waiting.size() > most_waiting) {
      return;
    }
    way.reading = true;
    way.source.async_read_some(asio::buffer(way.buffer),
                               [self = shared_from_this(), &way](error_code failed, std::size_t size) {
                                 way.reading = false;
                                 way.ended = failed.failed();
                                 if (self->codec_) {
                                   self->on_read(way, {way.buffer.data(), size});
                                 }
                               });
  }

  void on_read(stream& way, std::string_view bytes) {
    stream& opposite = &way == &requests_ ? replies_ : requests_;
    // Acknowledge the bytes at once. Until then the sender's kernel may hold more bytes back, and a virtual clock would
    // take that pause for idleness.
    constexpr int on = 1;
    ::setsockopt(way.source.native_handle(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
    units found;
    if (way.ended) {
      codec_->finish(way.from, found);
    } else {
      codec_->read(way.from, bytes, found);
    }
    for (unit& each : found) {
      (each.goes == unit::route::back ? opposite : way).waiting.push_back(std::move(each));
    }
    flow(way);
    flow(opposite);
  }

  void flow(stream& way) {
    if (!codec_ || !way.sending.empty()) {
      return;
    }
    // A call waits until all earlier bytes have been sent, so that a fault is injected exactly at that call.
    while (codec_ && !way.holding && !way.waiting.empty() &&
           (!way.waiting.front().carries || (way.sending.empty() && may_go(way)))) {
      way.sending += way.waiting.front().bytes;
      way.waiting.pop_front();
    }
    if (way.holding) {
      std::erase_if(way.waiting, [&way](const unit& each) {
        const bool overtakes = each.goes == unit::route::ahead_of_any_hold;
        way.sending += overtakes ? each.bytes : "";
        return overtakes;
      });
    }
    if (!codec_) {
      return;
    }
    if (!way.sending.empty()) {
      send(way);
    } else if (way.ended && way.waiting.empty()) {
      pass_on_the_end(way);
    }
    read(way);
  }

  bool may_go(stream& way) {
    unit& next = way.waiting.front();
    if (!way.decided) {
      way.decided = hooks_.on_arrival(*next.carries, client_port_, port_);
      if (codec_ && way.decided->hold > sim::duration{}) {
        hold(way);
        return false;
      }
    }
    const treatment decided = *std::exchange(way.decided, std::nullopt);
    if (decided.at_last) {
      decided.at_last();
    }
    if (!codec_ || decided.then == treatment::action::cut) {
      cut();
      return false;
    }
    if (decided.then != treatment::action::fail) {
      hooks_.on_forward(*next.carries);
      return true;
    }
    call spared = *next.carries;
    spared.messages &= ~decided.how.hits;
    codec_->fail(next, decided.how);
    if (next.goes == unit::route::back) {
      replies_.waiting.push_back(std::exchange(next, {}));
      asio::post(client_.get_executor(), [self = shared_from_this()] { self->flow(self->replies_); });
    }
    if (spared.messages != 0) {
      hooks_.on_forward(spared);
    }
    return true;
  }

  void hold(stream& way) {
    way.holding = true;
    hooks_.after(way.decided->hold, [self = shared_from_this(), &way] {
      way.holding = false;
      // If a crash was planned for the end of the hold, inject it even if the connection has closed.
      if (const auto at_last = std::exchange(way.decided->at_last, {})) {
        at_last();
      }
      self->flow(way);
    });
  }

  void send(stream& way) {
    async_write(way.sink, asio::buffer(way.sending),
                [self = shared_from_this(), &way](error_code /*failed*/, std::size_t /*size*/) {
                  // Ignore a write error: the read from the closed sink fails too, and closes the other side.
                  way.sending.clear();
                  self->flow(way);
                });
  }

  void pass_on_the_end(stream& way) {
    error_code ignored;
    way.sink.shutdown(socket::shutdown_send, ignored);
    if (requests_.ended && replies_.ended && requests_.waiting.empty() && requests_.sending.empty() &&
        replies_.waiting.empty() && replies_.sending.empty()) {
      cut();
    }
  }

  const proxy_hooks& hooks_;
  std::uint16_t client_port_;
  std::uint16_t port_;
  /// Null once the connections are cut.
  std::unique_ptr<codec> codec_;
  socket server_;
  socket client_;
  stream requests_{side::client, client_, server_};
  stream replies_{side::server, server_, client_};
};

server_address address_of(const std::string& host, const std::string& port) {
  asio::io_context io;
  const auto found = asio::ip::tcp::resolver(io).resolve(host, port);
  const auto ipv4 =
      std::find_if(found.begin(), found.end(), [](const auto& each) { return each.endpoint().address().is_v4(); });
  return (ipv4 != found.end() ? ipv4 : found.begin())->endpoint();
}

proxy::proxy(asio::io_context& io, std::function<destination()> server, proxy_hooks hooks,
             const socket_maker& client_socket)
    : io_(io), server_(std::move(server)), hooks_(std::move(hooks)) {
  listen({asio::ip::address_v4::loopback(), 0}, client_socket);
}

void proxy::listen(const asio::ip::tcp::endpoint& address, const socket_maker& make_socket) {
  using asio::ip::tcp;
  tcp::acceptor& added =
      make_socket ? acceptors_.emplace_back(io_, tcp::v4(), make_socket()) : acceptors_.emplace_back(io_, tcp::v4());
  added.set_option(tcp::acceptor::reuse_address(true));
  added.bind(address);
  added.listen();
  accept(added);
}

void proxy::accept(asio::ip::tcp::acceptor& at) {
  at.async_accept([this, &at](error_code failed, asio::ip::tcp::socket client) {
    if (failed == asio::error::operation_aborted) {
      return;
    }
    if (!failed && closures_ == 0) {
      std::erase_if(pairs_, [](const auto& each) { return each.expired(); });
      const std::uint16_t client_port = client.remote_endpoint(failed).port();
      const auto joined =
          std::make_shared<connection_pair>(std::move(client), client_port, at.local_endpoint().port(), hooks_);
      pairs_.push_back(joined);
      joined->start(server_());
    }
    accept(at);
  });
}
// NOLINTEND(misc-no-recursion)

std::vector<std::pair<std::uint16_t, std::uint16_t>> proxy::connections() const {
  std::vector<std::pair<std::uint16_t, std::uint16_t>> ports;
  for (const auto& each : pairs_) {
    if (const auto open = each.lock()) {
      ports.push_back(open->ports());
    }
  }
  return ports;
}

void proxy::close() {
  ++closures_;
  cut_all();
}

void proxy::cut_all() {
  for (const auto& each : pairs_) {
    if (const auto open = each.lock()) {
      open->cut();
    }
  }
}

}  // namespace outboxlab::drill
