#include "reports/markup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/core/labels.hpp"

namespace outboxlab::reports {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : sim::printable_lines(text)) {
    switch (letter) {
      case '&':
        safe += "&amp;";
        break;
      case '<':
        safe += "&lt;";
        break;
      case '>':
        safe += "&gt;";
        break;
      case '"':
        safe += "&quot;";
        break;
      default:
        safe += letter;
    }
  }
  return safe;
}

bool has_code_spans(std::string_view text) {
  return std::ranges::count(text, '`') % 2 == 0 && text.find("``") == std::string_view::npos;
}

std::string with_code_tags(std::string_view text) {
  if (!has_code_spans(text)) {
    return escaped(text);
  }
  std::string html;
  bool in_code = false;
  for (const char letter : escaped(text)) {
    html += letter != '`' ? std::string(1, letter) : (std::exchange(in_code, !in_code) ? "</code>" : "<code>");
    // Let a long path or name break at its own joints.
    html += in_code && (letter == '/' || letter == '_') ? "<wbr>" : "";
  }
  return html;
}

std::string html_page(const std::string& name, const std::string& title, std::string_view style,
                      const std::string& body) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}</html>
)",
                     escaped(sim::printable(title.empty() ? name : name + ": " + title)), style, body);
}

std::string mermaid_text(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool plain =
        code >= 0x80 || std::isalnum(code) != 0 || std::string_view(" .,-()'").find(letter) != std::string_view::npos;
    safe += plain ? std::string(1, letter) : fmt::format("#{};", code);
  }
  return safe;
}

}  // namespace outboxlab::reports
