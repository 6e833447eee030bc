#include "drill/protocols/http/codec.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <utility>

#include "servers/wire/decompress.hpp"

namespace outboxlab::drill::http {
namespace {

/// The codec for HTTP. The first client bytes that name a message are a call, and the next server bytes are its reply.
/// The codec need not parse HTTP, because the API cannot act before it has the whole request.
class http_codec final : public codec {
 public:
  http_codec(tracker& messages, traffic_notes& notes) : codec(notes), messages_(messages) {}

 private:
  std::size_t frame_length(side /*from*/, std::string_view bytes) override { return bytes.size(); }

  void on_frame(side from, std::string_view frame, units& out) override {
    gather(from, frame);
    if (from == side::server) {
      on_reply(frame, out);
      return;
    }
    notes().wants_tls |= recent_.empty() && frame.front() == tls_handshake;
    // Keep the end of the previous read, as a token may be split across two reads.
    constexpr std::size_t longest_token = 72;
    recent_.erase(0, recent_.size() - std::min(recent_.size(), longest_token)).append(frame);
    is_compressed_ = is_compressed_ || boost::icontains(recent_, "content-encoding: gzip");
    compressed_ += is_compressed_ ? frame : "";
    const std::string body = inflated();
    const message_set named = about_ == 0 ? messages_.in_record(std::array<std::string_view, 2>{recent_, body}) : 0;
    about_ |= named;
    release(from, out, call{from, name, named});
  }

  void on_reply(std::string_view frame, units& out) {
    if (frame == "HTTP/1.1 100 Continue\r\n\r\n") {
      release(side::server, out);
      return;
    }
    if (std::exchange(is_compressed_, false) && about_ == 0 && inflated().empty()) {
      notes().blind_spot = "a compressed request in chunks, with no token in its path or headers";
    }
    recent_.clear();
    compressed_.clear();
    release(side::server, out, call{side::server, name, std::exchange(about_, 0)});
  }

  /// Decompresses the part of a gzipped request's body that has arrived so far.
  [[nodiscard]] std::string inflated() const {
    const std::size_t start = compressed_.find("\r\n\r\n\x1f\x8b");
    return start == unknown ? ""
                            : servers::wire::decompress(servers::wire::compression::gzip,
                                                        std::string_view(compressed_).substr(start + 4));
  }

  static constexpr const char* name = "HTTP to EXTERNAL_URL";

  tracker& messages_;
  std::string recent_;
  bool is_compressed_ = false;
  /// The bytes of a gzipped request, starting with the read that held its Content-Encoding header.
  std::string compressed_;
  message_set about_ = 0;
};

}  // namespace

std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes) {
  return std::make_unique<http_codec>(messages, notes);
}

}  // namespace outboxlab::drill::http
