#include "files/output/counts.hpp"

#include <fmt/format.h>

namespace outboxlab::files {

std::string with_commas(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

}  // namespace outboxlab::files
