#include "model/families/redis/family.hpp"

#include "model/families/redis/cluster.hpp"
#include "model/families/redis/design.hpp"
#include "model/families/redis/events.hpp"

namespace outboxlab::model::redis {

void describe(settings_table& table, design& config) {
  table.count("workload.writers", config.writers, 1, 256, "client nodes: transactions that can overlap");
  describe_common(table, config, faults::all);
  table.flag("redis.hash_tags", config.hash_tags, "a transaction's keys share a hash tag, and so a slot")
      .assumed()
      .remedied_by(true, "name the keys order:{42} and events:{42}");
  table.choice("redis.multi", config.multi, {"single", "per-node"},
               "one MULTI on the node of the first key, or one on each node that a key belongs to");
  table
      .choice("redis.update", config.update, {"watch", "read-then-set", "incr"},
              "the counter is read under WATCH and then set, read without it, or left to INCR")
      .assumed()
      .remedied_by("watch", "WATCH the key before reading it, and start again when EXEC answers nil");
  table
      .choice("redis.on_timeout", config.on_timeout, {"give-up", "resend"},
              "what the client does when EXEC gets no answer")
      .assumed()
      .remedied_by("give-up", "turn off the client library's retries of writes, and report the outcome as unknown");
}

namespace {

constexpr sim::event_kind overwritten{"overwritten", "which wipes out the update of {other}"};

sim::judgement judge_no_lost_update(const transaction::ledger& books) {
  boost::container::flat_map<sim::key_id, const sim::event*> latest;
  for (std::size_t index = 0; index < books.history.size(); ++index) {
    const sim::event& each = books.history[index];
    const sim::event* before = each.is(events::counted) ? std::exchange(latest[each.key], &each) : nullptr;
    if (before != nullptr && each.value != before->value + 1) {
      return sim::judgement::broken({.kind = &overwritten, .message = each.message, .other = before->message}, index);
    }
  }
  return {};
}

constexpr std::array rules{
    transaction::atomic, transaction::terminates, transaction::effect_once,
    transaction::rule{{"no-lost-update", "each write to a counter builds on the one before"}, judge_no_lost_update}};

design_model build(const design_source& given) {
  const auto config = design_from<design>(given.settings);
  transaction::blueprint drawn{
      .steps = {&points::before_exec},
      .default_claims = {"atomic", "terminates", "effect-once", "no-lost-update"},
      .conditions = {"no node loses a write that it has answered, as it can in a failover or without fsync",
                     "no queued command fails as it runs: EXEC does not roll back"},
      .build = [config](sim::scheduler& scheduler) { return deploy(scheduler, config); },
      .may_refuse_all = !config.hash_tags && config.multi == multi_scope::single};
  drawn.nodes.add("redis", node_count);
  drawn.entry_nodes = drawn.nodes.add("client", config.writers);
  if (config.update != update_kind::incr) {
    drawn.steps.push_back(&points::after_read);
  }
  if (config.multi == multi_scope::per_node && !config.hash_tags) {
    drawn.steps.push_back(&points::between_execs);
  }
  return model_of(std::move(drawn), config, rules, faults::all);
}

}  // namespace

const family& redis_cluster_family() {
  static const family instance = family_of("redis-cluster", rules, settings_of<design>(), build, faults::all);
  return instance;
}

}  // namespace outboxlab::model::redis
