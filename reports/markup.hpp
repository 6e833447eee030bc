#pragma once

#include <string>
#include <string_view>

#include "reports/vocabulary.hpp"

namespace outboxlab::reports {

/// Makes text safe in XML and HTML, as content or as an attribute's value.
std::string escaped(std::string_view text);

/// Whether a text's backquotes come in pairs, so that each pair can mark code.
bool has_code_spans(std::string_view text);
/// Like `escaped`, but shows what is between backquotes as code.
std::string with_code_tags(std::string_view text);

/// Escapes text for Mermaid. It replaces each character that could be read as Mermaid or HTML syntax with a code.
std::string mermaid_text(std::string_view text);

/// Builds a self-contained HTML page. `body` is HTML; the name and the title are plain text.
std::string html_page(const std::string& name, const std::string& title, std::string_view style,
                      const std::string& body);

}  // namespace outboxlab::reports
