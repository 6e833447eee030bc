#include "drill/diagnosis/steps.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <ranges>

#include "drill/protocols/transaction_writes.hpp"

namespace outboxlab::drill {
namespace {

using act = step::act;

act act_of(const call& made, bool is_sql) {
  if (is_delivery(made.name) || (made.is_poll && !made.is_error)) {
    return act::take;
  }
  if (made.acknowledges || is_publish(made.name)) {
    return made.acknowledges ? act::acknowledge : act::publish;
  }
  if (!is_sql) {
    return made.kind == call_kind::write ? act::request : act::read;
  }
  if (!tables_written_by(made.name).empty()) {
    return act::write;
  }
  if (boost::istarts_with(made.name, "rollback")) {
    return act::rollback;
  }
  return made.commits.empty() ? act::read : act::commit;
}

/// Builds the trace of one message.
class trace_builder {
 public:
  /// A failed statement undoes its transaction, unless the run has a lock timeout.
  explicit trace_builder(bool errors_undo) : errors_undo_(errors_undo) {}

  void add(step next) {
    if (next.is == act::fault || next.is == act::take || next.made.from == side::client) {
      steps_.push_back(std::move(next));
      settle(steps_.back());
    } else {
      add_reply(std::move(next));
    }
  }

  trace take() && { return std::move(steps_); }

 private:
  void add_reply(step reply) {
    auto backwards = steps_ | std::views::reverse;
    const auto request = std::ranges::find_if(backwards, [&reply](const step& each) {
      return each.node == reply.node && each.made.name == reply.made.name && each.is != act::fault;
    });
    // A request that was made to fail has not reached the server, so it is not yet a step.
    const bool is_new = reply.made.was_made_to_fail || request == backwards.end();
    if (is_new && !reply.made.is_error) {
      return;
    }
    step& answered = is_new ? steps_.emplace_back(reply) : *request;
    answered.has_failed = reply.made.is_error;
    answered.made.has_changed_nothing = reply.made.has_changed_nothing;
    if (answered.is != act::write && !answered.has_failed && !answered.done_at) {
      answered.done_at = reply.at;
    }
    if (answered.has_failed) {
      std::ranges::for_each(
          steps_, [at = answered.at](step& each) { each.done_at = each.done_at == at ? std::nullopt : each.done_at; });
      std::erase_if(open_, [&](std::size_t each) {
        return steps_[each].has_failed ||
               (errors_undo_ && steps_[each].node == answered.node && steps_[each].server == answered.server);
      });
    }
  }

  /// A commit lists the statements of its transaction. Each is the latest open write of that name.
  void settle(const step& sent) {
    if (sent.is == act::write) {
      open_.push_back(steps_.size() - 1);
    }
    for (const std::string& name : sent.is == act::write || sent.is == act::commit ? sent.made.commits : id_list()) {
      auto backwards = open_ | std::views::reverse;
      const auto found = std::ranges::find_if(backwards, [&](std::size_t each) {
        return steps_[each].node == sent.node && steps_[each].made.name == name;
      });
      if (found != backwards.end()) {
        steps_[*found].done_at = sent.at;
        open_.erase(std::next(found).base());
      }
    }
  }

  bool errors_undo_;
  trace steps_;
  /// The positions in `steps_` of the writes that are not committed.
  std::vector<std::size_t> open_;
};

step step_of(const timed_event& happened, const sim::plan& planned, const drill_file& file, const node_table& nodes) {
  step made{.is = act::fault, .program = nodes.owner_of(happened.what.node), .node = happened.what.node};
  if (happened.made) {
    const std::size_t server = number(happened.server) - nodes.copies.size();
    made.server = nodes.owner_of(happened.server);
    made.speaks = server < file.servers.size() ? file.servers[server].kind : nullptr;
    made.made = *happened.made;
    made.made.is_poll &= !is_delivery(made.made.name);
  }
  if (happened.what.kind == nullptr) {
    made.is = act_of(made.made, made.speaks != nullptr && made.speaks->role == server_role::database);
  } else if (happened.what.is(sim::events::fault)) {
    made.fault = planned.faults.at(static_cast<std::size_t>(happened.what.value)).kind->name;
  } else {
    made.ends_program = true;
  }
  return made;
}

/// A poll that writes has taken its rows even if a fault keeps the reply from the program. Returns that take, if any.
std::optional<step> take_cut_off_by(const step& fault, sim::message_id message) {
  constexpr std::array<std::string_view, 4> lets_reply_pass{"delay", "pause", "sigterm", "restart"};
  if (fault.fault.empty() || std::ranges::count(lets_reply_pass, fault.fault) > 0 || !is_writing_poll(fault.made) ||
      (fault.made.messages & set_of(message)) == 0) {
    return std::nullopt;
  }
  step take = fault;
  take.is = act::take;
  take.fault = {};
  return take;
}

}  // namespace

traces traces_of(const std::vector<timed_event>& timed, const sim::plan& planned, const drill_file& file,
                 const node_table& nodes) {
  const bool errors_undo =
      std::ranges::none_of(planned.faults, [](const sim::fault& each) { return each.kind->name == "lock-timeout"; });
  std::map<sim::message_id, trace_builder> builders;
  for (const timed_event& each : timed) {
    if (each.what.message != sim::message_id::none) {
      builders.try_emplace(each.what.message, errors_undo);
    }
  }
  for (std::size_t at = 0; at < timed.size(); ++at) {
    const sim::event& what = timed[at].what;
    if (what.kind != nullptr && !what.is(sim::events::fault) && !what.is(sim::events::restarted)) {
      continue;
    }
    step next = step_of(timed[at], planned, file, nodes);
    next.at = at;
    for (auto& [message, builder] : builders) {
      if (std::optional<step> take = take_cut_off_by(next, message)) {
        builder.add(*std::move(take));
      }
      if (next.is == act::fault || message == what.message) {
        builder.add(next);
      }
    }
  }
  traces all;
  for (auto& [message, builder] : builders) {
    all[message] = std::move(builder).take();
  }
  return all;
}

const step* first_departure(const trace& now, const trace& usual) {
  using succession = std::tuple<std::string, std::string, std::string>;
  std::map<std::string, std::string> previous;
  const auto succession_at = [&previous](const step& each) {
    return succession{each.program, std::exchange(previous[each.program], each.made.name), each.made.name};
  };
  std::set<succession> known;
  std::ranges::transform(usual, std::inserter(known, known.end()), succession_at);
  previous.clear();
  bool is_after_fault = false;
  for (const step& each : now) {
    if (each.is == act::fault) {
      is_after_fault = true;
      continue;
    }
    const succession seen = succession_at(each);
    // How often a program repeats a read depends on timing alone.
    const bool reads_again = each.is == act::read && std::get<1>(seen) == each.made.name;
    if (is_after_fault && (each.has_failed || (!reads_again && !known.contains(seen)))) {
      return &each;
    }
  }
  return nullptr;
}

}  // namespace outboxlab::drill
