#include "drill/runner/run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/uuid/random_generator.hpp>

#include "drill/config/claims.hpp"
#include "drill/runner/waiter.hpp"
#include "model/families/outbox/claims/claims.hpp"

namespace outboxlab::drill {
namespace {

using namespace std::chrono_literals;

token_book fresh_tokens(std::size_t count) {
  std::vector<boost::uuids::uuid> tokens(count);
  std::ranges::generate(tokens, [] { return boost::uuids::random_generator()(); });
  return token_book(tokens);
}

/// Whether to leave an event out of the history. A run with faults omits the ordinary requests of each program that
/// gets no fault. That program's publishes, deliveries and errors are kept.
bool plays_no_part(const sim::event& what, const node_table& nodes, const sim::plan& planned) {
  const auto is_in_its_program = [&](const sim::fault& each) {
    return on_wire(each.at).program == nodes.copies[number(what.node)].runs.name;
  };
  return what.kind->name.starts_with("sends ") && !planned.faults.empty() &&
         std::ranges::none_of(planned.faults, is_in_its_program);
}

sim::duration longest_step_in(const sim::history& events, const node_table& nodes) {
  sim::duration longest{};
  std::map<std::pair<sim::node_id, sim::message_id>, sim::instant> last;
  for (const sim::event& each : events) {
    if (each.message != sim::message_id::none && number(each.node) < nodes.copies.size()) {
      const auto before = last.try_emplace({each.node, each.message}, each.time).first;
      longest = std::max(longest, each.time - std::exchange(before->second, each.time));
    }
  }
  return longest;
}

class single_run {
 public:
  single_run(const run_setting& setting, const worker& servers, const sim::plan& planned)
      : setting_(setting),
        nodes_(setting.drill.nodes),
        servers_(servers),
        file_(setting.drill.file),
        plan_(planned),
        tokens_(fresh_tokens(planned.requests.size())) {}

  finished_run run() {
    start();
    began_ = clock::now();
    waiter waiting(setting_, plan_, {*programs_, *oracle_, *sender_, finished_.shown.start_up});
    for (auto next = plan_.requests.begin(); next != plan_.requests.end();) {
      const std::size_t faults_fired = programs_->look().faults_fired;
      for (const sim::instant wave = next->at; next != plan_.requests.end() && next->at == wave; ++next) {
        place(*next);
      }
      if (next != plan_.requests.end()) {
        waiting.for_wave(faults_fired);
      }
    }
    const std::optional<std::string> undrained = waiting.for_end();
    if (plan_.faults.empty()) {
      require_baseline_run_to_work();
    }
    return conclude(undrained);
  }

 private:
  void start() {
    std::vector<endpoint> endpoints;
    for (const auto& each : servers_.parts) {
      each->reset();
      endpoints.push_back(each->open_endpoint());
    }
    tokens_.by_order.idle = setting_.known.idle;
    programs_.emplace(setting_.drill, std::move(endpoints), plan_, tokens_);
    if (setting_.purpose == run_purpose::survey) {
      programs_->look_for_children();
    }
    programs_began_ = clock::now();
    while (!setting_.starts.try_acquire()) {
      tick(setting_.stop);
    }
    const std::unique_ptr<std::counting_semaphore<>, void (*)(std::counting_semaphore<>*)> slot(
        &setting_.starts, [](auto* starts) { starts->release(); });
    finished_.shown.start_up = start_programs(*programs_, setting_.known.start_up, setting_.stop);
    if (file_.observe.queue) {
      servers_.broker().ensure(file_.observe.queue.text);
    }
    oracle_.emplace(nodes_, file_.observe, servers_, plan_, tokens_);
    sender_.emplace(servers_, *programs_);
  }

  void place(const sim::request& work) {
    if (file_.send.by == sending::way::publish) {
      oracle_->note_commit(work.id);
    }
    if (work.kind != sim::number(request_kind::rollback)) {
      programs_->note_placed(work.id);
    }
    sender_->send(work, tokens_.token_of(number(work.id) - 1));
  }

  void require_baseline_run_to_work() {
    const program_set::snapshot now = programs_->look();
    if (const std::optional<std::string> refusal = sender_->first_refusal()) {
      const std::string what = "a normal request that " + *refusal;
      const std::vector<std::size_t> takers =
          nodes_.copies_of(file_.send.by == sending::way::to ? file_.send.target.text : sender_name);
      throw takers.empty() ? input_error(file_.send.target.where, "with no fault, this is " + what)
                           : blame(*programs_, takers.front(), "is given " + what + "; look at [send]");
    }
    for (std::size_t node = 0;
         node < now.nodes.size() && oracle_->undelivered() != 0 && messages_of(plan_, request_kind::poison) == 0;
         ++node) {
      if (now.nodes[node].exit_code != 0 && !nodes_.copies[node].runs_once) {
        throw blame(*programs_, node,
                    fmt::format("exits with code {}, though no fault has been injected", now.nodes[node].exit_code));
      }
    }
  }

  sim::history history_of(std::vector<timed_event> timed, bool drained) {
    sim::history events;
    for (std::size_t group = 0; group < std::max<std::size_t>(1, file_.observe.applied.size()); ++group) {
      events.push_back({.kind = &model::events::subscribed, .group = static_cast<std::uint16_t>(group)});
    }
    if (file_.server_for(server_role::external) != nullptr) {
      events.push_back({&model::outbox::events::calls_outside});
    }
    std::ranges::copy(oracle_->events(), std::back_inserter(timed));
    std::ranges::stable_sort(timed, {}, &timed_event::at);
    for (const auto& [what, at] : timed) {
      if (!plays_no_part(what, nodes_, plan_) && (at >= began_ || what.message != sim::message_id::none)) {
        events.emplace_back(what).time = std::max<sim::duration>(at - began_, {});
      }
    }
    if (drained) {
      events.push_back({.kind = &sim::events::end, .time = events.back().time});
    }
    return events;
  }

  finished_run conclude(const std::optional<std::string>& undrained) {
    const program_set::snapshot now = programs_->look();
    result_.programs_time = now.last_activity - programs_began_;
    for (std::size_t node = 0; node < now.nodes.size(); ++node) {
      finished_.started_late |=
          now.nodes[node].traffic.consumes && !std::exchange(finished_.shown.start_up[node].consumes, true);
    }
    const std::optional<std::string> mismatch = undrained ? std::nullopt : oracle_->mismatch_with_tables();
    if (!undrained && oracle_->undelivered() != 0) {
      oracle_->note_set_aside(setting_.known.copying_queues);
    } else if (setting_.purpose == run_purpose::rehearsal && !undrained) {
      finished_.shown.copying_queues = oracle_->unread_queues_with_healthy_messages();
    }
    program_set::record seen = programs_->take_record();
    sim::outcome& ran = result_.ran;
    ran.ended = !undrained;
    ran.events = history_of(std::move(seen.events), ran.ended);
    finished_.shown.longest_step = std::min(longest_step_in(ran.events, nodes_), file_.bounds.longest);
    ran.sites = std::move(seen.sites);
    result_.facts = std::move(seen.facts);
    finished_.shown.idle = std::move(seen.idle);
    result_.misses = std::move(seen.misses);
    ran.claims = model::outbox::judge(ran.events);
    const sim::message_id suspect = plan_.faults.empty() ? plan_.requests.front().id : plan_.faults.front().message;
    ran.claims.push_back(undrained ? not_drained(*undrained, suspect) : sim::judgement{});
    for (const sim::judgement& each : ran.claims) {
      ran.evidence.push_back(each.outcome == sim::verdict::violated ? oracle_->evidence(each.proof.what.message)
                                                                    : std::vector<std::string>());
    }
    if (undrained) {
      ran.remarks.push_back({sim::remark::level::inconclusive, "the system did not drain: " + *undrained});
    }
    check_for_blind_spots(now);
    if (setting_.purpose == run_purpose::rehearsal) {
      std::ranges::for_each(seen.with_untied_messages,
                            std::bind_front(&single_run::check_broker_calls_were_tied, this));
    }
    if (plan_.faults.empty()) {
      check_tokens_were_seen();
      check_rollback_failed();
      if (oracle_->cannot_follow_outside_calls()) {
        refuse_to_judge("no call to EXTERNAL_URL had a request's token; put it in the path, a header or the body");
      }
    } else if (const auto refusal = sender_->first_refusal(); refusal && file_.send.by == sending::way::publish) {
      refuse_to_judge("the lab's own publish " + *refusal);
    }
    if (mismatch) {
      refuse_to_judge(*mismatch + ", so the run cannot be judged");
    }
    for (std::size_t node = 0; node < now.nodes.size(); ++node) {
      ran.logs.push_back(programs_->output_of(node));
    }
    return std::move(finished_);
  }

  void check_for_blind_spots(const program_set::snapshot& now) {
    for (std::size_t node = 0; node < now.nodes.size(); ++node) {
      if (const std::string& cause = now.nodes[node].traffic.blind_spot; !cause.empty()) {
        result_.ran.remarks.push_back({sim::remark::level::inconclusive,
                                       fmt::format("the proxy could not follow a connection of {}, which carried {}",
                                                   nodes_.copies[node].runs.name, cause)});
      }
    }
  }

  void check_broker_calls_were_tied(const std::string& program) {
    if (std::ranges::none_of(result_.ran.sites, [&](const sim::site& each) {
          return each.server == nodes_.broker && on_wire(each.at).program == program;
        })) {
      result_.ran.remarks.push_back(
          {sim::remark::level::inconclusive,
           fmt::format("no message that {} has published or received could be tied to a request, so no fault can reach "
                       "its calls to the broker; put the token, or a UUID that is stored beside it, in the messages",
                       program)});
    }
  }

  /// Makes a baseline run inconclusive if a request's token never commits, or if no token takes effect. It is then more
  /// likely that the file names the wrong table than that the system loses every message.
  void check_tokens_were_seen() {
    const message_set expected = messages_of(plan_, request_kind::commit) & ~sender_->outrun();
    const bool uncommitted = (expected & ~oracle_->committed()) != 0;
    // If the plan has a rollback or a poison message, the loss of all other messages is a real finding.
    const bool all_healthy =
        (messages_of(plan_, request_kind::rollback) | messages_of(plan_, request_kind::poison)) == 0;
    if (!uncommitted && (expected == 0 || !all_healthy || (oracle_->undelivered() & expected) != expected)) {
      return;
    }
    const observing& observed = file_.observe;
    const std::string place =
        uncommitted ? "the table " + observed.committed.text
        : observed.queue
            ? fmt::format("the {} {}", file_.server_for(server_role::broker)->queue_key, observed.queue.text)
            : fmt::format("{}", fmt::join(nodes_.names.groups, " and "));
    const auto first =
        sim::to_id<sim::message_id>(1 + std::countr_zero(uncommitted ? expected & ~oracle_->committed() : expected));
    refuse_to_judge(
        fmt::format("with no fault, a request's token was never seen in {} ({}). Store {{token}} there, or change "
                    "[observe]; if the programs are only slow, raise faults.longest",
                    sim::printable(place), fmt::join(oracle_->evidence(first), "; ")));
  }

  void check_rollback_failed() {
    if ((messages_of(plan_, request_kind::rollback) & oracle_->committed()) != 0) {
      result_.ran.remarks.push_back(
          {sim::remark::level::inconclusive,
           "the request of send.rollback_body has committed, so no rollback was tested; give it one that fails"});
    }
  }

  void refuse_to_judge(std::string reason) {
    result_.ran.remarks.push_back({sim::remark::level::inconclusive, std::move(reason)});
    std::ranges::fill(result_.ran.claims, sim::judgement{sim::verdict::inconclusive});
  }

  const run_setting& setting_;
  const node_table& nodes_;
  const worker& servers_;
  const drill_file& file_;
  const sim::plan& plan_;
  token_book tokens_;
  std::optional<oracle> oracle_;
  std::optional<program_set> programs_;
  std::optional<request_sender> sender_;
  clock::time_point began_;
  clock::time_point programs_began_;
  finished_run finished_;
  run_result& result_ = finished_.result;
};

}  // namespace

finished_run run_once(const run_setting& setting, const worker& servers, const sim::plan& planned) {
  return single_run(setting, servers, planned).run();
}

}  // namespace outboxlab::drill
