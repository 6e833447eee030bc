#include "reports/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <filesystem>
#include <sstream>

#include "files/output/counts.hpp"

namespace outboxlab::reports {
namespace {

std::string remark_on(const claim_report& claim, std::uint64_t runs) {
  std::vector<std::string> remarks;
  if (claim.violated_runs > 0 && runs > 1) {
    remarks.push_back("in " + counted(claim.violated_runs, "run"));
  }
  if (!claim.messages.empty()) {
    remarks.push_back("for " + counted(claim.messages.size(), "message"));
  }
  if (claim.simulated.value_or(claim.verdict) != claim.verdict) {
    remarks.emplace_back("NOT AS SIMULATED");
  } else if (!claim.breaks_if.empty() && !claim.is_accepted()) {
    return claim.expected == sim::verdict::violated ? "(a violation was expected within the bounds)" : "";
  } else if (claim.is_accepted()) {
    remarks.emplace_back("accepted");
  } else if (claim.against_expectation() != standing::as_expected) {
    remarks.emplace_back(claim.expected == sim::verdict::holds ? "but must hold" : "but a violation was expected");
  } else if (claim.verdict == sim::verdict::violated) {
    remarks.emplace_back(claim.expected ? "as expected" : "not required");
  } else if (claim.is_moot()) {
    remarks.emplace_back("not applicable");
  } else if (!claim.expected) {
    remarks.emplace_back("not required");
  }
  return fmt::format("{}", fmt::join(remarks, ", "));
}

std::string point_table(const std::vector<point_report>& points) {
  const bool any_fault = std::ranges::any_of(points, [](const point_report& each) { return !each.faults.empty(); });
  std::string table =
      points.empty() ? ""
                     : (any_fault ? "The points, and how many kinds of fault took effect at each:\n" : "The points:\n");
  for (const point_report& each : points) {
    const std::size_t call = each.place.find(' ') + 1;
    const std::string place = sim::printable(each.place.substr(0, call) + sim::abridged(each.place.substr(call)));
    table += fmt::format("  {:<10} {}{}\n", each.program, any_fault ? fmt::format("{:>2}  ", each.faults.size()) : "",
                         place);
  }
  return table;
}

std::string participant_table(const std::vector<scenarios::participant_report>& participants) {
  std::string table = participants.empty() ? "" : "The faults that each program and server met:\n";
  for (const scenarios::participant_report& each : participants) {
    table += wrapped(fmt::format("  {:<14} ", each.name), faults_met_by(each));
  }
  return table;
}

/// A hint on how to ignore a violated default claim that [expect] does not list. Empty if there is no such claim. The
/// hint names the last such claim, because every system promises the first claims, and users should not ignore those.
std::string how_to_switch_off(const report& found) {
  std::string_view example;
  for (const claim_report& each : found.claims) {
    if (each.expected && each.stated == expectation::unstated && each.verdict == sim::verdict::violated) {
      example = each.claim.name;
    }
  }
  return example.empty()
             ? ""
             : fmt::format("To switch off a claim that you never promised, write {} = \"ignore\" in [expect].\n",
                           example);
}

std::string accepted_causes(const report& found) {
  std::string lines;
  for (const claim_report& claim : found.claims) {
    for (const scenarios::acceptance& each : claim.accepted) {
      lines +=
          wrapped(fmt::format("  {:<17} ", claim.claim.name), each.cause + (each.why.empty() ? "" : ": " + each.why));
    }
  }
  return lines.empty() ? lines : "Found again, and accepted:\n" + lines;
}

/// The [[accept]] tables for the causes that fail the result. A single run has none, as it is not the file to edit.
std::string how_to_accept(const report& found) {
  std::string tables;
  for (const claim_report& claim : found.claims) {
    for (const std::string& each :
         claim.expected == sim::verdict::holds && found.runs > 1 ? claim.new_causes : std::vector<std::string>()) {
      tables += scenarios::acceptance_text(claim.claim.name, each, "...");
    }
  }
  return tables.empty() ? tables
                        : "To live with a cause, and fail only on others, add its table to the file:\n" + tables + "\n";
}

}  // namespace

std::string wrapped(std::string_view first, std::string_view text) {
  constexpr std::size_t width = 116;
  std::string out(first);
  std::size_t column = first.size();
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word; column += word.size()) {
    word = sim::printable(word);
    if (column > first.size() && column + 1 + word.size() > width) {
      out += "\n" + std::string(first.size(), ' ');
      column = first.size();
    } else if (column > first.size()) {
      word.insert(0, " ");
    }
    out += word;
  }
  return out + "\n";
}

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_./=+").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, plain)) {
    return word.starts_with('-') ? "./" + word : word;
  }
  if (sim::printable(word) != word) {
    const std::string kept = boost::replace_all_copy(word, R"(\)", R"(\\)");
    return "$'" + boost::replace_all_copy(sim::printable(kept), "'", R"(\')") + "'";
  }
  return "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

std::string faults_met_by(const scenarios::participant_report& participant) {
  std::vector<std::string> counts;
  std::ranges::transform(participant.faults, std::back_inserter(counts),
                         [](const auto& each) { return fmt::format("{} {}", each.second, each.first); });
  if (counts.empty()) {
    return participant.is_used ? "none" : "none, as the workload does not use it";
  }
  return fmt::format("{}", fmt::join(counts, ", "));
}

std::string heading(const std::string& name, const std::string& title) {
  return sim::printable(title.empty() ? name : name + ": " + title) + "\n\n";
}

std::string verdict_table(const report& found, length wanted) {
  const bool live = found.claims.front().simulated.has_value();
  std::string table;
  for (const std::string& each : found.premises) {
    table += wrapped("", each) + "\n";
  }
  table += live ? fmt::format("  {:<17} {:<12} real\n", "", "simulated") : "";
  std::vector<const claim_report*> listed;
  std::ranges::transform(found.claims, std::back_inserter(listed), [](const claim_report& each) { return &each; });
  if (wanted == length::brief) {
    std::ranges::stable_partition(listed,
                                  [](const claim_report* each) { return each->verdict != sim::verdict::holds; });
  }
  for (const claim_report* next : listed) {
    const claim_report& each = *next;
    if (each.is_ignored() || (each.is_moot() && !each.expected) || (wanted == length::brief && !each.matters())) {
      continue;
    }
    const bool loud = each.verdict == sim::verdict::violated && each.expected && !each.is_accepted();
    std::string line =
        fmt::format("  {:<17} {:<{}}{:<12} {}", each.claim.name, live ? name_of(*each.simulated) : "", live ? 13 : 0,
                    loud                                           ? "VIOLATED"
                    : each.breaks_if.empty() || each.is_accepted() ? name_of(each.verdict)
                                                                   : holds_with_conditions,
                    remark_on(each, found.runs));
    table += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return table;
}

std::string breaking_conditions(const report& found, length wanted) {
  std::string lines;
  std::string folder;
  for (const claim_report& claim : found.claims) {
    for (const breaking_condition& each : claim.breaks_if) {
      lines += wrapped(fmt::format("  {:<17} ", claim.claim.name), "if " + each.text);
      if (wanted == length::full && !each.replay_file.empty()) {
        lines += fmt::format("  {:<17} replay: {}{}\n", "", found.replay_command, shell_word(each.replay_file));
      } else if (!each.replay_file.empty()) {
        folder = fmt::format(" (each has a replay file in {})",
                             shell_word(std::filesystem::path(each.replay_file).parent_path()));
      }
    }
  }
  return lines.empty() ? lines
                       : fmt::format("\nWhat would break it, beyond the bounds of the search{}:\n{}", folder, lines);
}

std::string closing_text(const report& found, length wanted, const std::string& next_command) {
  const bool is_brief = wanted == length::brief && !found.brief_coverage.empty();
  std::string text = "\n";
  for (const std::string& each : is_brief ? found.brief_coverage : found.coverage) {
    text += wrapped("", each);
  }
  // These lists say what a pass is worth. After a failure, they would only push the finding off the screen.
  if (found.drill && (wanted == length::full || found.runs == 1 || found.overall() != standing::differs)) {
    text += point_table(found.points) + participant_table(found.drill->participants);
  }
  const bool any_holds = std::ranges::count(found.claims, sim::verdict::holds, &claim_report::verdict) > 0;
  if (any_holds && !found.conditions.empty()) {
    text += "What holds, holds only while:\n";
    for (const std::string& each : found.conditions) {
      text += wrapped("  - ", each);
    }
  }
  if (is_brief) {
    text += any_holds && !found.assumptions.empty()
                ? fmt::format(
                      "It rests on {} that your system may not share; --verbose lists them, and all that was tried.\n",
                      counted(found.assumptions.size(), "default"))
                : "--verbose lists all that was tried.\n";
  } else if (any_holds && !found.assumptions.empty()) {
    std::vector<std::string> compact = found.assumptions;
    std::ranges::for_each(compact, [](std::string& each) {
      std::erase_if(each, [](char letter) { return letter == ' ' || letter == '"'; });
    });
    text += "It also rests on these defaults; set any that your system does not share:\n" +
            wrapped("  ", fmt::format("{}", fmt::join(compact, " ")));
  }
  text += accepted_causes(found);
  for (const std::string& each : found.warnings) {
    text += wrapped("warning: ", each);
  }
  return text + "\n" + how_to_accept(found) + how_to_switch_off(found) +
         (next_command.empty() ? "" : "Next: " + next_command + "\n") +
         fmt::format("Result: {}\n", result_text(found.overall()));
}

std::string_view result_text(standing overall) {
  constexpr std::array<std::string_view, 3> outcomes{"as expected", "INCONCLUSIVE", "NOT AS EXPECTED"};
  return outcomes.at(sim::number(overall));
}

std::string verdict_cell(const claim_report& claim) {
  if (claim.is_moot() || claim.is_accepted()) {
    return claim.is_moot() ? "-" : "accepted";
  }
  const bool loud = claim.verdict == sim::verdict::violated;
  return fmt::format("{}{}", loud ? "VIOLATED" : name_of(claim.verdict), claim.breaks_if.empty() ? "" : "*");
}

std::string aligned(const std::vector<std::vector<std::string>>& rows, bool numbers) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    std::ranges::transform(widths, row, widths.begin(),
                           [](std::size_t width, const std::string& cell) { return std::max(width, cell.size()); });
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += fmt::format(fmt::runtime(numbers ? "  {:>{}}" : "  {:<{}}"), row[column], widths[column]);
    }
    text = boost::trim_right_copy(text) + "\n";
  }
  return text;
}

}  // namespace outboxlab::reports
