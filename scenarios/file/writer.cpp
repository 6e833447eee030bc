#include "scenarios/file/writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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
  if (!declared.choices.empty() && !std::holds_alternative<std::int64_t>(declared.initial)) {
    return fmt::format("{}", fmt::join(declared.choices, ", "));
  }
  if (std::holds_alternative<bool>(declared.initial)) {
    return "true, false";
  }
  std::string range = model::text_of(declared.least) + " to " + model::text_of(declared.most);
  std::erase(range, '"');
  return declared.choices.empty() ? range : fmt::format("{}, or {}", range, declared.choices.front());
}

/// Adds a setting's documentation to its line, as a comment: beside the line if it fits, and otherwise above it.
std::string with_comment(const std::string& line, const model::setting& declared, bool with_conditions) {
  constexpr std::size_t width = 116;
  std::string comment(declared.doc);
  comment += declared.choices.size() < 2 ? "" : fmt::format(" ({})", fmt::join(declared.choices, " | "));
  comment += with_conditions && !declared.conditions.empty() ? "; when " + declared.conditions_text() : "";
  if (std::string beside = fmt::format("{:<30} # {}\n", line, comment); beside.size() <= width + 1) {
    return beside;
  }
  std::string above;
  for (std::string_view rest = comment; !rest.empty();) {
    const std::size_t end = rest.size() <= width - 3 ? rest.size() : rest.rfind(' ', width - 3);
    above += fmt::format("## {}\n", rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return above + line + "\n";
}

/// The family's own settings, table by table.
std::vector<std::span<const model::setting>> tables_of(const scenario& subject) {
  std::vector<std::span<const model::setting>> tables;
  for (const model::setting& each : subject.family->settings) {
    if (!each.path.starts_with("services.")) {
      if (tables.empty() || tables.back().front().table() != each.table()) {
        tables.emplace_back(&each, 0);
      }
      tables.back() = {tables.back().data(), tables.back().size() + 1};
    }
  }
  return tables;
}

/// Whether the table's `enabled` key is false. Writing such a table to a file would switch its feature on.
bool is_switched_off(std::string_view table, const scenario& subject) {
  const auto enabled = subject.values.find(fmt::format("{}.enabled", table));
  return enabled != subject.values.end() && !std::get<bool>(enabled->second);
}

/// The text that disables a table which a preset would otherwise enable. Empty if no preset enables the table.
std::string switched_off_table(std::string_view table, const scenario& subject) {
  const bool is_on_in_preset = std::get<bool>(subject.preset_values.at(fmt::format("{}.enabled", table)));
  return is_on_in_preset ? fmt::format("\n[{}]\nenabled = false\n", table) : "";
}

std::string resolved_settings(const scenario& subject) {
  std::string text;
  for (const std::span<const model::setting> table : tables_of(subject)) {
    const std::string_view name = table.front().table();
    if (is_switched_off(name, subject)) {
      text += switched_off_table(name, subject);
      continue;
    }
    text += fmt::format("\n[{}]\n{}", name, name == "broker" ? preset_line(subject, "broker.like") : "");
    for (const model::setting& each : table) {
      text += fmt::format("{} = {}\n", each.key(), model::text_of(subject.values.at(each.path)));
    }
  }
  return text;
}

std::string commented_table(std::span<const model::setting> table, const scenario& subject, bool all) {
  const std::string_view name = table.front().table();
  const bool absent = is_switched_off(name, subject);
  if (std::string off = absent ? switched_off_table(name, subject) : ""; !off.empty()) {
    return off;
  }
  std::string lines = name == "broker" ? preset_line(subject, "broker.like") : "";
  bool must_show = false;
  for (const model::setting& each : table) {
    // Defaults are written as comments. Otherwise they would override any preset that the user adds or changes later.
    const bool is_said = subject.values.at(each.path) != subject.preset_values.at(each.path) ||
                         subject.explicit_settings.contains(each.path);
    const bool decides_claims =
        (each.is_assumption || !each.remedies.empty()) && applies(each, subject.family->settings, subject.values);
    if (each.key() == "enabled") {
      must_show = !absent;
    } else if (all || (!absent && (is_said || decides_claims))) {
      lines += with_comment(fmt::format("{}{} = {}", absent || !is_said ? "# " : "", each.key(),
                                        model::text_of(subject.values.at(each.path))),
                            each, all);
    }
  }
  return lines.empty() && !must_show ? "" : fmt::format("\n{}[{}]\n{}", absent ? "# " : "", name, lines);
}

std::string expectations_text(const scenario& subject) {
  std::string lines;
  for (std::size_t index = 0; index < subject.stated.size(); ++index) {
    if (const expectation stated = subject.stated[index]; stated != expectation::unstated) {
      lines += fmt::format("{} = \"{}\"\n", subject.family->claims[index].name, name_of(stated));
    }
  }
  for (const acceptance& each : subject.accepted) {
    lines += acceptance_text(subject.family->claims[each.claim].name, each.cause, each.why);
  }
  return lines.empty() ? lines : "\n[expect]\n" + lines;
}

}  // namespace

std::string commented_text(const scenario& shown, bool all) {
  std::string text = opening_comment(shown.from.text);
  for (const std::string& each : all ? shown.preset_notes : std::vector<std::string>()) {
    text += as_comment(each) + "\n";
  }
  text += header_of(shown) + preset_line(shown, "like") + system_text(shown) +
          "\n# A line that begins with one # shows a default. To change it, remove the #.\n";
  text += all ? "" : "# These are the settings that can decide a claim here; `show --verbose` has all.\n";
  for (const std::span<const model::setting> each : tables_of(shown)) {
    text += commented_table(each, shown, all);
  }
  return text + expectations_text(shown) + script_text(shown.experiment.script, shown);
}

std::string replay_text(const scenario& subject, const sim::counterexample& found, std::size_t claim) {
  const std::string_view name = subject.family->claims[claim].name;
  const std::string story = story_of(found.ran.claims[claim].proof, found.ran.events, found.planned, subject.names);
  return as_comment(fmt::format("{} is violated:\n\n{}", name, story)) + "\n" + header_of(subject) +
         preset_line(subject, "like") + script_text(found.planned, subject) + expectations_text(subject) +
         recording_text(name, hash_of(found.ran.events)) + system_text(subject) + resolved_settings(subject);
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
