#include <fmt/format.h>

#include "reports/document.hpp"
#include "reports/markup.hpp"
#include "scenarios/file/embedded.hpp"

namespace outboxlab::reports {
namespace {

struct html_writer {
  std::string operator()(const document::heading& given) const {
    return fmt::format("<h{0}>{1}</h{0}>\n", given.level, escaped(given.text));
  }

  std::string operator()(const document::paragraph& given) const {
    return fmt::format("<p{}>{}</p>\n", given.is_verdict ? R"( class="verdict")" : "", with_code_tags(given.text));
  }

  std::string operator()(const document::list& given) const {
    std::string html = "<ul>";
    for (const std::string& each : given.items) {
      html += fmt::format("<li>{}</li>\n", with_code_tags(each));
    }
    return html + "</ul>\n";
  }

  std::string operator()(const document::fold& given) const {
    return fmt::format("<details><summary>{}</summary>\n", escaped(given.summary));
  }
  std::string operator()(const document::end_of_fold& /*given*/) const { return "</details>\n"; }

  std::string operator()(const document::table& given) const {
    std::string html = R"(<div class="scroll"><table>)";
    for (const std::vector<std::string>& row : given.rows) {
      html += "<tr>";
      for (const std::string& cell : row) {
        html += fmt::format("<{0}{1}>{2}</{0}>", &row == &given.rows.front() ? "th" : "td",
                            cell.starts_with("VIOLATED") ? R"( class="bad")" : "", with_code_tags(cell));
      }
      html += "</tr>\n";
    }
    return html + "</table></div>\n";
  }

  std::string operator()(const document::code& given) const {
    return fmt::format("<pre>{}</pre>\n", escaped(given.text));
  }
  std::string operator()(const role_graph& given) const { return svg_of(given); }
  std::string operator()(const state_graph& given) const { return svg_of(given); }
  std::string operator()(const timeline& given) const { return diagram_html(given); }
};

}  // namespace

std::string html_of(const document& page) {
  std::string body;
  for (const document::block& each : page.blocks) {
    body += std::visit(html_writer(), each);
  }
  return html_page(page.name, page.title,
                   fmt::format("{}{}", page_files().at("report.css"), page_files().at("replay.css")), body);
}

}  // namespace outboxlab::reports
