#include "model/families/outbox/family.hpp"

#include <fmt/format.h>

#include "model/families/outbox/claims/claims.hpp"
#include "model/families/outbox/deployment.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/operations.hpp"
#include "model/families/outbox/points.hpp"
#include "model/families/outbox/timers.hpp"

namespace outboxlab::model::outbox {
namespace {

workload workload_of(const design& config, const layout& nodes) {
  const auto kind = [](request_kind kind) { return static_cast<std::uint8_t>(kind); };
  const duration poll = config.has_outbox() ? config.relay.poll : 200ms;
  return {.config = config.workload,
          .entry_nodes = nodes.services,
          .messages_per_request = static_cast<std::uint32_t>(config.requests.per_transaction),
          .special_kinds = {{kind(request_kind::rollback), 0, config.workload.rollback_rate},
                            {kind(request_kind::forget), 0, config.has_outbox() ? config.service.forget_rate : 0},
                            {kind(request_kind::poison), config.requests.poison, 0},
                            {kind(request_kind::unpublishable), config.requests.unpublishable, 0}},
          .lulls = {poll + poll / 4, 2 * poll + poll / 4, config.costs.timeout + poll}};
}

design validated(design config) {
  validate(config);
  return config;
}

const std::vector<const sim::point*>& all_steps() {
  using namespace points;
  static const std::vector<const sim::point*> steps{
      &service_after_half,     &service_between_writes, &service_before_commit, &service_after_commit,
      &relay_after_fetch,      &relay_after_publish,    &relay_after_mark,      &consumer_after_receive,
      &consumer_before_commit, &consumer_after_commit,  &janitor_after_delete};
  return steps;
}

}  // namespace

outbox_model::outbox_model(design config, own_actors own)
    : design_(validated(std::move(config))),
      own_(std::move(own)),
      layout_(design_),
      workload_(workload_of(design_, layout_)),
      progress_timeout_(progress_timeout_of(design_)) {}

std::span<const sim::claim> outbox_model::claims() const { return outbox::claims(); }

std::vector<sim::judgement> outbox_model::judge(const sim::history& events) const { return outbox::judge(events); }

std::unique_ptr<sim::deployment> outbox_model::build(sim::scheduler& scheduler) const {
  return std::make_unique<deployment>(scheduler, design_, layout_, own_);
}

std::vector<duration> outbox_model::timers() const {
  std::vector<duration> lengths;
  std::ranges::transform(timers_of(design_), std::back_inserter(lengths), &timer::length);
  return lengths;
}

sim::fault_bounds outbox_model::bounds() const { return bounds_of(design_.faults, faults::all); }

std::vector<std::string_view> outbox_model::default_claims() const {
  std::vector<std::string_view> names{"at-least-once", "no-phantom", "effect-once", "key-order"};
  if (design_.external.enabled) {
    names.emplace_back("external-once");
  }
  if (design_.has_listener()) {
    names.emplace_back("dead-letters-seen");
  }
  return names;
}

std::vector<const sim::point*> outbox_model::steps() const {
  std::vector<const sim::point*> present = all_steps();
  std::erase_if(present, [this](const sim::point* each) {
    if ((own_.relay && each->name.starts_with("relay.")) || (own_.consumer && each->name.starts_with("consumer."))) {
      return true;
    }
    return ((each->name.starts_with("relay.") || *each == points::service_between_writes) && !design_.has_outbox()) ||
           (*each == points::service_after_half && !design_.has_halves()) ||
           (each->name.starts_with("janitor.") && !design_.cleanup.enabled);
  });
  return present;
}

std::vector<std::string> outbox_model::conditions() const {
  std::vector<std::string> unreached;
  for (const timer& each : timers_of(design_)) {
    if (!each.condition.empty() && each.length >= design_.faults.longest) {
      unreached.push_back(fmt::format(fmt::runtime(each.condition), sim::exact_text(each.length)));
    }
  }
  const bool has_cursor = design_.has_outbox() && design_.relay.source == source_kind::cursor;
  if (has_cursor && design_.relay.gaps == gap_policy::xid_cursor) {
    unreached.emplace_back(
        "for key-order, transactions get a key's lock in the order of their first writes; one that writes something "
        "else before it can break that");
  }
  if (has_cursor && design_.relay.gaps == gap_policy::xmin_guard) {
    unreached.emplace_back(
        "no older transaction takes a higher row id than a younger one that is still open; that loses a row, which "
        "random runs seldom meet and --exhaustive 2 does");
  }
  if (design_.broker.ties_deliveries_to_connections()) {
    unreached.emplace_back(
        "a crashed consumer's connection closes before the consumer is back; for a machine that dies in silence, set "
        "broker.requeue_on_close = false");
  }
  return unreached;
}

std::vector<std::string> outbox_model::blind_spots(const sim::probe_set& probes) const {
  if (!design_.has_outbox() || own_.relay || probes.contains(events::batch_filled.name)) {
    return {};
  }
  return {
      fmt::format("no batch of {} was ever filled; to try full batches, lower relay.batch or raise "
                  "workload.messages and workload.keys",
                  design_.relay.batch)};
}

const family& outbox_family() {
  static const family instance{.name = "outbox",
                               .claims = claims(),

                               .faults = {faults::all.begin(), faults::all.end()},
                               .request_kinds = {"commit", "rollback", "forget", "poison", "unpublishable"},
                               .settings = settings_of<design>(),
                               .build = [](const values& given) -> std::shared_ptr<const design_model> {
                                 return std::make_shared<outbox_model>(design_from<design>(given));
                               }};
  return instance;
}

}  // namespace outboxlab::model::outbox
