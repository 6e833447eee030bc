#pragma once

#include <string>
#include <string_view>

namespace outboxlab::cli {

/// Makes text safe in XML and HTML, as content or as an attribute's value.
std::string escaped(std::string_view text);

}  // namespace outboxlab::cli
