#include "scenarios/file/expectations.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim_all.hpp>

#include "files/input/keyed_table.hpp"
#include "sim/search/tally.hpp"

namespace outboxlab::scenarios {
namespace {

const words stated_words{"holds", "violated", "ignore"};

bool is_verdict(expectation stated) { return stated == expectation::holds || stated == expectation::violated; }

/// For a saved run of revision 1: whether this default claim must hold when [expect] does not list it.
bool counted_in_revision_1(std::string_view claim, const std::vector<expectation>& stated) {
  return claim != "no-orphan-action" && std::ranges::none_of(stated, is_verdict);
}

}  // namespace

std::string_view name_of(expectation stated) { return stated_words.at(sim::number(stated) - 1U); }

expectation expectation_in(const entry& given) {
  return sim::to_id<expectation>(given.one_of("verdict", stated_words) + 1);
}

std::vector<acceptance> read_acceptances(const entry& list, const std::vector<sim::claim>& claims,
                                         std::vector<expectation>& stated) {
  std::vector<acceptance> all;
  files::read_tables(list, "accept", {"claim", "cause", "why"}, 500, [&](const files::keyed_table& given) {
    if (given["claim"] == nullptr || given["cause"] == nullptr) {
      throw given.error("an [[accept]] needs a `claim` and a `cause`; a report prints both, ready to paste");
    }
    const std::size_t claim = given["claim"]->one_of("claim", names_of(claims, &sim::claim::name));
    all.push_back({claim, boost::trim_all_copy(given["cause"]->text()),
                   given["why"] != nullptr ? given["why"]->text() : "", given["cause"]->where});
    stated[claim] = stated[claim] == expectation::ignore ? expectation::ignore : expectation::holds;
  });
  return all;
}

const acceptance* acceptance_of(const std::vector<acceptance>& all, std::size_t claim, std::string_view cause) {
  const auto found = std::ranges::find_if(all, [&](const acceptance& each) {
    return each.claim == claim && (each.cause == cause || each.cause == sim::what_went_wrong(cause));
  });
  return found != all.end() ? &*found : nullptr;
}

std::string acceptance_text(std::string_view claim, std::string_view cause, std::string_view why) {
  return fmt::format("\n[[accept]]\nclaim = \"{}\"\ncause = {}\nwhy = {}\n", claim, files::toml_string(cause),
                     files::toml_string(why));
}

void read_recording(const entry& given, std::string_view key, const std::vector<sim::claim>& claims, recording& into) {
  const words keys{"claim", "history_hash", "revision"};
  const std::string_view meant = keys[require_match("key in [recorded]:", key, keys, given.where)];
  if (meant == "claim") {
    into.claim = claims[given.one_of("claim", names_of(claims, &sim::claim::name))].name;
  } else if (meant == "history_hash") {
    into.history_hash = given.text();
  } else {
    into.revision = given.count(1, newest_revision);
  }
}

std::string recording_text(std::string_view claim, std::string_view history_hash) {
  return fmt::format("\n[recorded]\nclaim = \"{}\"\n{}revision = {}\n", claim,
                     history_hash.empty() ? "" : fmt::format("history_hash = \"{}\"\n", history_hash), newest_revision);
}

std::vector<std::optional<sim::verdict>> required_verdicts(const std::vector<sim::claim>& claims,
                                                           const std::vector<expectation>& stated,
                                                           const std::vector<std::string_view>& defaults,
                                                           const std::optional<recording>& recorded) {
  std::vector<std::optional<sim::verdict>> required(claims.size());
  for (std::size_t index = 0; index < claims.size(); ++index) {
    const std::string_view claim = claims[index].name;
    const bool counts_by_default = std::ranges::count(defaults, claim) > 0 &&
                                   (!recorded || recorded->revision > 1 || counted_in_revision_1(claim, stated));
    if (stated[index] == expectation::holds || (stated[index] == expectation::unstated && counts_by_default)) {
      required[index] = sim::verdict::holds;
    } else if (stated[index] == expectation::violated && (!recorded || recorded->claim == claim)) {
      // A saved run must show only the violation that it was saved for. Other expected violations may need other runs.
      required[index] = sim::verdict::violated;
    }
  }
  return required;
}

}  // namespace outboxlab::scenarios
