#include "scenarios/report/timeline.hpp"

#include <fmt/format.h>

#include "model/sagas/ids.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::scenarios {
namespace {

using namespace std::chrono_literals;
using row_sort = timeline::sort;

class timeline_builder {
 public:
  timeline_builder(const scenario& subject, const sim::plan& planned) : subject_(subject), plan_(planned) {}

  timeline build(const std::vector<std::size_t>& claims) && {
    watch_run();
    auto site = ran_.sites.begin();
    for (std::size_t index = 0; index <= ran_.events.size(); ++index) {
      for (; site != ran_.sites.end() && site->after_events == index; ++site) {
        add_arrow(*site);
      }
      if (index < ran_.events.size()) {
        add_event(index);
      }
      for (const std::size_t claim : claims) {
        if (ran_.claims[claim].proof.culprit.value_or(ran_.events.size()) == index) {
          add_violation(claim, index);
        }
      }
    }
    shorten();
    choose_lanes();
    add_bars();
    return std::move(made_);
  }

 private:
  void watch_run() {
    std::set<sim::message_id> derived;
    for (const sim::event& each : subject_.system ? run(*subject_.model, plan_).events : sim::history()) {
      if (model::sagas::emission_of(each.message)) {
        derived.insert(each.message);
      }
    }
    for (const sim::request& each : plan_.requests) {
      for (std::size_t offset = 0; offset < each.messages; ++offset) {
        made_.messages.push_back(sim::to_id<sim::message_id>(number(each.id) + offset));
      }
      std::ranges::copy_if(derived, std::back_inserter(made_.messages),
                           [&](sim::message_id id) { return request_of(id) == each.id; });
      if (made_.messages.size() >= most_messages_followed) {
        made_.messages.resize(most_messages_followed);
        break;
      }
    }
    const auto watch = [this](const sim::deployment& deployment, const sim::history& events) {
      timeline::state now{events.size(), {}};
      std::ranges::transform(made_.messages, std::back_inserter(now.evidence),
                             [&deployment](sim::message_id id) { return deployment.evidence(id); });
      if (made_.states.empty() || made_.states.back().evidence != now.evidence) {
        made_.states.push_back(std::move(now));
      }
    };
    ran_ = run(*subject_.model, plan_, {.watch = watch});
  }

  void add(timeline::row next) {
    if (!made_.rows.empty() && next.time - made_.rows.back().time >= 1s) {
      const timeline::row last = made_.rows.back();
      made_.rows.push_back({row_sort::quiet,
                            last.time + (next.time - last.time) / 2,
                            last.from,
                            last.from,
                            sim::rounded_text(next.time - last.time) + " later",
                            {},
                            last.events_so_far});
    }
    made_.rows.push_back(std::move(next));
  }

  [[nodiscard]] const sim::fault* fault_at(std::size_t index) const {
    const bool is_fault = index < ran_.events.size() && ran_.events[index].is(sim::events::fault);
    return is_fault ? &plan_.faults[static_cast<std::size_t>(ran_.events[index].value)] : nullptr;
  }

  /// A reply is drawn only if it carries the message, as a poll's does, or if a fault strikes it.
  void add_arrow(const sim::site& passed) {
    const sim::fault* next = fault_at(passed.after_events);
    const bool struck =
        next != nullptr && same_point(next->at, passed.at) && ran_.events[passed.after_events].time == passed.time;
    const bool is_reply = passed.at->where == sim::point::place::reply;
    const auto call = std::tuple(passed.passer, passed.server, passed.at->wording, passed.message);
    if (passed.at->where == sim::point::place::step || (is_reply && asked_.erase(call) > 0 && !struck)) {
      return;
    }
    if (!is_reply) {
      asked_.insert(call);
    }
    const std::string what = subject_.names.fill(passed.at->wording, {.message = passed.message});
    add({row_sort::arrow, passed.time, number(is_reply ? passed.server : passed.passer),
         number(is_reply ? passed.passer : passed.server), is_reply ? "answer to " + what : what, passed.message,
         passed.after_events, struck && next->kind == &sim::faults::drop});
  }

  void add_event(std::size_t index) {
    const sim::event& what = ran_.events[index];
    if (what.kind->matters != sim::weight::silent) {
      add({fault_at(index) != nullptr ? row_sort::fault : row_sort::note, what.time, number(what.node),
           number(what.node), describe(what, plan_, subject_.names), what.message, index + 1});
    }
  }

  void add_violation(std::size_t claim, std::size_t index) {
    const sim::event& what = ran_.claims[claim].proof.what;
    const std::size_t lane = made_.rows.empty() ? 0 : made_.rows.back().from;
    made_.rows.push_back({row_sort::violation, made_.rows.empty() ? 0s : made_.rows.back().time, lane, lane,
                          fmt::format("{} is violated: {}", subject_.family->claims[claim].name,
                                      subject_.names.fill(what.kind->wording, what)),
                          what.message, index + 1});
  }

  void shorten() {
    std::vector<timeline::row>& rows = made_.rows;
    if (rows.size() > most_rows) {
      const auto first = rows.begin() + most_rows / 2;
      const auto kept_end = std::remove_if(first + 1, rows.end() - most_rows / 2,
                                           [](const auto& each) { return each.is != row_sort::violation; });
      *first = {row_sort::quiet,
                first->time,
                first->from,
                first->from,
                fmt::format("{} rows left out", rows.end() - most_rows / 2 - kept_end + 1),
                {},
                first->events_so_far};
      rows.erase(kept_end, rows.end() - most_rows / 2);
    }
  }

  /// Until now, rows have held node numbers.
  void choose_lanes() {
    for (const timeline::row& each : made_.rows) {
      lane_of_[each.from] = lane_of_[each.to] = 0;
    }
    for (auto& [node, lane] : lane_of_) {
      lane = made_.lanes.size();
      made_.lanes.push_back(subject_.names.nodes[node]);
    }
    for (timeline::row& each : made_.rows) {
      std::tie(each.from, each.to) = std::pair(lane_of_[each.from], lane_of_[each.to]);
    }
  }

  void add_bars() {
    std::vector<sim::span> spans = ran_.spans;
    for (std::size_t index = 0; index < ran_.events.size(); ++index) {
      if (const sim::fault* what = fault_at(index);
          what != nullptr && what->kind->strikes == sim::fault_kind::victim::node) {
        spans.push_back({ran_.events[index].node, what->kind->name, ran_.events[index].time,
                         ran_.events[index].time + what->length});
      }
    }
    for (const sim::span& each : spans) {
      const auto first = std::ranges::lower_bound(made_.rows, each.from, {}, &timeline::row::time) - made_.rows.begin();
      const auto end = std::ranges::upper_bound(made_.rows, each.to, {}, &timeline::row::time) - made_.rows.begin();
      if (each.from < each.to && first < end && lane_of_.contains(number(each.holder))) {
        made_.bars.push_back({lane_of_[number(each.holder)], each.what, static_cast<std::size_t>(first),
                              static_cast<std::size_t>(end - 1)});
      }
    }
  }

  const scenario& subject_;
  const sim::plan& plan_;
  sim::outcome ran_;
  timeline made_;
  std::set<std::tuple<sim::node_id, sim::node_id, std::string, sim::message_id>> asked_;
  std::map<std::size_t, std::size_t> lane_of_;
};

}  // namespace

timeline timeline_of(const scenario& subject, const sim::plan& planned, const std::vector<std::size_t>& claims) {
  return timeline_builder(subject, planned).build(claims);
}

}  // namespace outboxlab::scenarios
