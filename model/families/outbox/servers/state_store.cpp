#include "model/families/outbox/servers/state_store.hpp"

#include <fmt/format.h>

#include "model/families/outbox/events.hpp"
#include "model/families/outbox/saga_probes.hpp"
#include "model/sagas/ids.hpp"

namespace outboxlab::model::outbox {

using database::ending;
using database::statement;
using sagas::state_id;

state_store::state_store(database::engine& engine, const topology& whole, std::size_t service, request_courses& courses)
    : host_(engine.host()),
      engine_(engine),
      whole_(*whole.system),
      service_(service),
      design_(whole.services[service].config),
      courses_(courses),
      rows_(engine) {}

std::optional<saga_step> state_store::take_step(statement& running, const trigger& by, std::uint16_t group) {
  const message_id request = by.cause.business;
  const state_row* found = rows_.find(running.in, number(request));
  const state_row before = found != nullptr ? *found : state_row{.key = by.cause.key};
  sagas::rule_filter matches{{}, {}, before.state, by.answered};
  if (by.kind == trigger_kind::message) {
    matches.message = whole_.emissions[sagas::emission_of(by.cause.id).value()].message;
  } else if (by.kind == trigger_kind::timeout) {
    matches.after = next_timeout_of(before);
  }
  const bool is_due =
      by.kind != trigger_kind::timeout || (matches.after > 0s && host_.has_reached(before.entered + matches.after));
  const bool fires = is_due && std::ranges::any_of(rules_, matches);

  // SELECT FOR UPDATE does not see an uncommitted insert. A rule waits for such a row only if it would insert it too.
  if ((found != nullptr || fires) && !rows_.lock(running.in, number(request))) {
    return std::nullopt;
  }
  // With no rule for its answer, the transaction fails, and so the call is made again.
  if (!fires && by.answered) {
    return saga_step{.goes_on = false};
  }
  if (!fires) {
    return pass_over(running, by, before.state, group);
  }
  if (const business_request& work = by.request;
      work.choices != sim::choice_list() || work.kind > request_kind::rollback) {
    courses_.try_emplace(request, request_course{work.choices, work.kind, work.affects});
  }

  const std::size_t chosen = choose(matches, request);
  const sagas::rule& fired = rules_[chosen];
  if (fired.on_answer && !by.answered) {
    return saga_step{.outside = fired.outside, .awaits_answer = true};
  }
  if (fired.on_answer == sagas::answer::unknown) {
    running.client.record({&events::unanswered, request});
  }
  state_row after = before;
  after.state = fired.set.value_or(before.state);
  after.outside = belief_after(fired, before.outside, whole_.services[service_]);
  after.entered = after.state != before.state ? host_.timestamp() : before.entered;
  after.elapsed = after.state != before.state ? 0s : std::max(before.elapsed, fired.after);
  if (by.kind == trigger_kind::timeout && before.timeouts <= sagas::most_timeouts) {
    ++after.timeouts;
  }
  rows_.write(number(request), after);
  record_at_end(running, by, chosen, before, after, group);
  return saga_step{.outside = by.answered ? sagas::outside_step::none : fired.outside,
                   .emitted = messages_of(fired, by.cause, running.in)};
}

std::size_t state_store::choose(const sagas::rule_filter& matches, message_id request) {
  std::size_t way =
      take_choice(courses_, request, static_cast<std::size_t>(std::ranges::count_if(rules_, matches)), host_);
  const auto is_chosen = [&](const sagas::rule& each) { return matches(each) && way-- == 0; };
  return static_cast<std::size_t>(std::ranges::find_if(rules_, is_chosen) - rules_.begin());
}

saga_step state_store::pass_over(statement& running, const trigger& by, state_id state, std::uint16_t group) {
  if (by.kind != trigger_kind::message) {
    return {.goes_on = by.kind == trigger_kind::timeout};
  }
  sim::event passed{
      &events::ignored, by.cause.id, by.cause.key, sagas::state_set().with(service_, state).packed, {}, group};
  if (design_.member.unmatched == unmatched_policy::retry) {
    passed.kind = &events::unmatched;
    running.client.record(passed);
    return {.goes_on = false};
  }
  engine_.enlist(running.in);
  running.in.on_end([&consumer = running.client, passed](ending how) {
    if (how == ending::committed) {
      consumer.record(passed);
    }
  });
  return {};
}

void state_store::record_at_end(statement& running, const trigger& by, std::size_t rule, const state_row& before,
                                const state_row& after, std::uint16_t group) {
  running.in.on_end([=, this, &writer = running.client, kind = by.kind, cause = by.cause](ending how) {
    if (how == ending::committed) {
      writer.record({&rule_probe(service_, rule), cause.business});
      if (kind == trigger_kind::message) {
        writer.record({&events::applied, cause.id, cause.key, 0, {}, group});
      } else if (kind == trigger_kind::timeout) {
        writer.record({&events::timed_out, cause.business, {}, rules_[rule].after.count()});
      }
      record_row(writer, events::moved, cause.business, before, after);
    } else if (how == ending::lost) {
      if (kind == trigger_kind::message) {
        host_.record({&events::effect_lost, cause.id, cause.key, 0, {}, group});
      }
      record_row(host_, events::moved_back, cause.business, after, before);
    }
  });
}

void state_store::record_row(sim::node& by, const sim::event_kind& move, message_id request, const state_row& from,
                             const state_row& to) {
  if (to.state != from.state) {
    by.record({&move, request, to.key, sagas::state_set().with(service_, to.state).packed});
  }
  if (to.outside.done != from.outside.done) {
    constexpr std::array kinds{&events::action_unwanted, &events::action_wanted, &events::action_revoked};
    const message_id action = sagas::action_id(request, service_);
    by.record({.kind = kinds.at(number(to.outside.done)), .message = action, .other = action});
  }
  if (const duration timeout = next_timeout_of(to); timeout > 0s) {
    deadlines_.emplace(to.entered + timeout, request);
  }
}

business_request state_store::messages_of(const sagas::rule& fired, const message& cause, database::session& in) {
  const auto course = courses_.find(cause.business);
  business_request emitted{
      .key = cause.key, .business = cause.business, .messages = static_cast<std::uint32_t>(fired.emits.size())};
  for (const std::size_t each : fired.emits) {
    const bool is_affected = course != courses_.end() && course->second.affects == each;
    const business_request special{.kind = is_affected ? course->second.kind : request_kind::commit};
    if (special.kind == request_kind::forget && design_.service.forget_rate > 0) {
      emitted.kind = request_kind::forget;
    }
    emitted.listed.push_back({.id = new_id(cause.business, each, in),
                              .key = cause.key,
                              .business = cause.business,
                              .defect = special.defect(),
                              .topic = static_cast<std::uint8_t>(whole_.topic_of(whole_.emissions[each]))});
  }
  emitted.id = emitted.listed.empty() ? message_id::none : emitted.listed.front().id;
  return emitted;
}

// Real programs make a new id for each attempt. The model does so only if a message can be sent before its commit,
// because only then does the id matter. Otherwise a retry reuses the id, so that the simulator can skip the retry loop.
// For the same reason, only the first few attempts get new ids.
message_id state_store::new_id(message_id request, std::size_t emission, database::session& in) {
  constexpr std::uint8_t most_attempts_told_apart = 8;
  const message_id first = sagas::emitted_id(request, emission, 0);
  id_count& count = ids_[first];
  const message_id id = sagas::emitted_id(request, emission, std::min<std::size_t>(count.used, sagas::most_repeats));
  const bool leaves_early = design_.has_halves() || design_.service.write == write_style::publish_then_commit;
  if (leaves_early && count.by_attempts < most_attempts_told_apart) {
    ++count.used;
    ++count.by_attempts;
    host_.changed();
    in.on_end([this, first](ending how) {
      if (how == ending::committed) {
        --ids_[first].by_attempts;
      }
    });
  } else {
    in.on_end([this, first](ending how) {
      if (how == ending::committed) {
        ++ids_[first].used;
      }
    });
  }
  return id;
}

duration state_store::next_timeout_of(const state_row& row) const {
  duration next = sim::never;
  for (const sagas::rule& each : rules_) {
    next = each.after > row.elapsed && each.fires_in(row.state) ? std::min(next, each.after) : next;
  }
  return next != sim::never ? next : 0s;
}

message state_store::find_timeout(statement& running) {
  running.rows = 0;
  for (; !deadlines_.empty(); deadlines_.erase(deadlines_.begin())) {
    const auto [due, request] = *deadlines_.begin();
    const state_row* row = rows_.committed().find(number(request));
    if (row == nullptr || next_timeout_of(*row) == 0s || row->entered + next_timeout_of(*row) != due) {
      continue;
    }
    if (!host_.has_reached(due)) {
      // A request that waits for a timeout is not stuck, unless its timeouts keep firing in a cycle.
      if (row->timeouts <= sagas::most_timeouts) {
        host_.scheduler().disturbed_until(host_.now() + (due - host_.timestamp()));
      }
      break;
    }
    running.rows = 1;
    running.about = request;
    return {request, row->key, request};
  }
  return {};
}

wanted_actions state_store::actions() const {
  wanted_actions found;
  rows_.committed().ascend(0, [&](database::row_key request, const state_row& row) {
    if (row.outside.done != sagas::outside_step::none) {
      (row.outside.done == sagas::outside_step::act ? found.wanted : found.revoked)
          .push_back(sagas::action_id(to_id<message_id>(request), service_));
    }
    return true;
  });
  return found;
}

std::string state_store::evidence(message_id request) const {
  const state_row* row = rows_.committed().find(number(request));
  const sagas::service& own = whole_.services[service_];
  return fmt::format("{}: {}", own.name, own.states[row != nullptr ? number(row->state) : 0]);
}

}  // namespace outboxlab::model::outbox
