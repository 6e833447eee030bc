#pragma once

#include <string>
#include <string_view>

#include "reports/vocabulary.hpp"

namespace outboxlab::reports {

/// Makes text safe in XML and HTML, as content or as an attribute's value.
std::string escaped(std::string_view text);

/// Escapes text for Mermaid. Characters that its parser or its HTML labels could read as syntax become codes.
std::string mermaid_text(std::string_view text);

/// A whole page, which loads nothing from anywhere. `body` is HTML; the name and the title are text.
std::string html_page(const std::string& name, const std::string& title, std::string_view style,
                      const std::string& body);

}  // namespace outboxlab::reports
