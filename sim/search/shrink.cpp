#include "sim/search/shrink.hpp"

#include <algorithm>
#include <future>
#include <numeric>

#include "sim/search/fault_space.hpp"

namespace outboxlab::sim {
namespace {

bool names(const fault& what, const request& work) {
  const message_id about = request_of(what.message);
  return about >= work.id && number(about) < number(work.id) + work.messages;
}

plan renumbered(const plan& planned) {
  plan edited = planned;
  std::size_t next = 1;
  for (request& work : edited.requests) {
    for (std::size_t index = 0; index < planned.faults.size(); ++index) {
      if (const fault& each = planned.faults[index]; names(each, work)) {
        edited.faults[index].message = to_id<message_id>(number(each.message) - number(work.id) + next);
      }
    }
    work.id = to_id<message_id>(next);
    next += work.messages;
  }
  return edited;
}

/// Drops requests from the end of the plan for as long as it still fails and has more than `most` requests.
plan without_last_requests(plan failing, std::size_t most, const plan_test& fails) {
  for (std::size_t passing = 0; failing.requests.size() > std::max(most, passing + 1);) {
    plan fewer = failing;
    fewer.requests.resize(std::midpoint(passing, failing.requests.size()));
    if (fails(fewer)) {
      failing = std::move(fewer);
    } else {
      passing = fewer.requests.size();
    }
  }
  return failing;
}

std::vector<plan>::iterator first_failing_of_all_at_once(std::vector<plan>& plans, const plan_test& fails) {
  std::vector<std::future<bool>> running;
  for (const plan& each : plans) {
    running.push_back(std::async(std::launch::async, fails, each));
  }
  return plans.begin() + (std::ranges::find_if(running, &std::future<bool>::get) - running.begin());
}

class simplifier {
 public:
  simplifier(const experiment& tried, const plan& planned) : tried_(tried), plan_(planned) {}

  std::vector<plan> list() && {
    if (!tried_.runner->repeats()) {
      return std::move(*this).list_few();
    }
    drop_requests();
    drop_faults();
    simplify_faults();
    simplify_requests();
    renumber();
    return std::move(smaller_);
  }

 private:
  /// Lists only the plans with fewer parts, because a real run takes seconds. Each plan numbers its messages from 1.
  std::vector<plan> list_few() && {
    offer([this](plan& edited) {
      std::erase_if(edited.requests, [this](const request& work) {
        return std::ranges::none_of(plan_.faults, [&work](const fault& each) { return names(each, work); });
      });
    });
    drop_requests();
    drop_faults();
    std::erase_if(smaller_, [this](const plan& each) {
      return each.requests.empty() || (each.faults.empty() && !plan_.faults.empty());
    });
    std::ranges::transform(smaller_, smaller_.begin(), renumbered);
    return std::move(smaller_);
  }

  template <class Edit>
  void offer(Edit edit) {
    plan edited = plan_;
    edit(edited);
    if (edited != plan_) {
      smaller_.push_back(std::move(edited));
    }
  }

  void drop_requests() {
    const auto total = std::ssize(plan_.requests);
    for (auto count = total / 2; count > 0; count /= 2) {
      for (std::ptrdiff_t first = 0; first + count <= total; first += count) {
        offer([&](plan& edited) {
          const auto begin = edited.requests.begin() + first;
          std::erase_if(edited.faults, [&](const fault& each) {
            return !each.scripted && std::any_of(begin, begin + count, [&](auto& work) { return names(each, work); });
          });
          edited.requests.erase(begin, begin + count);
        });
      }
    }
  }

  void drop_faults() {
    for (std::ptrdiff_t index = 0; index < std::ssize(plan_.faults); ++index) {
      if (!plan_.faults.begin()[index].scripted) {
        offer([index](plan& edited) { edited.faults.erase(edited.faults.begin() + index); });
      }
    }
  }

  void simplify_faults() {
    const bool may_crash = tried_.bounds.allows(faults::crash);
    const std::vector<duration> ladder = coarse_ladder(tried_);
    for (std::size_t index = 0; index < plan_.faults.size(); ++index) {
      const fault& now = plan_.faults[index];
      if (now.scripted) {
        continue;
      }
      // Moving a fault to an earlier message often lets a later request be dropped.
      for (const request& work : plan_.requests) {
        if (work.id < request_of(now.message)) {
          offer([&](plan& edited) { edited.faults[index].message = derived_id(work.id, serial_of(now.message)); });
        }
      }
      offer([&](plan& edited) { edited.faults[index].nth = 1; });
      move_to_steps(index, ladder);
      if (may_crash && (now.kind == &faults::pause || now.kind == &faults::netsplit)) {
        offer([&](plan& edited) { edited.faults[index].kind = &faults::crash; });
      }
      for (const duration length : now.kind == &faults::race ? race_ladder(tried_) : ladder) {
        if (length < now.length) {
          offer([&](plan& edited) { edited.faults[index].length = length; });
        }
      }
    }
  }

  void move_to_steps(std::size_t index, const std::vector<duration>& ladder) {
    const fault& now = plan_.faults[index];
    if (now.at == nullptr || now.at->where == point::place::step) {
      return;
    }
    for (const fault_kind* kind : tried_.bounds.kinds) {
      if (kind != &faults::crash && kind != &faults::pause) {
        continue;
      }
      for (const point* step : tried_.system().steps) {
        const duration length = now.kind->has_length ? now.length : ladder.back();
        offer([&](plan& edited) {
          edited.faults[index] = {.kind = kind, .at = step, .message = now.message, .length = length};
        });
      }
    }
  }

  void simplify_requests() {
    if (plan_.requests.empty()) {
      return;
    }
    const instant start = plan_.requests.front().at;
    const key_id lowest_key = std::ranges::min(plan_.requests, {}, &request::key).key;
    const node_id lowest_node = std::ranges::min(plan_.requests, {}, &request::node).node;
    offer([&](plan& edited) {
      for (request& work : edited.requests) {
        work.at -= std::min(start, work.at);
      }
    });
    offer([&](plan& edited) {
      for (request& work : edited.requests) {
        work.key = to_id<key_id>(number(work.key) - number(lowest_key));
      }
    });
    for (std::size_t index = 0; index < plan_.requests.size(); ++index) {
      offer([&](plan& edited) { edited.requests[index].kind = edited.requests[index].affects = 0; });
      drop_choices(index);
      offer([&](plan& edited) { edited.requests[index].key = {}; });
      offer([&](plan& edited) { edited.requests[index].node = lowest_node; });
      bring_forward(index);
    }
  }

  void drop_choices(std::size_t index) {
    offer([&](plan& edited) { edited.requests[index].choices = {}; });
    const std::vector<std::size_t> ways = plan_.requests[index].choices.ways();
    for (std::ptrdiff_t dropped = 0; dropped < std::ssize(ways); ++dropped) {
      std::vector<std::size_t> fewer = ways;
      fewer.erase(fewer.begin() + dropped);
      offer([&](plan& edited) { edited.requests[index].choices = choice_list(fewer); });
    }
  }

  /// Shortens the gap before one request, and moves the later requests with it. The new gap is zero, a length from the
  /// ladder, or the old gap modulo a timer's period.
  void bring_forward(std::size_t index) {
    const duration gap = plan_.requests[index].at - (index == 0 ? instant{} : plan_.requests[index - 1].at);
    std::vector<duration> gaps = coarse_ladder(tried_);
    gaps.insert(gaps.begin(), duration{});
    // A race may need its request to come just before a poll.
    for (const duration timer : tried_.system().timers) {
      gaps.push_back(timer > duration{} ? gap % timer : gap);
    }
    for (const duration shorter : gaps) {
      if (shorter < gap) {
        offer([&](plan& edited) {
          for (request& work : std::span(edited.requests).subspan(index)) {
            work.at -= std::min(gap - shorter, work.at);
          }
        });
      }
    }
  }

  /// Closes the gaps between ids, so that the story is about m1 and m2. Does nothing if a scripted fault names an id.
  void renumber() {
    const auto pins_id = [](const fault& each) { return each.scripted && each.message != message_id::none; };
    if (std::ranges::any_of(plan_.faults, pins_id)) {
      return;
    }
    offer([this](plan& edited) { edited = renumbered(plan_); });
  }

  const experiment& tried_;
  const plan& plan_;
  std::vector<plan> smaller_;
};

}  // namespace

plan_size::plan_size(const plan& planned)
    : parts(planned.requests.size() + planned.faults.size()),
      faults(planned.fault_count()),
      faults_off_steps(static_cast<std::size_t>(
          std::ranges::count_if(planned.faults,
                                [](const fault& each) {
                                  return each.at != nullptr && (each.at->where != point::place::step || each.target);
                                }))),
      faults_but_crashes(static_cast<std::size_t>(
          std::ranges::count_if(planned.faults, [](const fault& each) { return each.kind != &faults::crash; }))) {}

std::vector<plan> smaller_plans(const experiment& tried, const plan& planned) {
  return simplifier(tried, planned).list();
}

plan shrink(const experiment& tried, plan failing, const plan_test& fails) {
  // The work below grows with the square of a plan's size.
  constexpr std::size_t most_requests = 40;
  failing = without_last_requests(std::move(failing), most_requests, fails);
  while (failing.requests.size() <= most_requests) {
    std::vector<plan> smaller = smaller_plans(tried, failing);
    const auto still_failing =
        tried.runner->repeats() ? std::ranges::find_if(smaller, fails) : first_failing_of_all_at_once(smaller, fails);
    if (still_failing == smaller.end()) {
      break;
    }
    failing = std::move(*still_failing);
  }
  return failing;
}

}  // namespace outboxlab::sim
