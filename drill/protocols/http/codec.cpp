#include "drill/protocols/http/codec.hpp"

#include <utility>

namespace outboxlab::drill::http {
namespace {

/// Treats the first client bytes that name a message as a call, and the next server bytes as its reply. It need not
/// parse HTTP, as the API cannot act before it has the whole request.
class http_codec final : public codec {
 public:
  http_codec(tracker& messages, traffic_notes& notes) : codec(notes), messages_(messages) {}

 private:
  std::size_t frame_length(side /*from*/, std::string_view bytes) override { return bytes.size(); }

  void on_frame(side from, std::string_view frame, units& out) override {
    gather(from, frame);
    if (from == side::server) {
      recent_.clear();
      release(from, out, call{from, name, std::exchange(about_, 0)});
      return;
    }
    notes().wants_tls |= recent_.empty() && frame.front() == tls_handshake;
    // Keep the end of the previous read, as a token may be split across two reads.
    constexpr std::size_t longest_token = 72;
    recent_.erase(0, recent_.size() - std::min(recent_.size(), longest_token)).append(frame);
    const message_set named = about_ == 0 ? messages_.in_record(std::array{std::string_view(recent_)}) : 0;
    about_ |= named;
    release(from, out, call{from, name, named});
  }

  static constexpr const char* name = "HTTP to EXTERNAL_URL";

  tracker& messages_;
  std::string recent_;
  message_set about_ = 0;
};

}  // namespace

std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes) {
  return std::make_unique<http_codec>(messages, notes);
}

}  // namespace outboxlab::drill::http
