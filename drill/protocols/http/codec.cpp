#include "drill/protocols/http/codec.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <deque>
#include <set>
#include <utility>

#include "drill/protocols/http/call_names.hpp"
#include "servers/wire/decompress.hpp"

namespace outboxlab::drill::http {
namespace {

namespace beast = boost::beast::http;

/// Parses one message after another from the bytes of one direction.
template <bool IsRequest>
class message_reader {
 public:
  message_reader() { next(); }

  void next() {
    parser.emplace();
    parser->body_limit(~std::uint64_t{0});
    parser->header_limit(std::uint32_t{1} << 20);
  }

  /// Parses the next part of the message: its header, or some of its body. Returns the bytes that it has used, which
  /// are empty if it needs more. Returns nullopt if the bytes are not HTTP.
  std::optional<std::string> parse_some() {
    boost::beast::error_code error;
    const std::size_t used = unparsed.empty() ? 0 : parser->put(boost::asio::buffer(unparsed), error);
    if (error && error != beast::error::need_more) {
      return std::nullopt;
    }
    std::string bytes = unparsed.substr(0, used);
    unparsed.erase(0, used);
    return bytes;
  }

  std::string unparsed;
  std::optional<beast::parser<IsRequest, beast::string_body>> parser;
};

/// Whether a connection's first bytes may begin a request of HTTP/1.
bool may_be_http(std::string_view bytes) {
  const std::string_view line = bytes.substr(0, bytes.find('\n'));
  if (line.size() < bytes.size()) {
    return line.find(" HTTP/1.") != std::string_view::npos;
  }
  constexpr std::array<std::string_view, 7> starts{"GET /",    "POST /", "PUT /",   "PATCH /",
                                                   "DELETE /", "HEAD /", "OPTIONS "};
  return std::ranges::any_of(starts, [line](auto each) { return line.starts_with(each) || each.starts_with(line); });
}

/// The codec for HTTP/1.1. A whole request is a call, and the header of its response is the reply. The response's body
/// then streams through, as it may never end.
///
/// In any other protocol, each piece of bytes that the client sends is a call, and the server's next piece is its
/// reply.
class http_codec final : public codec {
 public:
  http_codec(tracker& messages, traffic_notes& notes, std::string host)
      : codec(notes), messages_(messages), host_(std::move(host)) {}

  // Answers with 503, as a load balancer does. The server never sees the request.
  void fail(unit& request, const failure& /*how*/) override {
    std::erase_if(awaited_, [&request](const call& each) { return each.serial == request.carries->serial; });
    call refusal = reply_to(*request.carries);
    refusal.is_error = refusal.was_made_to_fail = true;
    refusal.values = {"503"};
    request = {"HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\n\r\n", refusal, unit::route::back};
  }

 private:
  std::size_t frame_length(side /*from*/, std::string_view bytes) override { return bytes.size(); }

  // The base class holds all bytes that have not been passed on, so that none is lost if the connection ends.
  void on_frame(side from, std::string_view frame, units& out) override {
    gather(from, frame);
    if (calls_ == 0 && is_http_ && !requests_.parser->is_header_done()) {
      notes().wants_tls |= from == side::client && frame.front() == tls_handshake;
      is_http_ = from == side::client && may_be_http(requests_.unparsed + std::string(frame));
    }
    if (is_http_) {
      (from == side::client ? requests_.unparsed : responses_.unparsed) += frame;
      is_http_ = from == side::client ? read_requests(out) : read_responses(out);
    }
    if (!is_http_) {
      on_plain_bytes(from, frame, out);
    }
  }

  /// Returns false if the connection no longer carries HTTP.
  bool read_requests(units& out) {
    for (std::optional<std::string> used; (used = requests_.parse_some());) {
      const auto& request = requests_.parser->get();
      if (requests_.parser->is_done()) {
        release_all_but(side::client, requests_.unparsed.size(), out, awaited_.emplace_back(call_for(request)));
        requests_.next();
        has_invited_body_ = false;
      } else if (used->empty()) {
        // The server sees no part of a request until the request is whole, so the codec must ask for the body itself.
        if (requests_.parser->is_header_done() && boost::iequals(request[beast::field::expect], "100-continue") &&
            !std::exchange(has_invited_body_, true)) {
          out.push_back({"HTTP/1.1 100 Continue\r\n\r\n", {}, unit::route::back});
        }
        return true;
      }
    }
    return false;
  }

  call call_for(const beast::request<beast::string_body>& request) {
    namespace wire = servers::wire;
    const bool is_packed = boost::iequals(request[beast::field::content_encoding], "gzip");
    const std::string body =
        wire::decompress(is_packed ? wire::compression::gzip : wire::compression::none, request.body());
    const beast::verb method = request.method();
    const bool reads = method == beast::verb::get || method == beast::verb::head || method == beast::verb::options;
    call made{
        .from = side::client,
        .name = host_.empty() ? "HTTP to EXTERNAL_URL" : request_name(request.method_string(), host_, request.target()),
        .failures = error_if(!host_.empty()),
        .serial = ++calls_,
        .kind = reads ? call_kind::read : call_kind::write};
    std::string headers;
    for (const auto& each : request) {
      headers.append(each.value()).append(" ");
      made.has_idempotency_key |= boost::icontains(each.name_string(), "idempoten");
    }
    const std::array<std::string_view, 3> values{request.target(), body, headers};
    made.messages = messages_.in_request(made.kind, made.name, values);
    made.values = made.messages != 0 ? values_to_show(made.name, std::span(values).first(2)) : id_list();
    if (method == beast::verb::head) {
      heads_.insert(made.serial);
    }
    return made;
  }

  static call reply_to(const call& request) {
    return {.from = side::server, .name = request.name, .messages = request.messages, .kind = request.kind};
  }

  bool read_responses(units& out) {
    for (;;) {
      auto& parser = *responses_.parser;
      const bool had_header = parser.is_header_done();
      if (!parser.got_some()) {
        parser.skip(!awaited_.empty() && heads_.erase(awaited_.front().serial) > 0);
      }
      const std::optional<std::string> used = responses_.parse_some();
      if (!used || (used->empty() && !parser.is_done())) {
        return used.has_value();
      }
      std::optional<call> reply =
          !had_header && parser.is_header_done() ? take_reply(parser.get().result_int()) : std::nullopt;
      if (parser.is_header_done()) {
        release_all_but(side::server, responses_.unparsed.size(), out, std::move(reply));
      }
      constexpr std::size_t most_read = 65536;
      std::string& body = parser.get().body();
      body.resize(std::min(body.size(), most_read));
      if (parser.is_done()) {
        if (parser.get().result() == beast::status::switching_protocols) {
          return false;
        }
        if (answered_ != 0) {
          messages_.note_reply(std::exchange(answered_, 0), body);
        }
        responses_.next();
      }
    }
  }

  std::optional<call> take_reply(unsigned status) {
    if (awaited_.empty() || (status < 200 && status != 101)) {
      return std::nullopt;
    }
    call reply = reply_to(awaited_.front());
    awaited_.pop_front();
    reply.is_error = status >= 500;
    reply.values = {std::to_string(status)};
    answered_ = reply.messages;
    return reply;
  }

  void on_plain_bytes(side from, std::string_view bytes, units& out) {
    call made{.from = from};
    if (from == side::server && !awaited_.empty()) {
      made = reply_to(awaited_.back());
    } else if (const std::string words = leading_words(bytes); from == side::client || !words.empty()) {
      // Bytes that the server sends unasked, or in answer to a poll, may bring work too.
      made.name = "tcp://" + host_ + (from == side::client ? " " : " sends ") + (words.empty() ? "data" : words);
      made.is_poll = from == side::server;
      made.kind = made.is_poll ? call_kind::read : call_kind::write;
      made.messages = messages_.in_request(made.kind, made.name, std::array<std::string_view, 2>{"", bytes});
    }
    awaited_.assign(from == side::client && made.messages != 0 ? 1 : 0, made);
    release(from, out, std::move(made));
  }

  tracker& messages_;
  /// Empty for the outside API.
  std::string host_;
  bool is_http_ = true;
  message_reader<true> requests_;
  message_reader<false> responses_;
  std::uint64_t calls_ = 0;
  bool has_invited_body_ = false;
  /// The requests that have had no reply yet, and the serials of those whose method is HEAD.
  std::deque<call> awaited_;
  std::set<std::uint64_t> heads_;
  /// The messages of the response whose body is being read.
  message_set answered_ = 0;
};

}  // namespace

std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, const std::string& host) {
  return std::make_unique<http_codec>(messages, notes, host);
}

std::unique_ptr<codec> make_outside_codec(tracker& messages, traffic_notes& notes) {
  return make_codec(messages, notes, "");
}

}  // namespace outboxlab::drill::http
