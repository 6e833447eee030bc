#pragma once

#include <variant>

#include "reports/role_graph.hpp"
#include "reports/state_graph.hpp"
#include "reports/timeline.hpp"

namespace outboxlab::reports {

/// A page for people, in a form that can be written as HTML or as Markdown. All its strings are plain text, but for
/// backquotes, which mark code in a paragraph or a list.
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
  };
  /// The first row is the header.
  struct table {
    std::vector<std::vector<std::string>> rows;
  };
  struct code {
    std::string text;
  };
  /// The blocks from here to the next `end_of_fold` are collapsed under a summary.
  struct fold {
    std::string summary;
  };
  struct end_of_fold {};
  using block =
      std::variant<heading, paragraph, list, table, code, role_graph, state_graph, timeline, fold, end_of_fold>;

  std::string name;
  std::string title;
  std::vector<block> blocks = {};
  /// Whether the Markdown leaves out the diagrams of runs.
  bool is_brief = false;
};

/// The document as one self-contained HTML page, with no script.
std::string html_of(const document& page);

/// The document as Markdown for GitHub and GitLab, with its pictures in Mermaid.
std::string markdown_of(const document& page);

}  // namespace outboxlab::reports
