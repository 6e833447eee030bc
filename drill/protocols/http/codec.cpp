#include <utility>

#include "drill/proxy/codec.hpp"

namespace outboxlab::live::wire {
namespace {

/// A call passes with the first bytes that name a message, and its reply with the next bytes from the server. That
/// needs no framing, as the API cannot act before it has the whole request.
class http_follower final : public tap {
 public:
  http_follower(recogniser& messages, traffic_notes& notes) : tap(notes), messages_(messages) {}

 private:
  std::size_t frame_length(side /*from*/, std::string_view bytes) override { return bytes.size(); }

  void on_frame(side from, std::string_view frame, units& out) override {
    gather(from, frame);
    if (from == side::server) {
      recent_.clear();
      release(from, out, passage{from, call, std::exchange(about_, 0)});
      return;
    }
    notes().wants_tls |= recent_.empty() && frame.front() == tls_handshake;
    // A token may lie across two reads.
    constexpr std::size_t longest_token = 72;
    recent_.erase(0, recent_.size() - std::min(recent_.size(), longest_token)).append(frame);
    const message_set named = about_ == 0 ? messages_.in_record(std::array{std::string_view(recent_)}) : 0;
    about_ |= named;
    release(from, out, passage{from, call, named});
  }

  static constexpr const char* call = "HTTP to EXTERNAL_URL";

  recogniser& messages_;
  std::string recent_;
  message_set about_ = 0;
};

}  // namespace

std::unique_ptr<tap> http_tap(recogniser& messages, traffic_notes& notes) {
  return std::make_unique<http_follower>(messages, notes);
}

}  // namespace outboxlab::live::wire
