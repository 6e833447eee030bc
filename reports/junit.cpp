#include "reports/junit.hpp"

#include <fmt/format.h>

#include "reports/markup.hpp"
#include "reports/stories.hpp"
#include "reports/text.hpp"

namespace outboxlab::reports {

namespace {

std::string place_attributes(const sim::diagnosis* why) {
  return why == nullptr || why->file.empty()
             ? ""
             : fmt::format(R"( file="{}" line="{}")", escaped(sim::printable(why->file)), why->line);
}

std::string message_of(const claim_report& claim, const sim::diagnosis* why) {
  return fmt::format("{}{}; {}{}", name_of(claim.verdict),
                     claim.breaks_if.empty() ? "" : ", but breaks beyond the bounds",
                     claim.expected ? fmt::format("expected: {}", name_of(*claim.expected)) : "not required",
                     why != nullptr ? "; " + escaped(sim::printable(why->text)) : "");
}

}  // namespace

void junit_report::add(const std::string& scenario, const report& found, const sim::labels& names) {
  std::map<std::string_view, int> counts;
  std::string cases;
  for (std::size_t index = 0; index < found.claims.size(); ++index) {
    const claim_report& each = found.claims[index];
    const standing stands =
        std::max(each.against_expectation(), found.is_inconclusive ? standing::inconclusive : standing::as_expected);
    const std::string_view tag = !each.expected                     ? "skipped"
                                 : stands == standing::differs      ? "failure"
                                 : stands == standing::inconclusive ? "error"
                                                                    : "";
    std::string story =
        escaped(each.counterexamples.empty() ? each.proof : counterexample_text(found, index, 0, names));
    for (const breaking_condition& beyond : each.breaks_if) {
      story += escaped(fmt::format("breaks if {} ({})\n", beyond.text, sim::printable(beyond.replay_file)));
    }
    const sim::diagnosis* why =
        each.counterexamples.empty() ? nullptr : diagnosis_in(each.counterexamples.front(), index);
    ++counts[tag];
    cases += fmt::format(R"(    <testcase classname="{}" name="{}"{}>)", escaped(sim::printable(scenario)),
                         each.claim.name, place_attributes(why));
    cases += tag.empty() ? fmt::format("<system-out>{}</system-out>", story)
                         : fmt::format(R"(<{0} message="{1}">{2}</{0}>)", tag, message_of(each, why), story);
    cases += "</testcase>\n";
  }
  suites_ += fmt::format(R"(  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}">)",
                         escaped(sim::printable(scenario)), found.claims.size(), counts["failure"], counts["error"],
                         counts["skipped"]);
  suites_ += fmt::format("\n{}    <system-out>{}</system-out>\n  </testsuite>\n", cases,
                         escaped(breaking_conditions(found) + closing_text(found)));
}

std::string junit_report::xml() const {
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n" + suites_ + "</testsuites>\n";
}

}  // namespace outboxlab::reports
