#include "scenarios/file/writer.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <sstream>

#include "scenarios/file/families.hpp"
#include "scenarios/file/presets.hpp"
#include "scenarios/file/script.hpp"
#include "scenarios/file/system_writer.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::scenarios {
namespace {

std::string as_comment(const std::string& text) {
  std::istringstream lines(text);
  std::string commented;
  for (std::string line; std::getline(lines, line);) {
    commented += line.empty() ? "#\n" : "# " + line + "\n";
  }
  return commented;
}

std::string opening_comment(const std::string& text) {
  std::istringstream lines(text);
  std::string comment;
  for (std::string line; std::getline(lines, line) && line.starts_with('#');) {
    comment += sim::printable(boost::replace_all_copy(line.substr(0, line.find('\r')), "\t", " ")) + "\n";
  }
  return comment.empty() ? comment : comment + "\n";
}

std::string header_of(const scenario& subject) {
  return fmt::format("format = {}\ntitle = {}\nfamily = \"{}\"\n", file_format, toml_string(subject.title),
                     subject.family->name);
}

std::string preset_line(const scenario& subject, std::string_view selector) {
  const auto used = std::ranges::find(subject.presets, selector, &preset::selector);
  return used != subject.presets.end() ? fmt::format("like = \"{}\"\n", (*used)->name) : "";
}

std::string range_of(const model::setting& declared) {
  if (!declared.choices.empty()) {
    return fmt::format("{}", fmt::join(declared.choices, ", "));
  }
  if (std::holds_alternative<bool>(declared.initial)) {
    return "true, false";
  }
  std::string range = model::text_of(declared.least) + " to " + model::text_of(declared.most);
  std::erase(range, '"');
  return range;
}

std::string comment_on(const model::setting& declared) {
  std::string comment(declared.doc);
  if (!declared.choices.empty()) {
    comment += fmt::format(" ({})", fmt::join(declared.choices, " | "));
  }
  return declared.conditions.empty() ? comment : comment + "; when " + declared.conditions_text();
}

std::string settings_text(const scenario& subject, bool with_comments) {
  std::string text;
  std::string_view table;
  bool absent = false;
  for (const model::setting& each : subject.family->settings) {
    if (each.path.starts_with("services.")) {
      continue;
    }
    if (std::exchange(table, each.table()) != each.table()) {
      const auto enabled = subject.values.find(fmt::format("{}.enabled", table));
      absent = enabled != subject.values.end() && !std::get<bool>(enabled->second);
      text += absent && !with_comments ? "" : fmt::format("\n{}[{}]\n", absent ? "# " : "", table);
      text += with_comments && table == "broker" ? preset_line(subject, "broker.like") : "";
    }
    // A default that was written out would override any preset that the user then adds or changes.
    const bool unsaid = with_comments && subject.values.at(each.path) == subject.preset_values.at(each.path) &&
                        !subject.explicit_settings.contains(each.path);
    const std::string line = fmt::format("{}{} = {}", absent || unsaid ? "# " : "", each.key(),
                                         model::text_of(subject.values.at(each.path)));
    if (with_comments && each.key() != "enabled") {
      text += fmt::format("{:<30} # {}\n", line, comment_on(each));
    } else if (!with_comments && !absent) {
      text += line + "\n";
    }
  }
  return text;
}

std::string expectations_text(const scenario& subject) {
  std::string lines;
  for (std::size_t index = 0; index < subject.stated.size(); ++index) {
    if (const auto verdict = subject.stated[index]) {
      lines += fmt::format("{} = \"{}\"\n", subject.family->claims[index].name, name_of(*verdict));
    }
  }
  return lines.empty() ? lines : "\n[expect]\n" + lines;
}

}  // namespace

std::string commented_text(const scenario& shown) {
  std::string text = opening_comment(shown.from.text);
  for (const std::string& each : shown.preset_notes) {
    text += as_comment(each) + "\n";
  }
  return text + header_of(shown) + preset_line(shown, "like") + system_text(shown) +
         "\n# A line that begins with # shows a default. To change one, remove the #.\n" + settings_text(shown, true) +
         expectations_text(shown) + script_text(shown.experiment.script, shown);
}

std::string replay_text(const scenario& subject, const sim::counterexample& found, std::size_t claim) {
  const std::string_view name = subject.family->claims[claim].name;
  const std::string story = story_of(found.ran.claims[claim].proof, found.ran.events, found.planned, subject.names);
  return as_comment(fmt::format("{} is violated:\n\n{}", name, story)) + "\n" + header_of(subject) +
         script_text(found.planned, subject) + expectations_text(subject) +
         fmt::format("\n[recorded]\nclaim = \"{}\"\nhistory_hash = \"{}\"\n", name, hash_of(found.ran.events)) +
         system_text(subject) + settings_text(subject, false);
}

std::string settings_reference() {
  std::string page =
      "# Settings\n\nGenerated by `outboxlab list settings` from the table that the loader reads. "
      "[Scenario files](scenarios.md) has the syntax.\n";
  std::set<std::string> shown;
  for (const model::family* family : families()) {
    std::string rows;
    std::set<std::string_view> shared;
    for (const model::setting& each : family->settings) {
      const std::string row =
          fmt::format("| `{}` | `{}` | {} | {}{} |\n", each.path, model::text_of(each.initial), range_of(each),
                      each.doc, each.conditions.empty() ? "" : "; only when " + each.conditions_text());
      if (shown.insert(row).second) {
        rows += row;
      } else {
        shared.insert(each.path);
      }
    }
    page += fmt::format("\n## Family `{}`\n", family->name);
    page += shared.empty() ? "" : fmt::format("\nAs above: `{}`.\n", fmt::join(shared, "`, `"));
    page += rows.empty() ? "" : "\n| Setting | Default | Values | Meaning |\n|---|---|---|---|\n" + rows;
  }
  return page;
}

}  // namespace outboxlab::scenarios
