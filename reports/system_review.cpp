#include "reports/system_review.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/sagas/beliefs.hpp"

namespace outboxlab::reports {
namespace {

namespace sagas = model::sagas;

template <class Names>
std::string listed(const Names& names, std::string_view if_none = "-") {
  return names.empty() ? std::string(if_none) : fmt::format("{}", fmt::join(names, ", "));
}

std::string states_text(const std::vector<sagas::state_id>& states, const sagas::service& owner) {
  std::vector<std::string> names;
  std::ranges::transform(states, std::back_inserter(names),
                         [&owner](auto each) { return owner.states[sim::number(each)]; });
  return listed(names, "any");
}

document::table rules_of(const sagas::service& owner, const sagas::system& whole) {
  document::table rules{{{"Rule", "On", "In", "Calls the API to", "Sets", "Sends"}}};
  for (const sagas::rule& each : owner.rules) {
    std::vector<std::string> sent;
    std::ranges::transform(each.emits, std::back_inserter(sent),
                           [&whole](std::size_t one) { return whole.messages[whole.emissions[one].message].name; });
    const std::string_view call = sagas::outside_step_names.at(sim::number(each.outside));
    rules.rows.push_back({std::to_string(rules.rows.size()), trigger_of(each, whole), states_text(each.when, owner),
                          std::string(call.empty() ? "-" : call), each.set ? states_text({*each.set}, owner) : "-",
                          listed(sent)});
  }
  return rules;
}

std::string timeouts_of(const sagas::service& owner) {
  std::set<std::string> timeouts;
  for (const sagas::rule& each : owner.rules) {
    if (each.after > sim::duration{}) {
      timeouts.insert(fmt::format("{} in {}", sim::exact_text(each.after), states_text(each.when, owner)));
    }
  }
  return fmt::format("Timeouts: {}.", listed(timeouts, "none"));
}

std::string outside_action_of(const sagas::service& owner) {
  const std::vector<std::set<sagas::outside_step>> beliefs = beliefs_by_state(owner);
  std::vector<std::string> states;
  for (std::size_t index = 0; index < beliefs.size(); ++index) {
    if (beliefs[index].contains(sagas::outside_step::act)) {
      states.push_back(owner.states[index] + (beliefs[index].size() > 1 ? " (on some paths)" : ""));
    }
  }
  return fmt::format(
      "The outside action must stand if a request ends in one of these states, and otherwise must not: {}.",
      listed(states));
}

document::table topics_of(const sagas::system& whole) {
  document::table topics{{{"Topic", "Messages", "From", "To"}}};
  for (std::size_t topic = 0; topic < whole.topics.size(); ++topic) {
    std::set<std::string> messages;
    std::set<std::string> senders;
    std::set<std::string> readers;
    for (const sagas::emission& each : whole.emissions) {
      if (whole.topic_of(each) == topic) {
        messages.insert(whole.messages[each.message].name);
        senders.insert(whole.services[each.sender].name);
      }
    }
    for (const sagas::subscription& each : whole.subscriptions) {
      if (each.topic == topic) {
        readers.insert(whole.services[each.reader].name);
      }
    }
    topics.rows.push_back({whole.topics[topic], listed(messages), listed(senders), listed(readers)});
  }
  return topics;
}

document::table outcomes_of(const sagas::system& whole) {
  document::table outcomes{{{}}};
  std::ranges::transform(whole.services, std::back_inserter(outcomes.rows.front()), &sagas::service::name);
  for (const sagas::outcome& each : whole.outcomes) {
    std::ranges::transform(each.states, whole.services, std::back_inserter(outcomes.rows.emplace_back()), states_text);
  }
  return outcomes;
}

}  // namespace

std::vector<document::block> blocks_about(const sagas::system& whole, int level) {
  std::vector<document::block> blocks;
  for (const sagas::service& each : whole.services) {
    blocks.insert(blocks.end(), {document::heading{level, "The service " + each.name}, graph_of(each, whole),
                                 rules_of(each, whole), document::paragraph{timeouts_of(each)}});
    if (each.calls_outside()) {
      blocks.emplace_back(document::paragraph{outside_action_of(each)});
    }
  }
  blocks.insert(blocks.end(),
                {document::heading{level, "Topics"}, topics_of(whole), document::heading{level, "Outcomes"}});
  if (whole.outcomes.empty()) {
    blocks.emplace_back(document::paragraph{"The design names no outcomes, so a request may end in any states."});
  } else {
    blocks.insert(blocks.end(),
                  {document::paragraph{"Each request must end as one of these rows says."}, outcomes_of(whole)});
  }
  return blocks;
}

}  // namespace outboxlab::reports
