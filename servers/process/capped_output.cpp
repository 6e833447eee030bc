#include "servers/process/capped_output.hpp"

#include <fmt/format.h>

namespace outboxlab::servers {
namespace {

constexpr std::size_t longest_secret = 1000;
constexpr std::size_t stored_at_each_end = capped_output::kept + longest_secret;

}  // namespace

void capped_output::append(std::string_view bytes) {
  const std::scoped_lock lock(guard_);
  const std::size_t room = std::min(bytes.size(), stored_at_each_end - start_.size());
  start_ += bytes.substr(0, room);
  end_ += bytes.substr(room);
  const std::size_t excess = end_.size() - std::min(end_.size(), stored_at_each_end);
  end_.erase(0, excess);
  left_out_ += excess;
}

std::string capped_output::text(const censor& hide) const {
  const std::scoped_lock lock(guard_);
  if (left_out_ == 0) {
    return hide(start_ + end_);
  }
  const std::string start = hide(start_);
  const std::string end = hide(end_);
  return fmt::format("{}\n[outboxlab has left out {} bytes here]\n{}",
                     start.substr(0, start.size() - std::min(start.size(), longest_secret)),
                     left_out_ + 2 * longest_secret, end.substr(std::min(end.size(), longest_secret)));
}

}  // namespace outboxlab::servers
