#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>

#include "reports/document.hpp"
#include "reports/markup.hpp"

namespace outboxlab::reports {
namespace {

std::string markdown_text(std::string_view text) {
  constexpr std::string_view syntax = R"(\`*_[]<>|&#~$!@)";
  std::string safe;
  for (const char letter : sim::printable(text)) {
    safe.append(syntax.find(letter) != std::string_view::npos ? 1 : 0, '\\').push_back(letter);
  }
  return safe;
}

std::string with_code_spans(const std::string& text) {
  if (!has_code_spans(text)) {
    return markdown_text(text);
  }
  std::vector<std::string> parts;
  boost::split(parts, sim::printable(text), boost::is_any_of("`"));
  for (std::size_t index = 0; index < parts.size(); index += 2) {
    parts[index] = markdown_text(parts[index]);
  }
  return boost::join(parts, "`");
}

/// Wraps text in a code block. The fence is longer than any run of backquotes in the text.
std::string fenced(std::string_view language, const std::string& text) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) {
    fence += '`';
  }
  return fmt::format("{0}{1}\n{2}\n{0}\n", fence, language, boost::trim_right_copy(sim::printable_lines(text)));
}

struct markdown_writer {
  std::string operator()(const document::heading& given) const {
    return fmt::format("{:#<{}} {}\n", "", given.level, markdown_text(given.text));
  }

  std::string operator()(const document::paragraph& given) const {
    return fmt::format("{0}{1}{0}\n", given.is_verdict ? "**" : "", with_code_spans(given.text));
  }

  std::string operator()(const document::list& given) const {
    std::string text;
    for (const std::string& each : given.items) {
      text += fmt::format("- {}\n", with_code_spans(each));
    }
    return text;
  }

  std::string operator()(const document::fold& given) const {
    return fmt::format("<details><summary>{}</summary>\n", escaped(given.summary));
  }
  std::string operator()(const document::end_of_fold& /*given*/) const { return "</details>\n"; }

  std::string operator()(const document::table& given) const {
    std::string text;
    for (const std::vector<std::string>& row : given.rows) {
      for (const std::string& cell : row) {
        text += fmt::format("| {0}{1}{0} ", cell.starts_with("VIOLATED") ? "**" : "", markdown_text(cell));
      }
      text += "|\n";
      text += &row == &given.rows.front()
                  ? fmt::format("|{}|\n", fmt::join(std::vector<std::string_view>(row.size(), "---"), "|"))
                  : "";
    }
    return text;
  }

  std::string operator()(const document::code& given) const { return fenced("text", given.text); }

  std::string operator()(const role_graph& given) const {
    std::string text = "flowchart LR\n";
    for (std::size_t index = 0; index < given.roles.size(); ++index) {
      const role_graph::role& each = given.roles[index];
      text += fmt::format(fmt::runtime(each.is_server ? "  n{}([\"{}\"])\n" : "  n{}[\"{}\"]\n"), index,
                          mermaid_text(each.label()));
    }
    for (const auto& [from, to] : given.calls) {
      text += fmt::format("  n{} --> n{}\n", from, to);
    }
    return fenced("mermaid", text);
  }

  std::string operator()(const state_graph& given) const { return fenced("mermaid", mermaid_of(given)); }

  /// The diagram is collapsed, because it is long. Mermaid rejects a diagram of over 50,000 characters.
  std::string operator()(const timeline& given) const {
    const std::string diagram = mermaid_of(given);
    return diagram.size() < 50'000 ? fmt::format("{}\n{}\n{}", (*this)(document::fold{"The diagram"}),
                                                 fenced("mermaid", diagram), (*this)(document::end_of_fold()))
                                   : "The run is too long for a diagram.\n";
  }
};

}  // namespace

std::string markdown_of(const document& page) {
  // The HTML comment marks the text as a review. outboxlab uses the mark to recognise its own report, and a CI job uses
  // it to find the pull request comment to update.
  std::string text = fmt::format("<!-- outboxlab review -->\n# {}\n",
                                 markdown_text(page.title.empty() ? page.name : page.name + ": " + page.title));
  for (const document::block& each : page.blocks) {
    text += page.is_brief && std::holds_alternative<timeline>(each) ? "" : "\n" + std::visit(markdown_writer(), each);
  }
  return text;
}

}  // namespace outboxlab::reports
