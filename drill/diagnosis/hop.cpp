#include "drill/diagnosis/hop.hpp"

namespace outboxlab::drill {

step_list steps_where(const trace& all, const std::function<bool(const step&)>& is_wanted) {
  step_list found;
  for (const step& each : all) {
    if (each.is != step::act::fault && is_wanted(each)) {
      found.push_back(&each);
    }
  }
  return found;
}

hop::hop(step_list own, const trace& whole_run, const trace& usual_run)
    : program(own.front()->program), now(whole_run), usual(usual_run), usual_steps(std::move(own)) {
  using act = step::act;
  for (const step* each : usual_steps) {
    if (each->is == act::take && take == nullptr) {
      take = each;
    } else if (each->is == act::acknowledge) {
      settle = each;
    } else if (each->is == act::publish || (each->done_at && (each->is == act::write || each->is == act::request))) {
      work.push_back(each);
    }
  }
  // A program that polls a table settles a row by its last write there, such as "mark as sent".
  if (take != nullptr && take->made.is_poll && settle == nullptr) {
    const auto last = std::find_if(work.rbegin(), work.rend(), [this](const step* each) {
      return each->server == take->server && each->is != act::publish;
    });
    if (last != work.rend()) {
      settle = *last;
      work.erase(std::next(last).base());
    }
  }
  // A recovery may take the message by a call of its own, such as a claim of pending entries.
  takes = steps_where(now, [this](const step& each) {
    return take != nullptr && each.is == act::take && each.program == program && each.server == take->server &&
           (each.made.name == take->made.name ||
            std::ranges::count(usual, each.made.name, [](const step& one) { return one.made.name; }) == 0);
  });
}

step_list hop::tries_of(const step& usual_step) const {
  return steps_where(now, [&usual_step](const step& each) {
    return each.program == usual_step.program && each.is == usual_step.is && each.made.name == usual_step.made.name;
  });
}

step_list hop::successes_of(const step& usual_step) const {
  step_list found = tries_of(usual_step);
  // An acknowledgement counts once it is sent, as not every broker answers it.
  std::erase_if(
      found, [](const step* each) { return each->is == step::act::acknowledge ? each->has_failed : !each->done_at; });
  return found;
}

std::size_t hop::usual_times(const step& usual_step) const {
  return static_cast<std::size_t>(
      std::ranges::count(work, usual_step.made.name, [](const step* each) { return each->made.name; }));
}

const step* hop::trouble_between(std::size_t from, std::size_t to) const {
  const auto found = std::ranges::find_if(now, [&](const step& each) {
    return each.program == program && each.at >= from && each.at < to &&
           (each.has_failed || each.is == step::act::fault);
  });
  return found != now.end() ? &*found : nullptr;
}

bool hop::has_ended_between(std::size_t from, std::size_t to) const {
  return std::ranges::any_of(now, [&](const step& each) {
    return each.program == program && each.at >= from && each.at < to && each.ends_program;
  });
}

std::vector<hop> hops_of(const trace& now, const trace& usual) {
  std::vector<step_list> parts;
  std::map<std::string, std::size_t> latest_part;
  for (const step& each : usual) {
    const auto [part, is_first] = latest_part.try_emplace(each.program);
    if (is_first || (each.is == step::act::take && each.made.name != parts[part->second].front()->made.name)) {
      part->second = parts.size();
      parts.emplace_back();
    }
    parts[part->second].push_back(&each);
  }
  std::vector<hop> hops;
  for (step_list& each : parts) {
    if (hop made(std::move(each), now, usual); !made.work.empty() || made.settle != nullptr) {
      hops.push_back(std::move(made));
    }
  }
  return hops;
}

}  // namespace outboxlab::drill
