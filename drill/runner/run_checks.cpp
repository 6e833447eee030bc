#include "drill/runner/run_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/trim_all.hpp>

#include "drill/runner/blame.hpp"

namespace outboxlab::drill {

void run_checks::require_baseline_run_to_work() const {
  const program_set::snapshot now = run_.programs.look();
  const bool has_tokens = file_.observe.follows_tokens();
  const std::optional<std::string> refusal =
      has_tokens || run_.sender.all_answered() ? run_.sender.first_refusal() : "never ends";
  // Look at the programs first if the drill has no tokens, as a program that has failed usually makes the workload
  // fail.
  const bool has_gone_wrong =
      has_tokens ? !refusal && run_.facts.undelivered() != 0 && messages_of(run_.planned, request_kind::poison) == 0
                 : refusal.has_value();
  for (std::size_t node = 0; node < now.nodes.size(); ++node) {
    if (const traffic_notes& traffic = now.nodes[node].traffic;
        traffic.wants_tls && (has_gone_wrong || refusal || !traffic.blind_spot.empty())) {
      throw blame(run_.programs, node, "cannot connect to a server");
    }
  }
  for (std::size_t node = 0; node < now.nodes.size() && has_gone_wrong; ++node) {
    if (now.nodes[node].exit_code != 0 && !nodes_.copies[node].runs_once() &&
        (has_tokens || now.nodes[node].exits >= 3)) {
      throw blame(run_.programs, node,
                  fmt::format("exits with code {}, though no fault has been injected", now.nodes[node].exit_code));
    }
  }
  if (!refusal) {
    return;
  }
  const std::vector<std::size_t> takers =
      nodes_.copies_of(file_.send.by == sending::way::to ? file_.send.target.text : sender_name);
  if (takers.empty()) {
    throw input_error(file_.send.target.where, "with no fault, this is a normal request that " + *refusal);
  }
  throw blame(run_.programs, takers.front(),
              file_.send.by == sending::way::to || has_tokens
                  ? "is given a normal request that " + *refusal + "; look at [send]"
                  : *refusal + ", though no fault has been injected; the workload must succeed then");
}

void run_checks::check_all(const std::set<std::string>& untied) {
  check_for_blind_spots();
  if (run_.setting.purpose == run_purpose::rehearsal) {
    std::ranges::for_each(untied, std::bind_front(&run_checks::check_broker_calls_were_tied, this));
  }
  if (run_.planned.faults.empty()) {
    check_baseline_run();
    return;
  }
  check_restarts();
  if (const auto refusal = run_.sender.first_refusal(); refusal && file_.send.by == sending::way::publish) {
    refuse_to_judge("the lab's own publish " + *refusal);
  }
}

void run_checks::refuse_to_judge(std::string reason) {
  mark_inconclusive(std::move(reason));
  std::ranges::fill(result_.ran.claims, sim::judgement{sim::verdict::inconclusive});
}

void run_checks::check_for_blind_spots() {
  const program_set::snapshot now = run_.programs.look();
  for (std::size_t node = 0; node < now.nodes.size(); ++node) {
    if (const std::string& cause = now.nodes[node].traffic.blind_spot; !cause.empty()) {
      mark_inconclusive(fmt::format("the proxy could not follow a connection of {}, which carried {}",
                                    nodes_.copies[node].name, cause));
    }
  }
}

// A program that comes back late never meets what has expired meanwhile, such as the lease of its former self. A
// run that has not drained is reported as that.
void run_checks::check_restarts() {
  const program_set::snapshot now = run_.programs.look();
  for (std::size_t node = 0; node < now.nodes.size(); ++node) {
    if (now.nodes[node].has_starved_in_restart && result_.ran.ended) {
      mark_inconclusive(fmt::format(
          "the machine was so busy that {} restarted at less than a quarter of its speed, which can hide a race; run "
          "less other work beside the drill",
          nodes_.copies[node].name));
    }
  }
}

void run_checks::check_broker_calls_were_tied(const std::string& program) {
  const auto is_its_broker_call = [&](const sim::site& each) {
    const std::size_t server = number(each.server) - nodes_.copies.size();
    return server < file_.servers.size() && file_.servers[server].kind->role == server_role::broker &&
           on_wire(each.at).program == program;
  };
  if (std::ranges::none_of(result_.ran.sites, is_its_broker_call)) {
    mark_inconclusive(
        fmt::format("no message that {} has published or received could be tied to a request, so no fault can reach "
                    "its calls to the broker; put the token, or a UUID that is stored beside it, in the messages",
                    program));
  }
}

void run_checks::check_baseline_run() {
  if (!file_.observe.follows_tokens()) {
    if (!result_.has_changed_something) {
      refuse_to_judge(
          "with no fault, the workload has changed nothing in any database, so nothing was tested; look at [send]");
    }
    return;
  }
  check_tokens_were_seen();
  if ((messages_of(run_.planned, request_kind::rollback) & run_.facts.committed()) != 0) {
    mark_inconclusive(
        "the request of send.rollback_body has committed, so no rollback was tested; give it one that fails");
  }
  if (run_.facts.cannot_follow_outside_calls()) {
    refuse_to_judge("no call to EXTERNAL_URL had a request's token; put it in the path, a header or the body");
  }
}

// If a request's token never commits, or no token takes effect, it is more likely that the file names the wrong table
// than that the system loses every message.
void run_checks::check_tokens_were_seen() {
  const sim::plan& planned = run_.planned;
  const message_set expected = messages_of(planned, request_kind::commit) & ~run_.sender.outrun();
  const message_set uncommitted = expected & ~run_.facts.committed();
  // If the plan has a rollback or a poison message, the loss of all other messages is a real finding.
  const bool all_healthy =
      (messages_of(planned, request_kind::rollback) | messages_of(planned, request_kind::poison)) == 0;
  if (uncommitted == 0 && (expected == 0 || !all_healthy || (run_.facts.undelivered() & expected) != expected)) {
    return;
  }
  const observing& observed = file_.observe;
  std::string place = fmt::format("{}", fmt::join(nodes_.names.groups, " and "));
  if (uncommitted != 0) {
    place = "the table " + observed.committed.text;
  } else if (observed.queue) {
    place = fmt::format("the {} {}", file_.server_for(server_role::broker)->queue_key, observed.queue.text);
  }
  refuse_to_judge(fmt::format(
      "with no fault, a request's token was never seen in {} ({}). Store {{token}} there, or change "
      "[observe]; if the programs are only slow, raise faults.longest{}",
      sim::printable(place), fmt::join(run_.facts.evidence(first_of(uncommitted != 0 ? uncommitted : expected)), "; "),
      last_words_of_idle_program()));
}

std::string run_checks::last_words_of_idle_program() const {
  constexpr std::size_t most_shown = 400;
  for (std::size_t node = 0; node < nodes_.copies.size(); ++node) {
    const std::string& name = nodes_.copies[node].name;
    const std::string output = boost::trim_fill_copy(run_.programs.output_of(node), " ");
    const auto is_its_call = [&name](const sim::site& each) { return on_wire(each.at).program == name; };
    if (!output.empty() && !nodes_.copies[node].runs_once() && std::ranges::none_of(result_.ran.sites, is_its_call)) {
      return fmt::format(". {} has made no call for any request, and its output ends: {}", name,
                         output.substr(output.size() - std::min(output.size(), most_shown)));
    }
  }
  return "";
}

}  // namespace outboxlab::drill
