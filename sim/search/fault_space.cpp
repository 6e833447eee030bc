#include "sim/search/fault_space.hpp"

#include <algorithm>
#include <cmath>

namespace outboxlab::sim {
namespace {

using namespace std::chrono_literals;

std::vector<duration> sorted_up_to(std::vector<duration> lengths, duration longest) {
  std::erase_if(lengths, [longest](duration each) { return each <= 0s || each > longest; });
  std::ranges::sort(lengths);
  lengths.erase(std::unique(lengths.begin(), lengths.end()), lengths.end());
  return lengths;
}

std::vector<duration> timers_of(const experiment& tried) { return sorted_up_to(tried.system().timers, never); }

std::vector<std::optional<node_id>> targets_of(const outline& system, const fault_kind& kind) {
  std::vector<std::optional<node_id>> targets;
  for (const auto& [listed, target] : system.fault_targets) {
    if (listed == &kind) {
      targets.push_back(target);
    }
  }
  return targets.empty() ? std::vector{system.node_named(kind.fixed_victim)} : targets;
}

/// Whether the fault delays a reply beyond the caller's timeout, which has the same effect as losing the reply.
bool is_as_good_as_lost(const fault& what, const site& here) {
  return what.kind == &faults::delay && here.at->where == point::place::reply && what.length > here.timeout;
}

}  // namespace

duration rounded_up(duration length) {
  const duration unit = length >= 24h ? 1h : length >= 1h ? 1min : length >= 1min ? 1s : duration{1};
  duration step = unit;
  while (length / step >= 100) {
    step *= 10;
  }
  return (length + step - duration{1}) / step * step;
}

std::vector<duration> coarse_ladder(const experiment& tried) {
  const std::vector<duration> timers = timers_of(tried);
  std::vector<duration> lengths{tried.bounds.longest};
  if (!timers.empty()) {
    lengths.push_back(rounded_up(timers.front() / 2));
  }
  for (const duration timer : timers) {
    lengths.push_back(rounded_up(timer + timer / 4));
  }
  return sorted_up_to(lengths, tried.bounds.longest);
}

std::vector<duration> fine_ladder(const experiment& tried) {
  std::vector<duration> lengths = coarse_ladder(tried);
  duration previous = 10us;
  for (const duration timer : timers_of(tried)) {
    const double between = std::sqrt(static_cast<double>(previous.count()) * static_cast<double>(timer.count()));
    lengths.push_back(rounded_up(duration{std::llround(between)}));
    lengths.push_back(rounded_up(timer - timer / 8));
    previous = timer;
  }
  return sorted_up_to(lengths, tried.bounds.longest);
}

std::vector<duration> race_ladder(const experiment& tried) {
  const std::vector<duration> timers = timers_of(tried);
  const duration shortest = timers.empty() ? 1s : timers.front();
  return sorted_up_to({2ms, rounded_up(shortest / 4), rounded_up(shortest / 2), rounded_up(shortest * 3 / 4)},
                      rounded_up(shortest * 3 / 4));
}

std::uint32_t occurrence(const outcome& ran, std::size_t site) {
  const auto& here = ran.sites[site];
  const auto same = [&here](const auto& each) { return *each.at == *here.at && each.message == here.message; };
  return static_cast<std::uint32_t>(std::ranges::count_if(std::span(ran.sites).first(site + 1), same));
}

std::optional<std::size_t> site_of_last_fault(const plan& planned, const outcome& ran) {
  if (planned.faults.empty() || planned.faults.back().scripted) {
    return std::nullopt;
  }
  const fault& last = planned.faults.back();
  std::uint32_t passes = 0;
  const auto found = std::ranges::find_if(ran.sites, [&](const site& each) {
    return *each.at == *last.at && each.message == last.message && ++passes == last.nth;
  });
  return found != ran.sites.end() ? std::optional(static_cast<std::size_t>(found - ran.sites.begin())) : std::nullopt;
}

std::size_t first_site_after_faults(const plan& planned, const outcome& ran) {
  return std::min(site_of_last_fault(planned, ran).value_or(0) + 1, ran.sites.size());
}

bool too_deep(const outcome& ran, std::size_t site) {
  const auto& here = ran.sites[site];
  const auto same = [&here](const auto& each) {
    return *each.at == *here.at && each.message == here.message && each.passer == here.passer &&
           each.server == here.server;
  };
  return std::ranges::count_if(std::span(ran.sites).first(site + 1), same) > deepest_occurrence;
}

// Node faults hit a client between its calls, and a server when a request arrives. A crash can also hit a server just
// before its reply leaves.
void add_faults_at(const outline& system, const outcome& ran, std::size_t site, const fault_kind& kind,
                   std::vector<fault>& out) {
  const auto& here = ran.sites[site];
  const point::place where = here.at->where;
  if (!fits(kind, here.at)) {
    return;
  }
  const auto add = [&](std::optional<node_id> target) {
    out.push_back(
        {.kind = &kind, .at = here.at, .message = here.message, .nth = occurrence(ran, site), .target = target});
  };

  if (&kind == &faults::clock_skew) {
    // Only the nodes that read their wall clock can be affected.
    if (where == point::place::step) {
      std::ranges::for_each(ran.wall_clock_users, add);
    }
  } else if (kind.acts_on == fault_kind::victim::node) {
    if (where != point::place::request) {
      add(std::nullopt);
    }
    if (where == point::place::request || (where == point::place::reply && &kind == &faults::crash)) {
      add(here.server);
    }
  } else if (kind.acts_on != fault_kind::victim::deployment || where == point::place::step) {
    std::ranges::for_each(targets_of(system, kind), add);
  }
}

std::vector<fault> every_fault_at(const outline& system, const outcome& ran, std::size_t site, const fault_menu& menu,
                                  pruning mode) {
  std::vector<fault> kinds_and_targets;
  if (menu.allows(*ran.sites[site].at) && !too_deep(ran, site)) {
    for (const fault_kind* kind : menu.kinds) {
      add_faults_at(system, ran, site, *kind, kinds_and_targets);
    }
  }
  bool loss_listed = std::ranges::count(kinds_and_targets, &faults::drop, &fault::kind) > 0;
  std::vector<fault> all;
  for (fault each : kinds_and_targets) {
    for (const duration length : std::span(menu.lengths).first(each.kind->has_length ? menu.lengths.size() : 1)) {
      each.length = each.kind->has_length ? length : duration{};
      if (mode == pruning::off || !is_as_good_as_lost(each, ran.sites[site]) || !std::exchange(loss_listed, true)) {
        all.push_back(each);
      }
    }
  }
  return all;
}

std::vector<fault> faults_from(const outline& system, const outcome& ran, std::size_t first_site,
                               const fault_menu& menu) {
  std::vector<fault> all;
  for (std::size_t site = first_site; site < ran.sites.size(); ++site) {
    std::ranges::copy(every_fault_at(system, ran, site, menu, pruning::on), std::back_inserter(all));
  }
  return all;
}

}  // namespace outboxlab::sim
