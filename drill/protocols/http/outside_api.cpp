#include "drill/protocols/http/outside_api.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <list>
#include <mutex>
#include <set>
#include <thread>

#include "servers/wire/decompress.hpp"

namespace outboxlab::drill::http {

namespace http = boost::beast::http;
namespace wire = servers::wire;
using boost::asio::ip::tcp;

/// The HTTP server, with one thread for each connection. A thread ends when the client's proxy closes the connection.
class outside_api::server {
 public:
  explicit server(listener on_call) : on_call_(std::move(on_call)) {}
  server(const server&) = delete;
  server& operator=(const server&) = delete;
  ~server() { ::shutdown(acceptor_.native_handle(), SHUT_RDWR); }

  [[nodiscard]] int port() const { return port_; }

 private:
  void accept() {
    std::list<std::jthread> connections;
    for (boost::system::error_code shut_down; !shut_down;) {
      if (tcp::socket client = acceptor_.accept(shut_down); !shut_down) {
        connections.emplace_back(&server::serve, this, std::move(client));
      }
    }
  }

  void serve(tcp::socket client) try {
    using namespace std::string_view_literals;
    boost::beast::flat_buffer unread;
    for (bool stays_open = true; stays_open;) {
      http::request_parser<http::string_body> parser;
      parser.body_limit(std::uint64_t{1} << 30);
      parser.header_limit(std::uint32_t{1} << 20);
      http::read_header(client, unread, parser);
      if (boost::beast::iequals(parser.get()[http::field::expect], "100-continue")) {
        boost::asio::write(client, boost::asio::buffer("HTTP/1.1 100 Continue\r\n\r\n"sv));
      }
      http::read(client, unread, parser);
      boost::asio::write(client, boost::asio::buffer(answer_to(parser.get())));
      stays_open = parser.keep_alive();
    }
  } catch (const boost::system::system_error& /*the_client_has_gone*/) {
    return;
  }

  std::string_view answer_to(const http::request<http::string_body>& asked) {
    const http::verb method = asked.method();
    const bool acts = method == http::verb::post || method == http::verb::put || method == http::verb::patch;
    if (!acts && method != http::verb::delete_) {
      return "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n";
    }
    const std::scoped_lock lock(guard_);
    if (const std::string key(asked["Idempotency-Key"]); key.empty() || keys_.emplace(method, key).second) {
      const bool is_packed = boost::beast::iequals(asked[http::field::content_encoding], "gzip");
      std::string text = wire::decompress(is_packed ? wire::compression::gzip : wire::compression::none, asked.body());
      text.append(" ").append(asked.target());
      std::for_each(asked.begin(), asked.end(), [&text](const auto& each) { text.append(" ").append(each.value()); });
      on_call_(text, acts);
    }
    return "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 16\r\n\r\n{\"status\": \"ok\"}";
  }

  listener on_call_;
  std::mutex guard_;
  std::set<std::pair<http::verb, std::string>> keys_;
  boost::asio::io_context io_;
  tcp::acceptor acceptor_{io_, {boost::asio::ip::address_v4::loopback(), 0}};
  int port_ = acceptor_.local_endpoint().port();
  std::jthread accepting_{&server::accept, this};
};

outside_api::outside_api(listener on_call) : server_(std::make_unique<server>(std::move(on_call))) {}

outside_api::~outside_api() = default;

int outside_api::port() const { return server_->port(); }

}  // namespace outboxlab::drill::http
