#include "drill/runner/run_history.hpp"

#include <boost/algorithm/string.hpp>
#include <ranges>

#include "model/families/outbox/events.hpp"

namespace outboxlab::drill {
namespace {

/// Hides each value that begins one of the values in a program's `env`, as those may be secrets.
id_list without_secrets(id_list values, const drill_file& file) {
  constexpr std::size_t shortest_secret = 4;
  for (const program& each : file.programs) {
    for (const std::string& secret : each.env | std::views::values) {
      std::ranges::replace_if(
          values,
          [&secret](const std::string& value) { return value.size() >= shortest_secret && secret.starts_with(value); },
          "***");
    }
  }
  return values;
}

/// A call about several messages has the values of only one of them, so those are not shown. An offset is about all.
id_list values_of(const call& made) {
  id_list values = made.values;
  std::erase_if(values, [&made](const std::string& each) {
    return !std::has_single_bit(made.messages) && !each.starts_with("offset");
  });
  return values;
}

}  // namespace

std::string without_env_values(std::string text, const drill_file& file) {
  constexpr std::size_t longest_word = 11;
  for (const program& each : file.programs) {
    for (const auto& [name, value] : each.env) {
      if (value.size() > longest_word ||
          (value.size() > 2 && (mentions_secret(name) || boost::icontains(name, "key")))) {
        boost::replace_all(text, value, "***");
      }
    }
  }
  return text;
}

sim::history history_of(const std::vector<timed_event>& timed, const drill_file& file, const history_options& options) {
  sim::history events;
  for (std::size_t group = 0; group < std::max<std::size_t>(1, file.observe.applied.size()); ++group) {
    events.push_back({.kind = &model::events::subscribed, .group = static_cast<std::uint16_t>(group)});
  }
  if (file.server_for(server_role::external) != nullptr) {
    events.push_back({&model::outbox::events::calls_outside});
  }
  for (const timed_event& each : timed) {
    sim::event what = each.what;
    if (what.kind == nullptr) {
      what.kind = event_for(*each.made, options.shows_values ? without_secrets(values_of(*each.made), file) : id_list(),
                            &each == options.departure);
      what.value = static_cast<std::int64_t>(number(each.server));
    }
    if (what.kind != nullptr && (each.at >= options.began || what.message != sim::message_id::none)) {
      events.emplace_back(what).time = std::max<sim::duration>(each.at - options.began, {});
    }
  }
  if (options.has_drained) {
    events.push_back({.kind = &sim::events::end, .time = events.back().time});
  }
  return events;
}

void keep_only(message_set kept, sim::history& events) {
  std::erase_if(events, [kept](const sim::event& each) {
    return each.message != sim::message_id::none && (set_of(each.message) & kept) == 0 && !each.is(sim::events::fault);
  });
}

sim::duration longest_step_in(const sim::history& events, const node_table& nodes) {
  sim::duration longest{};
  std::map<std::pair<sim::node_id, sim::message_id>, sim::instant> last;
  for (const sim::event& each : events) {
    if (each.message != sim::message_id::none && number(each.node) < nodes.copies.size()) {
      const auto before = last.try_emplace({each.node, each.message}, each.time).first;
      longest = std::max(longest, each.time - std::exchange(before->second, each.time));
    }
  }
  return longest;
}

}  // namespace outboxlab::drill
