#include "model/families/outbox/family.hpp"

#include <fmt/format.h>

#include "model/families/outbox/claims/claims.hpp"
#include "model/families/outbox/deployment.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/hazards.hpp"
#include "model/families/outbox/points.hpp"
#include "model/families/outbox/saga_probes.hpp"
#include "model/families/outbox/servers/simulated_servers.hpp"
#include "model/families/outbox/timers.hpp"
#include "model/sagas/flow.hpp"

namespace outboxlab::model::outbox {
namespace {

template <class Test>
bool any_service(const topology& whole, Test test) {
  return std::ranges::any_of(whole.services, test, &placed_service::config);
}

void add_courses(const sagas::system& whole, workload& into) {
  into.sorts_of_message = whole.emissions.size();
  double places = 0;
  for (const sagas::service& owner : whole.services) {
    for (const sagas::rule& each : owner.rules) {
      const std::size_t ways = alternatives_to(each, owner);
      into.ways = std::max(into.ways, ways);
      places += ways > 1 ? 1 / static_cast<double>(ways) : 0;
    }
    // The outside API chooses whether to refuse.
    if (owner.can_be_refused()) {
      into.ways = std::max<std::size_t>(into.ways, 2);
      ++places;
    }
  }
  into.places_of_choice = static_cast<std::size_t>(std::ceil(places - 1e-9));
}

workload workload_of(const topology& whole) {
  const design& config = whole.shared();
  duration poll{};
  double forget_rate = 0;
  for (const placed_service& each : whole.services) {
    poll = std::max(poll, each.config.has_outbox() ? each.config.relay.poll : 200ms);
    forget_rate = std::max(forget_rate, each.config.has_outbox() ? each.config.service.forget_rate : 0);
  }
  workload made{.config = config.workload,
                .entry_nodes = whole.entry_nodes(),
                .messages_per_request = static_cast<std::uint32_t>(config.requests.per_transaction),
                .special_kinds = {{as_planned(request_kind::rollback), 0, config.workload.rollback_rate},
                                  {as_planned(request_kind::forget), 0, forget_rate},
                                  {as_planned(request_kind::poison), config.requests.poison, 0},
                                  {as_planned(request_kind::unpublishable), config.requests.unpublishable, 0}},
                .lulls = {poll + poll / 4, 2 * poll + poll / 4, config.costs.timeout + poll}};
  add_courses(*whole.system, made);
  return made;
}

std::vector<const sim::point*> steps_of(const topology& whole, const own_actors& own) {
  using namespace points;
  std::vector<const sim::point*> steps;
  const auto add = [&](const auto& passes, std::initializer_list<const sim::point*> some) {
    if (std::ranges::any_of(whole.services, passes)) {
      steps.insert(steps.end(), some);
    }
  };
  const auto sends = [&whole](const placed_service& each) {
    return whole.system->sends(static_cast<std::size_t>(&each - whole.services.data()));
  };
  add([&](const auto& each) { return sends(each) && each.config.has_halves(); }, {&service_after_half});
  add(
      [&](const auto& each) {
        return !whole.system->has_rules() && each.config.follows_transaction_ids() &&
               each.config.service.lock_key == lock_timing::before_outbox;
      },
      {&database_before_lock});
  add([](const auto& each) { return !each.nodes.relays.empty(); }, {&service_between_writes});
  steps.insert(steps.end(), {&service_before_commit, &service_after_commit});
  add([&](const auto& each) { return !each.nodes.relays.empty() && !own.relay; },
      {&relay_after_fetch, &relay_after_publish, &relay_after_mark});
  add([&](const auto& each) { return !each.groups.empty() && !own.consumer; },
      {&consumer_after_receive, &consumer_before_commit, &consumer_after_commit});
  add([](const auto& each) { return !each.groups.empty() && each.config.cleanup.enabled; }, {&janitor_after_delete});
  return steps;
}

void choose_claims(const topology& whole, const own_actors& own, design_model& into) {
  into.default_claims = {"at-least-once", "no-phantom", "effect-once", "key-order"};
  if (any_service(whole, [](const design& each) { return each.external.enabled; })) {
    into.default_claims.insert(into.default_claims.end(), {"external-once", "no-orphan-action"});
  } else {
    into.inapplicable_claims = {"external-once", "no-orphan-action"};
  }
  if (any_service(whole, &design::has_listener)) {
    into.default_claims.emplace_back("dead-letters-seen");
  }
  if (!own.consumer && !any_service(whole, [](const design& each) { return each.consumer.makes_dead_letters(); })) {
    into.inapplicable_claims.emplace_back("dead-letters-seen");
  }
  // Even with no outcomes listed, a request can break the claim `consistent` if its timeouts fire for ever.
  const bool judges_endings =
      !whole.system->outcomes.empty() || std::ranges::any_of(whole.system->services, &sagas::service::has_timeouts);
  (judges_endings ? into.default_claims : into.inapplicable_claims).emplace_back("consistent");
}

/// For each service that reads no log, lists the settings that apply only to logs. A topic's senders decide its kind.
void list_meaningless_settings(const topology& whole, design_model& into) {
  for (std::size_t index = 0; whole.system->has_rules() && index < whole.services.size(); ++index) {
    const sagas::service& owner = whole.system->services[index];
    for (const char* only_for_logs : {"consumer.lease_trust", "consumer.max_poll"}) {
      if (!whole.services[index].reads_a_log) {
        into.meaningless_settings[settings_prefix(owner) + only_for_logs] =
            fmt::format(R"({} reads no topic whose broker.kind is "log")", owner.name);
      }
    }
  }
}

void add_timers(const topology& whole, design_model& into) {
  for (const timer& each : timers_of(whole)) {
    into.timers.push_back(each.length);
    const std::string condition = fmt::format(fmt::runtime(each.condition), sim::exact_text(each.length));
    if (!condition.empty() && each.length >= whole.shared().faults.longest &&
        std::ranges::count(into.unreached_timers, condition) == 0) {
      into.unreached_timers.push_back(condition);
    }
  }
  into.progress_timeout = progress_timeout_of(whole);
}

sim::labels names_in(const std::shared_ptr<const sagas::system>& whole) {
  sim::labels names{
      .name_of_message = [whole](message_id id) { return name_of(id, *whole); },
      .name_of_state = [whole](std::int64_t packed) { return name_of(sagas::state_set{packed}, *whole); }};
  for (const sagas::subscription& each : whole->subscriptions) {
    names.groups.push_back(whole->services[each.reader].name);
  }
  return names;
}

std::vector<std::string> unfilled_batch(std::size_t batch, const sim::probe_set& probes) {
  if (batch == 0 || probes.contains(events::batch_filled.id)) {
    return {};
  }
  return {
      fmt::format("no batch of {} was ever filled; to try full batches, lower relay.batch or raise "
                  "workload.messages and workload.keys",
                  batch)};
}

}  // namespace

design_model model_of(topology placed, own_actors own, server_factory make_servers) {
  const auto whole = std::make_shared<const topology>(std::move(placed));
  design_model made;
  made.nodes = whole->nodes.names();
  made.spare_nodes = whole->spare_nodes;
  made.names = whole->system->has_rules() ? names_in(whole->system) : sim::labels();
  made.claims = claims();
  made.judge = [whole](const sim::history& events) { return judge(events, *whole->system); };
  made.steps = steps_of(*whole, own);
  add_timers(*whole, made);
  made.use_workload(workload_of(*whole));
  made.bounds = bounds_of(whole->shared().faults, faults::all);
  list_victims(*whole, made);
  choose_claims(*whole, own, made);
  list_meaningless_settings(*whole, made);
  made.sign_of_work = &events::committed;
  made.beyond = hazards_of(*whole, own);
  if (any_service(*whole, [](const design& each) { return each.broker.ties_deliveries_to_connections(); })) {
    made.conditions.emplace_back(
        "a crashed consumer's connection closes before the consumer is back; for a machine that dies in silence, set "
        "broker.requeue_on_close = false");
  }
  if (any_service(*whole, [](const design& each) {
        return each.consumer.ack == ack_timing::automatic && each.consumer.auto_commit_in == auto_commit_place::poll;
      })) {
    made.conditions.emplace_back(
        "offsets are auto-committed only inside poll, as in the Java client; for librdkafka and the clients built on "
        "it, "
        "set consumer.auto_commit_in = \"background\"");
  }
  made.blind_spots = [whole, batch = own.relay ? 0 : made.beyond.batch](const sim::probe_set& reached) {
    std::vector<std::string> unreached = unreached_parts_of(*whole->system, reached);
    std::ranges::copy(unfilled_batch(batch, reached), std::back_inserter(unreached));
    return unreached;
  };
  made.deploy = [whole, own = std::move(own), make_servers = std::move(make_servers)](sim::scheduler& scheduler) {
    return deploy(
        scheduler,
        make_servers ? make_servers(scheduler, *whole) : std::make_unique<simulated_servers>(scheduler, *whole), *whole,
        own);
  };
  return made;
}

const family& outbox_family() {
  static const family instance{.name = "outbox",
                               .claims = claims(),
                               .faults = {faults::all.begin(), faults::all.end()},
                               .request_kinds = {"commit", "rollback", "forget", "poison", "unpublishable"},
                               .settings = settings_of<design>(),
                               .build = [](const design_source& given) {
                                 return model_of({given.settings, given.system});
                               }};
  return instance;
}

}  // namespace outboxlab::model::outbox
