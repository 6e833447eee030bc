#include "reports/review.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/trim.hpp>

#include "files/output/counts.hpp"
#include "reports/stories.hpp"
#include "reports/system_review.hpp"
#include "reports/text.hpp"
#include "scenarios/file/presets.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::reports {
namespace {

class design_section {
 public:
  design_section(const reviewed& design, document& page, int level)
      : design_(design), found_(design.found), page_(page), level_(level) {}

  void write() {
    add(document::paragraph{verdict_sentence(), true});
    for (const std::string& each : found_.premises) {
      add(document::paragraph{each});
    }
    add_list(found_.warnings, "Warning: ");
    if (found_.drill) {
      write_drill();
      return;
    }
    add_accepted();
    add_claims();
    add_design();
    for_each_finding([this](std::size_t claim, std::size_t which) {
      const sim::counterexample& shown = found_.claims[claim].counterexamples[which];
      add_heading(fmt::format("How {} breaks", found_.claims[claim].claim.name));
      add(document::paragraph{
          "In this run, " + sentence_of(shown.ran.claims[claim].proof, shown.ran.events, shown.planned, design_.names) +
          "."});
      add_story(claim, which);
    });
    add_breaking_conditions();
    add_remedies();
    add_heading("What was tried, and what was not");
    add_coverage();
  }

 private:
  /// A drill's review is read on a pull request. It shows what to fix, and folds the rest.
  void write_drill() {
    page_.is_brief = true;
    for_each_finding([this](std::size_t claim, std::size_t which) {
      add_diagnosis(claim, found_.claims[claim].counterexamples[which]);
      add(document::fold{"The run"});
      add_story(claim, which);
      add(document::end_of_fold());
    });
    add_accepted();
    add(document::fold{"The claims, and what was tried"});
    add_claims();
    add(design_.roles);
    add_coverage();
    add(document::end_of_fold());
  }

  void for_each_finding(const std::function<void(std::size_t claim, std::size_t which)>& visit) const {
    for (std::size_t claim = 0; claim < found_.claims.size(); ++claim) {
      for (std::size_t which = 0; found_.claims[claim].matters() && which < found_.claims[claim].counterexamples.size();
           ++which) {
        visit(claim, which);
      }
    }
  }

  void add_diagnosis(std::size_t claim, const sim::counterexample& shown) {
    add_heading(fmt::format("How {} breaks", found_.claims[claim].claim.name));
    std::vector<std::string> lines{
        "Seen: " + sentence_of(shown.ran.claims[claim].proof, shown.ran.events, shown.planned, design_.names)};
    std::ranges::move(diagnosis_lines(shown, claim), std::back_inserter(lines));
    add_list(lines);
  }

  void add_accepted() {
    std::vector<std::string> lines;
    for (const claim_report& claim : found_.claims) {
      for (const scenarios::acceptance& each : claim.accepted) {
        lines.push_back(
            fmt::format("{}, {}{}{}", claim.claim.name, each.cause, each.why.empty() ? "" : ": ", each.why));
      }
    }
    add_list(lines, "Accepted: ");
  }

  void add_design() {
    add_heading("The design");
    add(design_.roles);
    add(document::paragraph{"An arrow goes from a caller to its server."});
    if (!design_.settings.empty()) {
      add(document::code{fmt::format("{}", fmt::join(design_.settings, "\n"))});
    }
    if (design_.system) {
      std::ranges::move(blocks_about(*design_.system, level_), std::back_inserter(page_.blocks));
    }
    if (!design_.sizing.empty()) {
      add_heading("Sizing");
      add(document::table{design_.sizing});
      add_list(design_.sizing_notes);
    }
  }

  void add(document::block next) { page_.blocks.push_back(std::move(next)); }
  void add_heading(const std::string& text) { add(document::heading{level_, text}); }

  void add_list(std::vector<std::string> items, const std::string& prefix = "", const std::string& summary = "") {
    std::ranges::for_each(items, [&prefix](std::string& each) { each.insert(0, prefix); });
    if (items.empty()) {
      return;
    }
    if (summary.empty()) {
      add(document::list{std::move(items)});
    } else {
      page_.blocks.insert(page_.blocks.end(),
                          {document::fold{summary}, document::list{std::move(items)}, document::end_of_fold()});
    }
  }

  [[nodiscard]] std::string verdict_sentence() const {
    std::array<std::vector<std::string_view>, 3> by_verdict;
    std::vector<std::string_view> accepted;
    bool breaks_beyond = false;
    for (const claim_report& each : found_.claims) {
      if (each.is_accepted()) {
        accepted.push_back(each.claim.name);
      } else if (each.matters() && !each.is_moot()) {
        by_verdict.at(sim::number(each.verdict)).push_back(each.claim.name);
      }
      breaks_beyond = breaks_beyond || !each.breaks_if.empty();
    }
    const auto& [held, undecided, broken] = by_verdict;
    std::vector<std::string> clauses;
    const auto say = [&clauses](std::string_view wording, const std::vector<std::string_view>& claims) {
      clauses.insert(clauses.end(), claims.empty() ? 0 : 1,
                     fmt::format(fmt::runtime(wording), fmt::join(claims, ", ")));
    };
    say(found_.drill ? "these programs can violate {}" : "this design can violate {}", broken);
    say("only accepted causes broke {}", accepted);
    say("nothing can be said of {}", undecided);
    say("no run within the bounds broke {}", held);
    return fmt::format("{}: {}{}.",
                       found_.overall() == standing::as_expected ? "As expected" : result_text(found_.overall()),
                       fmt::join(clauses, "; "), breaks_beyond ? ", though a step beyond them can" : "");
  }

  void add_claims() {
    document::table claims{{{"Claim", "Verdict", "Expected", "It holds when"}}};
    for (const claim_report& each : found_.claims) {
      if (!each.is_moot() || each.expected) {
        claims.rows.push_back(
            {std::string(each.claim.name),
             each.breaks_if.empty() || each.is_accepted() ? verdict_cell(each) : holds_with_conditions,
             std::string(each.expected       ? name_of(*each.expected)
                         : each.is_ignored() ? "ignored"
                                             : "not required"),
             std::string(each.claim.holds_when)});
      }
    }
    add(std::move(claims));
  }

  void add_story(std::size_t claim, std::size_t which) {
    const sim::counterexample& shown = found_.claims[claim].counterexamples[which];
    add(document::code{counterexample_text(found_, claim, which, design_.names)});
    add(design_.draw(shown, claim));
  }

  void add_breaking_conditions() {
    document::table breaks{{{"Claim", "Breaks if", "Replay file"}}};
    for (const claim_report& claim : found_.claims) {
      for (const breaking_condition& each : claim.breaks_if) {
        breaks.rows.push_back(
            {std::string(claim.claim.name), each.text, std::filesystem::path(each.replay_file).filename()});
      }
    }
    if (breaks.rows.size() > 1 && breaks.rows.back().back().empty()) {
      std::ranges::for_each(breaks.rows, [](auto& row) { row.pop_back(); });
    }
    if (breaks.rows.size() > 1) {
      add_heading("What would break it");
      add(document::paragraph{"Each of these lies one step beyond the bounds of the search."});
      add(std::move(breaks));
    }
  }

  void add_remedies() {
    if (design_.advice.empty()) {
      return;
    }
    add_heading("Remedies");
    add(document::paragraph{design_.advice});
    for (const remedy_text& each : design_.remedies) {
      add(document::code{each.flags});
      document::list notes;
      for (const auto& [label, text] : each.notes) {
        notes.items.push_back(fmt::format("{}: {}", label, text));
      }
      add(std::move(notes));
    }
  }

  void add_coverage() {
    add_list(found_.coverage);
    add_list(found_.conditions, "What holds, holds only while ");
    add_list(
        found_.assumptions, "",
        fmt::format("It rests on {} that your system may not share", counted(found_.assumptions.size(), "default")));
    std::vector<std::string> participants;
    if (found_.drill) {
      std::ranges::transform(found_.drill->participants, std::back_inserter(participants),
                             [](const auto& each) { return each.name + ": " + faults_met_by(each); });
    }
    add_list(participants, "", "The faults that each program and server met");
    std::vector<std::string> points;
    for (const point_report& each : found_.points) {
      points.push_back(fmt::format("{}, {}: {}", each.program, each.place,
                                   each.faults.empty() ? "no fault" : fmt::format("{}", fmt::join(each.faults, ", "))));
    }
    add_list(points, "", fmt::format("The faults injected at each of {}", counted(points.size(), "point")));
  }

  const reviewed& design_;
  const report& found_;
  document& page_;
  int level_;
};

/// Whether a claim is violated in one design, and holds in another.
bool tells_apart(std::string_view claim, const std::vector<reviewed>& designs) {
  std::set<sim::verdict> verdicts;
  for (const reviewed& design : designs) {
    for (const claim_report& each : design.found.claims) {
      if (each.claim.name == claim && !each.is_moot() && !each.is_ignored()) {
        verdicts.insert(each.verdict);
      }
    }
  }
  return verdicts.size() > 1;
}

/// Adds the main figures of the sizing to a comparison, if any design has them.
void add_sizing_columns(const std::vector<reviewed>& designs, std::vector<std::vector<std::string>>& rows) {
  if (std::ranges::all_of(designs, [](const reviewed& each) { return each.sizing.empty(); })) {
    return;
  }
  for (const std::string figure : {"bottleneck", "p99"}) {
    rows.front().push_back(figure);
    for (std::size_t row = 1; const reviewed& design : designs) {
      const auto own = std::ranges::find(design.sizing, figure, [](const auto& each) { return each.front(); });
      rows[row++].push_back(own != design.sizing.end() ? own->back() : "-");
    }
  }
}

}  // namespace

reviewed review_of(const scenario& subject, report found) {
  reviewed made{subject.from.name, subject.title, subject.names, std::move(found)};
  // Some roles take part only after a fault, so the calls of the counterexamples are included too.
  std::vector<sim::site> sites = run(*subject.model, subject.one_plan()).sites;
  for (const claim_report& claim : made.found.claims) {
    for (const sim::counterexample& each : claim.counterexamples) {
      sites.insert(sites.end(), each.ran.sites.begin(), each.ran.sites.end());
    }
  }
  made.system = subject.system->has_rules() ? subject.system : nullptr;
  made.roles = roles_in(sites, subject.names);
  for (const preset* each : subject.presets) {
    made.settings.push_back(fmt::format("{} = \"{}\"", each->selector, each->name));
  }
  for (const auto& [service, own] : subject.service_presets) {
    for (const preset* each : own) {
      made.settings.push_back(fmt::format("services.{}.{} = \"{}\"", service, each->selector, each->name));
    }
  }
  for (const std::string& path : subject.explicit_settings) {
    made.settings.push_back(path + " = " + model::text_of(subject.values.at(path)));
  }
  made.draw = [&subject](const sim::counterexample& each, std::size_t claim) {
    return timeline_of(subject, each.planned, {claim});
  };
  return made;
}

std::vector<std::vector<std::string>> comparison_of(const std::vector<reviewed>& designs) {
  std::vector<std::string> claims;
  for (const reviewed& design : designs) {
    for (const claim_report& each : design.found.claims) {
      claims.insert(
          claims.end(),
          (each.matters() || tells_apart(each.claim.name, designs)) && std::ranges::count(claims, each.claim.name) == 0
              ? 1
              : 0,
          std::string(each.claim.name));
    }
  }
  std::vector<std::vector<std::string>> rows{{"design"}};
  rows.front().insert(rows.front().end(), claims.begin(), claims.end());
  rows.front().emplace_back("result");
  for (const reviewed& design : designs) {
    std::vector<std::string>& row = rows.emplace_back(1, sim::printable(design.name));
    for (const std::string& name : claims) {
      const auto own =
          std::ranges::find(design.found.claims, name, [](const claim_report& each) { return each.claim.name; });
      row.push_back(own != design.found.claims.end() ? verdict_cell(*own) : "-");
    }
    row.emplace_back(result_text(design.found.overall()));
  }
  add_sizing_columns(designs, rows);
  return rows;
}

document review_document(const std::vector<reviewed>& designs) {
  if (designs.size() == 1) {
    document page{designs.front().name, designs.front().title};
    design_section(designs.front(), page, 2).write();
    return page;
  }
  document page{counted(designs.size(), "design"), ""};
  const auto as_expected =
      std::ranges::count(designs, standing::as_expected, [](const reviewed& each) { return each.found.overall(); });
  page.blocks = {
      document::paragraph{fmt::format("{} of the {} came out as expected.", as_expected, designs.size()), true},
      document::table{comparison_of(designs)}, document::paragraph{comparison_key}};
  for (const reviewed& each : designs) {
    page.blocks.emplace_back(document::heading{2, each.title.empty() ? each.name : each.name + ": " + each.title});
    design_section(each, page, 3).write();
  }
  return page;
}

}  // namespace outboxlab::reports
