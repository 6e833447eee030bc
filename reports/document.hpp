#pragma once

#include <variant>

#include "reports/role_graph.hpp"
#include "reports/timeline.hpp"

namespace outboxlab::reports {

/// A page for people, in a form that can be written as HTML or as Markdown. All its strings are plain text.
struct document {
  struct heading {
    int level;
    std::string text;
  };
  struct paragraph {
    std::string text;
    bool is_verdict = false;
  };
  struct list {
    std::vector<std::string> items;
    /// Whether backquotes mark code, as they do in the lab's own advice.
    bool has_code = false;
    /// If set, the list is collapsed under this text.
    std::string summary = {};
  };
  /// The first row is the header.
  struct table {
    std::vector<std::vector<std::string>> rows;
  };
  struct code {
    std::string text;
  };
  using block = std::variant<heading, paragraph, list, table, code, role_graph, timeline>;

  std::string name;
  std::string title;
  std::vector<block> blocks = {};
};

/// The document as one self-contained HTML page, with no script.
std::string html_of(const document& page);

/// The document as Markdown for GitHub and GitLab, with its pictures in Mermaid.
std::string markdown_of(const document& page);

}  // namespace outboxlab::reports
