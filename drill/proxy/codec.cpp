#include "drill/proxy/codec.hpp"

#include <utility>

namespace outboxlab::drill {

void codec::read(side from, std::string_view bytes, units& out) {
  std::string& unread = unread_[static_cast<std::size_t>(from)].append(bytes);
  std::string_view rest = unread;
  while (follows_ && !rest.empty()) {
    const std::size_t length = frame_length(from, rest);
    if (length == unknown || gathered(from) + length > most_held) {
      give_up(length == unknown ? "bytes that are not of the server's protocol"
                                : "a request or a reply of over 256 MiB");
    } else if (length == incomplete || length > rest.size()) {
      break;
    } else {
      on_frame(from, rest.substr(0, length), out);
      rest.remove_prefix(length);
    }
  }
  unread.erase(0, unread.size() - rest.size());
  if (!follows_) {
    finish(from, out);
  }
}

void codec::give_up(std::string cause) {
  notes_.blind_spot = std::move(cause);
  follows_ = false;
}

void codec::finish(side from, units& out) {
  gather(from, std::exchange(unread_[static_cast<std::size_t>(from)], {}));
  release(from, out);
}

void codec::release(side from, units& out, std::optional<call> passes) {
  if (gathered(from) > 0) {
    out.push_back({std::exchange(gathered_[static_cast<std::size_t>(from)], {}),
                   passes && passes->messages != 0 ? std::move(passes) : std::nullopt});
  }
}

void codec::release_all_but(side from, std::size_t kept, units& out, std::optional<call> passes) {
  std::string& buffer = gathered_[static_cast<std::size_t>(from)];
  std::string rest = buffer.substr(buffer.size() - kept);
  buffer.erase(buffer.size() - kept);
  release(from, out, std::move(passes));
  buffer = std::move(rest);
}

}  // namespace outboxlab::drill
