#include "drill/faults/fault_types.hpp"

#include <algorithm>

#include "drill/protocols/registry.hpp"

namespace outboxlab::drill {
namespace {

using namespace std::chrono_literals;
using action = treatment::action;
using injected = std::optional<treatment>;

/// How long to hold a call briefly. If a program does not wait for replies, it can send its next calls in this time.
constexpr sim::duration a_moment = 250ms;

constexpr auto crashed_in_stall = sim::built_in({"crashed-in-stall", "CRASHES, and what has stalled never arrives"});

constexpr const char* no_such_process = "there was no such process to signal";
constexpr const char* held_by_stranger =
    "the process that makes the call is not one that `run` has started, so the drill may not signal it; start the "
    "program itself, and not through a daemon such as Docker's or systemd";

bool anywhere(const site_facts& /*site*/) { return true; }
bool in_application(const site_facts& site) { return !site.is_test_client; }
bool where_program_has_message(const site_facts& site) {
  return in_application(site) && (site.is_request || site.is_first);
}

/// Returns `then` if the signal was sent. Otherwise writes the reason to `due.miss`, and returns nullopt.
injected if_signalled(bool is_sent, const injection& due, treatment then) {
  if (!is_sent) {
    due.miss = due.program->is_connected() ? held_by_stranger : no_such_process;
  }
  return is_sent ? injected(std::move(then)) : std::nullopt;
}

injected crash(const injection& due) {
  injected treated = if_signalled(due.program->kill(), due, {action::cut});
  due.miss = due.program->is_connected() ? held_by_stranger : due.miss;
  return treated;
}

// The stall counts as a fault even if the program has ended by itself before the crash.
injected hold_and_crash(const injection& due) {
  return treatment{action::cut, a_moment, [program = due.program, message = due.message, &miss = due.miss] {
                     program->record({&crashed_in_stall, message});
                     program->kill();
                     miss = program->is_connected() ? held_by_stranger : "";
                   }};
}

injected crash_child(const injection& due) {
  const bool is_killed = due.program->kill_children();
  due.miss = is_killed ? "" : no_such_process;
  return is_killed ? injected(treatment{action::cut}) : std::nullopt;
}

injected send_sigterm(const injection& due) {
  return if_signalled(due.program->terminate(), due, {action::forward, a_moment});
}

injected stop_for_a_while(const injection& due) {
  return if_signalled(due.program->pause(due.fault.length), due, {action::forward, due.fault.length});
}

template <failure::form Form>
bool can_fail_by(const site_facts& site) {
  return site.failures.contains(Form);
}

injected fail_with(const injection& due, failure how) {
  const bool is_possible = due.at.failures.contains(how.is);
  due.miss = is_possible ? "the fault never reached the program" : "the server cannot do that to this call";
  return is_possible ? injected(treatment{.then = action::fail, .how = how}) : std::nullopt;
}

injected fail(const injection& due) { return fail_with(due, {}); }
injected time_out(const injection& due) { return fail_with(due, {failure::form::lock_timeout}); }
injected fail_entry(const injection& due) {
  return fail_with(due, {failure::form::partial_batch, set_of(due.message)});
}

// No later call proves this fault, as the message may be consumed by the lab, or not at all.
injected reorder(const injection& due) {
  injected treated = fail_with(due, {failure::form::reordering, set_of(due.message), due.fault.length});
  due.miss = treated ? "" : due.miss;
  return treated;
}

bool is_injected_error(const call& seen, sim::message_id /*about*/) { return seen.is_error && seen.was_made_to_fail; }

injected duplicate(const injection& due) {
  const bool is_sent = due.program->deliver_again(due.message);
  due.miss = is_sent ? "the second copy never reached the program" : never_fired;
  return is_sent ? injected(treatment{action::forward, 3 * a_moment}) : std::nullopt;
}

bool is_delivery_of(const call& seen, sim::message_id about) {
  return is_delivery(seen.name) && (seen.messages & set_of(about)) != 0;
}

injected delay(const injection& due) { return treatment{action::forward, due.fault.length}; }

injected cut(const injection& /*due*/) { return treatment{action::cut}; }

injected split(const injection& due) {
  return treatment{action::cut, 0s, std::bind_front(&victim::cut_off, due.program, due.fault.length)};
}

// The call is held until the server is dead. A reply is then still passed on, so the program believes it.
// A delivery is not, as a consumer that is always quick would hide what the broker forgets.
injected restart(const injection& due) {
  const bool has_restarted = due.program->restart_server();
  due.miss = has_restarted ? "" : "the drill restarts only servers that it has started for one worker";
  const action then = is_delivery(due.at.name) ? action::cut : action::forward;
  return has_restarted ? injected(treatment{then, a_moment}) : std::nullopt;
}

constexpr sim::fault_kind sudden(std::string_view name, std::string_view wording) {
  return {name, sim::fault_kind::victim::node, false, wording};
}

constexpr sim::fault_kind lasting(std::string_view name, std::string_view wording) {
  return {name, sim::fault_kind::victim::node, true, wording};
}

constexpr std::array table{
    fault_type{sudden("hold-crash", "has its connection STALLED"), in_application, hold_and_crash},
    fault_type{sudden("error", "gets an ERROR from the server"), can_fail_by<failure::form::error>, fail,
               is_injected_error},
    fault_type{sudden("lock-timeout", "gets a LOCK TIMEOUT, which leaves its transaction open"),
               can_fail_by<failure::form::lock_timeout>, time_out, is_injected_error},
    fault_type{sudden("partial-batch", "has ONE ENTRY of its batch REFUSED"), can_fail_by<failure::form::partial_batch>,
               fail_entry, is_injected_error},
    fault_type{sudden("duplicate", "is held up, while {message} is DELIVERED AGAIN"),
               [](const site_facts& site) { return site.is_request && site.can_deliver_again; }, duplicate,
               is_delivery_of},
    fault_type{lasting("reorder", "has the broker HOLD {message} BACK for {length}"),
               can_fail_by<failure::form::reordering>, reorder},
    fault_type{lasting("delay", "is DELAYED by {length}"), anywhere, delay},
    fault_type{sudden("cut", "has its connection CUT"),
               [](const site_facts& site) { return site.is_request || site.is_delivery; }, cut},
    fault_type{sudden("drop", "LOSES THE REPLY and its connection"),
               [](const site_facts& site) { return !site.is_request && !site.is_delivery; }, cut},
    fault_type{
        lasting("netsplit", "CANNOT REACH the server for {length}"),
        [](const site_facts& site) { return in_application(site) && (site.is_first_at_server || site.is_delivery); },
        split},
    fault_type{lasting("pause", "PAUSES for {length}"), where_program_has_message, stop_for_a_while},
    fault_type{sudden("crash", "CRASHES"), in_application, crash},
    fault_type{sudden("crash-child", "has a CHILD PROCESS KILLED"),
               [](const site_facts& site) { return in_application(site) && site.is_in_child; }, crash_child},
    fault_type{sudden("sigterm", "gets SIGTERM"), where_program_has_message, send_sigterm},
    fault_type{sudden("crash-loop", "CRASHES, as it will up to five times"), where_program_has_message, crash, nullptr,
               5},
    fault_type{
        sudden("restart", "has its SERVER KILLED and started again"),
        [](const site_facts& site) { return site.can_restart_server && (site.is_last_at_server || site.is_delivery); },
        restart}};

}  // namespace

const std::vector<const sim::fault_kind*>& fault_kinds() {
  static const auto all = [] {
    std::vector<const sim::fault_kind*> kinds;
    std::ranges::transform(table, std::back_inserter(kinds), [](const fault_type& each) { return &each; });
    return kinds;
  }();
  return all;
}

const sim::fault_kind* restart_fault() { return &table.back(); }

}  // namespace outboxlab::drill
