#include "reports/timeline_rows.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "files/output/counts.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::reports {
namespace {

using namespace std::chrono_literals;
using row_sort = timeline::sort;

/// The kind of event that ends a fault of this name, or null if the fault has no such end.
const sim::event_kind* end_of_fault(std::string_view name) {
  static const std::map<std::string_view, const sim::event_kind*> ends{{"crash", &sim::events::restarted},
                                                                       {"pause", &sim::events::resumed},
                                                                       {"netsplit", &sim::events::reconnected},
                                                                       {"clock-skew", &sim::events::clock_corrected}};
  const auto found = ends.find(name);
  return found != ends.end() ? found->second : nullptr;
}

class row_builder {
 public:
  explicit row_builder(const drawn_run& run) : run_(run), events_(run.ran.events), sites_(run.ran.sites) {}

  timeline build() && {
    std::size_t site = 0;
    for (std::size_t index = 0; index <= events_.size(); ++index) {
      for (; site < run_.arrived.size() && sites_[site].after_events == index; ++site) {
        add_arrow(site);
      }
      if (index < events_.size()) {
        add_event(index, index + 1 + site);
      }
      for (const auto& [name, claim] : run_.claims) {
        if (run_.ran.claims[claim].proof.culprit.value_or(events_.size()) == index) {
          add_violation(name, run_.ran.claims[claim].proof, index + 1 + site);
        }
      }
    }
    shorten();
    choose_lanes();
    add_bars();
    return std::move(made_);
  }

 private:
  /// A fault that lasts for a while. `from` and `to` are positions in the run, as in `timeline::row`.
  struct outage {
    sim::node_id node;
    std::string_view what;
    std::size_t from;
    std::size_t to = SIZE_MAX;
  };

  void add(timeline::row next) {
    if (!made_.rows.empty() && next.time - made_.rows.back().time >= 1s) {
      const timeline::row last = made_.rows.back();
      made_.rows.push_back({row_sort::quiet,
                            last.time + (next.time - last.time) / 2,
                            last.from,
                            last.from,
                            sim::rounded_text(next.time - last.time) + " later",
                            {},
                            last.position});
    }
    made_.rows.push_back(std::move(next));
  }

  [[nodiscard]] const sim::fault* fault_at(std::size_t index) const {
    const bool is_fault = index < events_.size() && events_[index].is(sim::events::fault);
    return is_fault ? &run_.planned.faults[static_cast<std::size_t>(events_[index].value)] : nullptr;
  }

  [[nodiscard]] bool is_out_of_reach(sim::node_id node) const {
    return std::ranges::any_of(outages_, [node](const outage& each) {
      return each.node == node && each.to == SIZE_MAX && (each.what == "crash" || each.what == "netsplit");
    });
  }

  /// Adds the arrow for a request or a reply. A reply is drawn only if it carries the message, as a poll's reply does,
  /// or if it has a fault or is lost.
  void add_arrow(std::size_t index) {
    const sim::site& passed = sites_[index];
    const sim::fault* next = fault_at(passed.after_events);
    const bool faulted =
        next != nullptr && same_point(next->at, passed.at) && events_[passed.after_events].time == passed.time;
    const bool is_reply = passed.at->where == sim::point::place::reply;
    const bool lost = !is_reply
                          ? !run_.arrived[index]
                          : is_out_of_reach(passed.passer) || is_out_of_reach(passed.server) ||
                                (faulted && (next->kind == &sim::faults::drop || next->kind == &sim::faults::crash ||
                                             next->kind == &sim::faults::netsplit));
    const auto call = std::tuple(passed.passer, passed.server, passed.at->wording, passed.message);
    if (passed.at->where == sim::point::place::step || (is_reply && asked_.erase(call) > 0 && !faulted && !lost)) {
      return;
    }
    if (!is_reply) {
      asked_.insert(call);
    }
    const std::string what = run_.names.fill(passed.at->wording, {.message = passed.message});
    add({row_sort::arrow, passed.time, number(is_reply ? passed.server : passed.passer),
         number(is_reply ? passed.passer : passed.server), is_reply ? "answer to " + what : what, passed.message,
         passed.after_events + index + 1, lost});
    if (!is_reply) {
      move_ahead_of_crash(passed.passer);
    }
  }

  /// Moves the newest arrow above its sender's crash. The history has the crash first, but the request still went out.
  void move_ahead_of_crash(sim::node_id sender) {
    for (const outage& each : outages_) {
      if (each.node == sender && each.what == "crash" && each.to == SIZE_MAX) {
        const auto crash = std::ranges::lower_bound(made_.rows, each.from, {}, &timeline::row::position);
        std::rotate(crash, made_.rows.end() - 1, made_.rows.end());
        crash->position = each.from - 1;
      }
    }
  }

  void add_event(std::size_t index, std::size_t position) {
    const sim::event& what = events_[index];
    const sim::fault* fault = fault_at(index);
    if (fault != nullptr && end_of_fault(fault->kind->name) != nullptr) {
      outages_.push_back({what.node, fault->kind->name, position});
    }
    for (outage& each : outages_) {
      if (each.node == what.node && what.is(*end_of_fault(each.what))) {
        each.to = std::min(each.to, position);
      }
    }
    if (what.kind->direction != sim::event_kind::call::none) {
      const bool is_outgoing = what.kind->direction == sim::event_kind::call::outgoing;
      const std::size_t own = number(what.node);
      const auto peer = static_cast<std::size_t>(what.value);
      add({row_sort::arrow, what.time, is_outgoing ? own : peer, is_outgoing ? peer : own,
           describe(what, run_.planned, run_.names), what.message, position});
    } else if (what.kind->matters != sim::weight::silent) {
      add({fault != nullptr ? row_sort::fault : row_sort::note, what.time, number(what.node), number(what.node),
           describe(what, run_.planned, run_.names), what.message, position, false, what.other});
    }
  }

  void add_violation(std::string_view claim, const sim::violation& proof, std::size_t position) {
    const std::size_t lane = made_.rows.empty() ? 0 : made_.rows.back().from;
    made_.rows.push_back(
        {row_sort::violation, made_.rows.empty() ? 0s : made_.rows.back().time, lane, lane,
         fmt::format("{} is violated: {}", claim, sentence_of(proof, events_, run_.planned, run_.names)),
         proof.what.message, position});
  }

  /// Cuts the timeline to about `most_rows`. It keeps the rows nearest to the start, the end, a fault or a violation.
  void shorten() {
    std::vector<timeline::row>& rows = made_.rows;
    if (rows.size() <= most_rows) {
      return;
    }
    std::vector<std::size_t> distances(rows.size());
    for (std::size_t index = 1; index + 1 < rows.size(); ++index) {
      const bool is_landmark = rows[index].is == row_sort::fault || rows[index].is == row_sort::violation;
      distances[index] = is_landmark ? 0 : distances[index - 1] + 1;
    }
    for (std::size_t index = rows.size() - 1; index-- > 0;) {
      distances[index] = std::min(distances[index], distances[index + 1] + 1);
    }
    std::vector<std::size_t> sorted = distances;
    std::ranges::nth_element(sorted, sorted.begin() + most_rows);
    const std::size_t too_far = std::max<std::size_t>(sorted[most_rows], 1);

    std::vector<timeline::row> kept;
    for (std::size_t index = 0, gap = 0; index < rows.size(); ++index) {
      if (distances[index] >= too_far) {
        ++gap;
        continue;
      }
      if (gap > 0) {
        const timeline::row last = kept.back();
        made_.rows_left_out += gap;
        kept.push_back({row_sort::quiet,
                        last.time,
                        last.from,
                        last.from,
                        counted(std::exchange(gap, 0), "row") + " left out",
                        {},
                        last.position});
      }
      kept.push_back(std::move(rows[index]));
    }
    rows = std::move(kept);
  }

  /// Gives each node a lane, and replaces the node numbers in the rows with lane numbers.
  void choose_lanes() {
    for (const timeline::row& each : made_.rows) {
      lane_of_[each.from] = lane_of_[each.to] = 0;
    }
    for (auto& [node, lane] : lane_of_) {
      lane = made_.lanes.size();
      made_.lanes.push_back(run_.names.nodes[node]);
    }
    for (timeline::row& each : made_.rows) {
      std::tie(each.from, each.to) = std::pair(lane_of_[each.from], lane_of_[each.to]);
    }
  }

  /// Adds the bars. A fault's bar is placed by event order, not by time, as many events can share the fault's instant.
  void add_bars() {
    const auto add_bar = [this](sim::node_id node, std::string_view what, auto from, auto to, auto place_of) {
      const auto first = std::ranges::lower_bound(made_.rows, from, {}, place_of) - made_.rows.begin();
      const auto end = std::ranges::upper_bound(made_.rows, to, {}, place_of) - made_.rows.begin();
      if (from < to && first < end && lane_of_.contains(number(node))) {
        made_.bars.push_back(
            {lane_of_[number(node)], what, static_cast<std::size_t>(first), static_cast<std::size_t>(end - 1)});
      }
    };
    for (const sim::span& each : run_.ran.spans) {
      add_bar(each.holder, each.what, each.from, each.to, &timeline::row::time);
    }
    for (const outage& each : outages_) {
      add_bar(each.node, each.what, each.from, each.to, &timeline::row::position);
    }
  }

  const drawn_run& run_;
  const sim::history& events_;
  const std::vector<sim::site>& sites_;
  timeline made_;
  std::vector<outage> outages_;
  std::set<std::tuple<sim::node_id, sim::node_id, std::string, sim::message_id>> asked_;
  std::map<std::size_t, std::size_t> lane_of_;
};

}  // namespace

timeline rows_of(const drawn_run& run) { return row_builder(run).build(); }

}  // namespace outboxlab::reports
