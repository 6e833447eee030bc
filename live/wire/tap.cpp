#include "live/wire/tap.hpp"

#include <utility>

namespace outboxlab::live::wire {

void tap::read(side from, std::string_view bytes, units& out) {
  std::string& unread = unread_[static_cast<std::size_t>(from)].append(bytes);
  std::string_view rest = unread;
  while (follows_ && !rest.empty()) {
    const std::size_t length = frame_length(from, rest);
    if (length > most_held) {
      follows_ = false;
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

void tap::finish(side from, units& out) {
  gather(from, std::exchange(unread_[static_cast<std::size_t>(from)], {}), out);
  release(from, out);
}

void tap::gather(side from, std::string_view frame, units& out) {
  if (gathered_[static_cast<std::size_t>(from)].size() > most_held) {
    release(from, out);
  }
  gathered_[static_cast<std::size_t>(from)] += frame;
}

void tap::release(side from, units& out, std::optional<passage> passes) {
  if (has_gathered(from)) {
    out.push_back({std::exchange(gathered_[static_cast<std::size_t>(from)], {}),
                   passes && passes->messages != 0 ? std::move(passes) : std::nullopt});
  }
}

}  // namespace outboxlab::live::wire
