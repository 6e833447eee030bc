#include "scenarios/file/rules_reader.hpp"

#include <fmt/format.h>

#include "files/input/keyed_table.hpp"
#include "model/sagas/flow.hpp"
#include "sim/core/choices.hpp"

namespace outboxlab::scenarios {
namespace {

using namespace std::chrono_literals;
namespace sagas = model::sagas;

constexpr std::size_t longest_name = 64;

void require_service_name(const std::string& name, const std::string& where) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  };
  if (name.empty() || name.size() > longest_name || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      !std::ranges::all_of(name, is_plain)) {
    throw input_error(
        where, fmt::format("the name of a service begins with a letter, and has up to {} letters, digits, - and _; "
                           "{:?} does not",
                           longest_name, name.substr(0, 2 * longest_name)));
  }
}

std::vector<std::string> names_in(const entry& given) {
  std::vector<std::string> names = given.texts();
  for (const std::string& each : names) {
    if (each.empty() || each.size() > longest_name || each.find_first_of(",#[]") != std::string::npos ||
        sim::printable(each) != each) {
      throw given.error(
          fmt::format("has the name {:?}; a name has from 1 to {} bytes, and no control character or any of , # [ ]",
                      each.substr(0, 2 * longest_name), longest_name));
    }
  }
  return names;
}

std::string one_name_in(const entry& given) {
  const std::vector<std::string> names = names_in(given);
  if (names.size() != 1) {
    throw given.error("must be one name; for several, write a rule for each");
  }
  return names.front();
}

/// Rejects an undefined name that is close to a defined one, as it is probably a typo. Other undefined names are
/// allowed, as the design may be half written. A warning then says that the rule never fired.
void refuse_a_slip(const entry& given, const std::string& name, const words& defined, std::string_view complaint) {
  if (const auto meant = near_miss(name, defined); meant && !match(name, defined)) {
    throw given.error(fmt::format("is {:?}, {}; did you mean {:?}?", name, complaint, *meant));
  }
}

class system_reader {
 public:
  sagas::system read(std::vector<service_entries>& services, std::vector<entry>& top_level) && {
    for (service_entries& each : services) {
      whole_.services.push_back({each.name});
      mistakes_.attempt([&] { read_service(each); });
    }
    mistakes_.raise();
    emitted_ = whole_.messages.size();
    std::ranges::transform(whole_.services, std::back_inserter(states_set_),
                           [](const auto& each) { return each.states.size(); });
    for (const std::function<void()>& each : references_) {
      mistakes_.attempt(each);
    }
    read_topics(top_level);
    if (const std::optional<entry> outcomes = take(top_level, "outcome")) {
      mistakes_.attempt([&] { read_outcomes(*outcomes); });
    }
    mistakes_.raise();
    subscribe(services.front().where);
    require_sense(services.front().where);
    return std::move(whole_);
  }

 private:
  void read_service(service_entries& given) {
    const std::size_t owner = whole_.services.size() - 1;
    const std::optional<entry> start = take(given.entries, "start");
    const std::optional<entry> on = take(given.entries, "on");
    if (start) {
      mistakes_.attempt([&] {
        read_tables(*start, "start", {"set", "emit", "outside", "answer"}, sagas::most_rules,
                    [&](const keyed_table& rule) { read_effects(rule, owner).when = {sagas::state_id::none}; });
      });
    }
    if (on) {
      read_tables(*on, "on", {"message", "after", "when", "set", "emit", "outside", "answer"}, sagas::most_rules,
                  [&](const keyed_table& rule) {
                    read_effects(rule, owner);
                    references_.emplace_back([this, rule, owner, index = whole_.services[owner].rules.size() - 1] {
                      read_trigger(rule, owner, index);
                    });
                  });
    }
    if (whole_.services[owner].rules.empty() && !mistakes_.any()) {
      throw input_error(
          given.where,
          fmt::format("the service {:?} has no rules; give it `start` or `on`, or correct its name", given.name));
    }
  }

  /// Reads a rule's actions. The actions define the states and messages that any rule's trigger may refer to.
  sagas::rule& read_effects(const keyed_table& given, std::size_t owner) {
    if (++rules_ > sagas::most_rules) {
      throw given.error(fmt::format("a system can have at most {} rules", sagas::most_rules));
    }
    sagas::rule made{.place = given.where()};
    if (const entry* set = given["set"]) {
      made.set = state_named(one_name_in(*set), owner, *set);
    }
    for (const std::string& each : given["emit"] != nullptr ? names_in(*given["emit"]) : std::vector<std::string>()) {
      const std::size_t emission = emission_of({owner, message_named(each)}, *given["emit"]);
      if (std::ranges::count(made.emits, emission) > 0) {
        throw given["emit"]->error(fmt::format("has {:?} twice", each));
      }
      made.emits.push_back(emission);
    }
    if (const entry* outside = given["outside"]) {
      made.outside = sim::to_id<sagas::outside_step>(
          1 + outside->one_of("value for outside:",
                              {sagas::outside_step_names.begin() + 1, sagas::outside_step_names.end()}));
    }
    if (const entry* answer = given["answer"]) {
      made.on_answer =
          sim::to_id<sagas::answer>(answer->one_of("answer", {sagas::answer_names.begin(), sagas::answer_names.end()}));
    }
    return whole_.services[owner].rules.emplace_back(std::move(made));
  }

  void read_trigger(const keyed_table& given, std::size_t owner, std::size_t index) {
    if ((given["message"] == nullptr) == (given["after"] == nullptr)) {
      throw given.error("a rule needs either `message` or `after`");
    }
    sagas::rule& made = whole_.services[owner].rules[index];
    if (const entry* when = given["when"]) {
      made.when = states_in(*when, owner);
    }
    if (const entry* message = given["message"]) {
      const words all = names_of(whole_.messages, &sagas::message_type::name);
      refuse_a_slip(*message, one_name_in(*message), {all.begin(), all.begin() + static_cast<std::ptrdiff_t>(emitted_)},
                    "which no rule emits");
      made.message = message_named(one_name_in(*message));
      return;
    }
    made.after = given["after"]->length(10ms, 90 * 24h);
    if (made.fires_in(sagas::state_id::none)) {
      throw given.error(
          R"(a timeout counts from the entry into a state, so it needs `when`, and that cannot be "none")");
    }
  }

  std::vector<sagas::state_id> states_in(const entry& given, std::size_t owner) {
    std::vector<sagas::state_id> states;
    for (const std::string& each : names_in(given)) {
      const std::vector<std::string>& all = whole_.services[owner].states;
      refuse_a_slip(given, each, {all.begin(), all.begin() + static_cast<std::ptrdiff_t>(states_set_[owner])},
                    fmt::format("which no rule of {} sets", whole_.services[owner].name));
      states.push_back(state_named(each, owner, given));
    }
    if (states.empty()) {
      throw given.error("is an empty list; for any state, leave it out");
    }
    return states;
  }

  sagas::state_id state_named(const std::string& name, std::size_t owner, const entry& given) {
    std::vector<std::string>& states = whole_.services[owner].states;
    const std::size_t position = match(name, {states.begin(), states.end()}).value_or(states.size());
    if (position == sagas::most_states) {
      throw given.error(fmt::format("adds a state past the limit of {} for a service", sagas::most_states));
    }
    if (position == states.size()) {
      states.push_back(name);
    }
    return sim::to_id<sagas::state_id>(position);
  }

  std::size_t message_named(const std::string& name) {
    const auto known = match(name, names_of(whole_.messages, &sagas::message_type::name));
    if (!known) {
      whole_.messages.push_back({name});
    }
    return known.value_or(whole_.messages.size() - 1);
  }

  std::size_t emission_of(sagas::emission sent, const entry& given) {
    const auto position =
        static_cast<std::size_t>(std::ranges::find(whole_.emissions, sent) - whole_.emissions.begin());
    if (position == sagas::most_emissions) {
      throw given.error(
          fmt::format("is past the limit: the services can send at most {} types of message", sagas::most_emissions));
    }
    if (position == whole_.emissions.size()) {
      whole_.emissions.push_back(sent);
    }
    return position;
  }

  void read_topics(std::vector<entry>& top_level) {
    // A --set comes after the file's entry for the same topic, and replaces it.
    std::vector<entry> lists;
    std::erase_if(top_level, [&](const entry& each) {
      if (within(each, "topics")) {
        take(lists, each.path);
        lists.push_back(each);
      }
      return within(each, "topics") || (match(each.path, {"topics"}) && each.node->is_table());
    });
    std::map<std::size_t, std::size_t> grouped;
    for (const entry& each : lists) {
      mistakes_.attempt([&] { read_topic(each, grouped); });
    }
    for (std::size_t index = 0; index < whole_.messages.size(); ++index) {
      const auto [topic, is_own] = grouped.try_emplace(index, whole_.topics.size());
      whole_.messages[index].topic = topic->second;
      if (is_own) {
        const std::string& name = whole_.messages[index].name;
        whole_.topics.push_back(std::ranges::count(whole_.topics, name) == 0 ? name : name + " alone");
      }
    }
  }

  void read_topic(const entry& given, std::map<std::size_t, std::size_t>& grouped) {
    const toml::value<std::string> name(within(given, "topics").value());
    const std::vector<std::string> members = names_in(given);
    for (const std::string& each : members) {
      const std::size_t message =
          require_match("message", each, names_of(whole_.messages, &sagas::message_type::name), given.where);
      if (const auto [earlier, fresh] = grouped.try_emplace(message, whole_.topics.size());
          !fresh && earlier->second < whole_.topics.size()) {
        throw given.error(
            fmt::format("has {:?}, which is in the topic {:?} already", each, whole_.topics[earlier->second]));
      }
    }
    if (!members.empty()) {
      whole_.topics.push_back(one_name_in({given.path, &name, given.where}));
    }
  }

  void read_outcomes(const entry& list) {
    const words services = names_of(whole_.services, &sagas::service::name);
    read_tables(list, "outcome", services, sagas::most_outcomes, [&](const keyed_table& given) {
      sagas::outcome made{{}, given.where()};
      for (std::size_t owner = 0; owner < services.size(); ++owner) {
        const entry* states = given[services[owner]];
        made.states.push_back(states != nullptr ? states_in(*states, owner) : std::vector<sagas::state_id>());
      }
      if (std::ranges::all_of(made.states, [](const auto& each) { return each.empty(); })) {
        throw given.error("this outcome names no service, so it would allow every ending");
      }
      whole_.outcomes.push_back(std::move(made));
    });
  }

  void subscribe(const std::string& where) {
    for (std::size_t owner = 0; owner < whole_.services.size(); ++owner) {
      for (const sagas::rule& each : whole_.services[owner].rules) {
        const sagas::subscription read{owner, each.message ? whole_.messages[*each.message].topic : 0};
        if (each.message && std::ranges::count(whole_.subscriptions, read) == 0) {
          whole_.subscriptions.push_back(read);
        }
      }
    }
    if (whole_.subscriptions.size() > sagas::most_subscriptions) {
      throw input_error(where, fmt::format("the services read {} topics in all; the limit is {}",
                                           whole_.subscriptions.size(), sagas::most_subscriptions));
    }
  }

  void require_sense(const std::string& where) const {
    if (std::ranges::none_of(whole_.services, &sagas::service::starts)) {
      throw input_error(
          where, R"(no service takes requests; give one a `start`, such as { set = "placed", emit = "OrderPlaced" })");
    }
    if (whole_.emissions.empty()) {
      throw input_error(where, "no rule emits a message, so there is nothing to check");
    }
    for (const sagas::service& owner : whole_.services) {
      for (const sagas::rule& each : owner.rules) {
        if (const std::string flaw = flaw_in_outside_call(each, owner); !flaw.empty()) {
          throw input_error(each.place, flaw);
        }
        if (alternatives_to(each, owner) > sim::choice_list::most_ways) {
          throw input_error(each.place, fmt::format("at most {} rules can match at once", sim::choice_list::most_ways));
        }
      }
    }
    if (const sagas::rule* runaway = runaway_rule(whole_)) {
      throw input_error(
          runaway->place,
          fmt::format("one request could fire this rule without end, or lead to more than {} messages of one type "
                      "or {} in all; to limit a retry, give each attempt a state of its own",
                      sagas::most_of_a_type, sagas::most_for_a_request));
    }
  }

  sagas::system whole_;
  mistakes mistakes_;
  std::size_t rules_ = 0;
  /// The number of messages that `emit` keys have defined; and for each service, the number of states from `set` keys.
  std::size_t emitted_ = 0;
  std::vector<std::size_t> states_set_;
  /// Functions that read the rules' triggers. They run after all messages and states are defined.
  std::vector<std::function<void()>> references_;
};

void add_to_service(std::vector<service_entries>& services, entry given, const std::string& below) {
  const std::string name = below.substr(0, below.find('.'));
  const std::size_t position = match(name, names_of(services, &service_entries::name)).value_or(services.size());
  if (position == services.size()) {
    if (given.where.starts_with("--set ") && !services.empty()) {
      throw input_error(given.where, unknown("service", name, names_of(services, &service_entries::name)));
    }
    require_service_name(name, given.where);
    if (position == sagas::most_services) {
      throw input_error(given.where, fmt::format("a system can have at most {} services", sagas::most_services));
    }
    services.push_back({name, given.where});
  }
  if (name.size() < below.size()) {
    given.path = below.substr(name.size() + 1);
    services[position].entries.push_back(std::move(given));
  } else if (const toml::table* table = given.node->as_table()) {
    std::ranges::copy(flattened(*table, {"start", "on"}), std::back_inserter(services[position].entries));
  } else {
    throw given.error("must be one table, under [services.NAME]");
  }
}

}  // namespace

std::vector<service_entries> take_services(std::vector<entry>& entries, mistakes& found) {
  std::vector<service_entries> services;
  std::erase_if(entries, [&](const entry& each) {
    if (const std::optional<std::string> below = within(each, "services")) {
      found.attempt([&] { add_to_service(services, each, *below); });
    } else if (match(each.path, {"services"})) {
      found.add(each.error("needs a table for each service, such as [services.orders]"));
    } else {
      return false;
    }
    return true;
  });
  return services;
}

sagas::system take_system(std::vector<service_entries>& services, std::vector<entry>& top_level) {
  return system_reader().read(services, top_level);
}

}  // namespace outboxlab::scenarios
