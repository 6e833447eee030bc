#include "reports/timeline.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "model/families/outbox/events.hpp"
#include "reports/stories.hpp"
#include "reports/timeline_rows.hpp"
#include "sim/core/story.hpp"
#include "sim/kernel/hooks.hpp"
#include "sim/kernel/node.hpp"

namespace outboxlab::reports {
namespace {

/// Records which requests reach their servers.
class arrival_log final : public sim::call_observer {
 public:
  void on_request(const sim::observed_call& made) override {
    if (made.about != sim::message_id::none) {
      arrivals_.emplace_back(call{made.client.id(), made.server.id(), made.what.request.id, made.about},
                             made.server.now());
    }
  }
  void on_reply(const sim::observed_call& /*made*/, sim::message_id /*about*/) override {}
  void on_hang_up(const sim::node& /*client*/, const sim::node& /*server*/) override {}

  /// For each site, whether it is a request that arrived. If several identical requests are in flight, an arrival is
  /// matched to the newest one.
  [[nodiscard]] std::vector<bool> among(const std::vector<sim::site>& sites) const {
    std::vector<bool> arrived(sites.size());
    std::map<call, std::vector<std::size_t>> under_way;
    std::size_t next = 0;
    for (const auto& [which, time] : arrivals_) {
      for (; next < sites.size() && sites[next].time <= time; ++next) {
        under_way[{sites[next].passer, sites[next].server, sites[next].at->id, sites[next].message}].push_back(next);
      }
      if (std::vector<std::size_t>& sent = under_way[which]; !sent.empty()) {
        arrived[sent.back()] = true;
        sent.pop_back();
      }
    }
    return arrived;
  }

 private:
  using call = std::tuple<sim::node_id, sim::node_id, sim::name_id, sim::message_id>;
  std::vector<std::pair<call, sim::instant>> arrivals_;
};

/// Chooses the messages that the reader can follow: those in violations and faults, and then the earliest ones.
void choose_messages(timeline& made) {
  for (const auto wanted :
       {timeline::sort::violation, timeline::sort::fault, timeline::sort::note, timeline::sort::arrow}) {
    for (const timeline::row& each : made.rows) {
      if (each.is == wanted && each.message != sim::message_id::none &&
          std::ranges::count(made.messages, each.message) == 0) {
        made.messages.push_back(each.message);
      }
    }
  }
  made.messages_left_out = made.messages.size() - std::min(made.messages.size(), most_messages_followed);
  made.messages.resize(made.messages.size() - made.messages_left_out);
  std::ranges::sort(made.messages);
}

void show(const std::vector<std::vector<std::string>>& stored, timeline::row& at, timeline& made) {
  static const std::map<std::string_view, std::string_view> wordings{
      {"lease", "holds a lease"}, {"locks", "holds locks"},   {"crash", "is down"},
      {"pause", "is paused"},     {"netsplit", "is cut off"}, {"clock-skew", "has a wrong clock"}};
  const auto index = static_cast<std::size_t>(&at - made.rows.data());
  std::set<std::string> of_nodes;
  for (const timeline::bar& each : made.bars) {
    if (each.first <= index && index <= each.last && wordings.contains(each.what)) {
      of_nodes.insert(fmt::format("{} {}", made.lanes[each.lane], wordings.at(each.what)));
    }
  }
  if (const timeline::state now{stored, {of_nodes.begin(), of_nodes.end()}};
      made.states.empty() || made.states.back() != now) {
    made.states.push_back(now);
  }
  at.state = made.states.size() - 1;
}

/// What the events so far say about one message: its counts, if the run follows tokens, and each node's last call.
std::vector<std::string> facts_about(sim::message_id message, std::span<const sim::event> so_far,
                                     const sim::counterexample& found, const sim::labels& names) {
  namespace facts = model::outbox::events;
  const auto times = [&](const sim::event_kind& kind) {
    return std::ranges::count_if(so_far,
                                 [&](const sim::event& what) { return what.is(kind) && what.message == message; });
  };
  std::vector<std::string> lines;
  if (std::ranges::any_of(found.ran.events, [](const sim::event& what) { return what.is(facts::committed); })) {
    lines = {times(facts::committed) > 0 ? "committed" : "not committed",
             fmt::format("publishes: {}", times(facts::published)), fmt::format("effects: {}", times(facts::applied))};
  }
  std::map<sim::node_id, const sim::event*> last_calls;
  for (const sim::event& each : so_far) {
    if (each.message == message && each.kind->direction != sim::event_kind::call::none) {
      last_calls[each.node] = &each;
    }
  }
  for (const auto& [node, last] : last_calls) {
    lines.push_back(fmt::format("{}, last: {}", names.label(node), describe(*last, found.planned, names)));
  }
  return lines;
}

}  // namespace

timeline timeline_of(const scenario& subject, const sim::plan& planned, const std::vector<std::size_t>& claims) {
  arrival_log arrivals;
  const sim::outcome ran =
      run(*subject.model, planned,
          {.watch = [](const sim::deployment& /*now*/, std::size_t /*position*/) {}, .calls = &arrivals});
  drawn_run drawn{planned, ran, subject.names, {}, arrivals.among(ran.sites)};
  for (const std::size_t each : claims) {
    drawn.claims.emplace_back(subject.family->claims[each].name, each);
  }
  timeline made = rows_of(drawn);
  choose_messages(made);

  // Evidence is slow to collect, so a second run collects it only for the rows that are kept. A row shows the state
  // after its whole task, because a server may record an event before or after it changes its data.
  auto next = made.rows.begin();
  std::vector<std::vector<std::string>> now;
  const auto watch = [&](const sim::deployment& deployment, std::size_t position) {
    if (next != made.rows.end() && next->position <= position) {
      now.clear();
      std::ranges::transform(made.messages, std::back_inserter(now),
                             [&deployment](sim::message_id id) { return deployment.evidence(id); });
    }
    for (; next != made.rows.end() && next->position <= position; ++next) {
      show(now, *next, made);
    }
  };
  run(*subject.model, planned, {.watch = watch});
  std::for_each(next, made.rows.end(), [&](timeline::row& closing) { show(now, closing, made); });
  return made;
}

timeline timeline_of(const sim::counterexample& found, const sim::labels& names, const report& summary,
                     std::size_t claim) {
  timeline made = rows_of({found.planned, found.ran, names, {{summary.claims[claim].claim.name, claim}}});
  made.diagnosis = diagnosis_lines(found, claim);
  choose_messages(made);
  for (timeline::row& each : made.rows) {
    const auto so_far = std::span(found.ran.events).first(std::min(each.position, found.ran.events.size()));
    std::vector<std::vector<std::string>> now;
    for (const sim::message_id message : made.messages) {
      now.push_back(facts_about(message, so_far, found, names));
    }
    show(now, each, made);
  }
  return made;
}

}  // namespace outboxlab::reports
