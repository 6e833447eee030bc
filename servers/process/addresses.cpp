#include "servers/process/addresses.hpp"

#include <fmt/format.h>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <random>

#include "files/input/input_error.hpp"

namespace outboxlab::servers {

void require_clear_password(const std::string& flag, const std::string& url) {
  const std::size_t scheme_end = url.find("://");
  const std::size_t last_at = url.rfind('@');
  if (scheme_end != std::string::npos && last_at != std::string::npos &&
      url.find_first_of("@/?#", scheme_end + 3) < last_at) {
    throw files::input_error(flag, "in a user name or password, write @ as %40, / as %2F, ? as %3F and # as %23");
  }
}

std::string percent_encoded(const std::string& text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

std::string unique_name() {
  std::random_device entropy;
  return fmt::format("outboxlab_{:08x}{:08x}", entropy(), entropy());
}

}  // namespace outboxlab::servers
