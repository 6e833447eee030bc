#include "model/families/outbox/topology.hpp"

#include <fmt/format.h>

#include <set>

#include "model/families/family.hpp"

namespace outboxlab::model::outbox {
namespace {

/// What a service has to do, which decides the roles that it needs.
struct duties {
  /// The service's name. Empty for a single hop.
  std::string name;
  bool starts = true;
  bool sends = true;
  bool consumes = true;
};

class node_placer {
 public:
  node_placer(topology& into, duties work)
      : into_(into), work_(std::move(work)), index_(into.services.size() - 1), own_(into.services.back()) {}

  // Do not change the order of the nodes. Saved runs depend on it, because it orders simultaneous tasks.
  void place() {
    design& config = own_.config;
    layout& nodes = own_.nodes;
    const std::vector<node_id> pods = add_fleet(work_.name, config.member.pods);
    const auto nodes_for = [&](bool needed, const std::string& role, std::size_t count) {
      return !needed ? std::vector<node_id>() : (pods.empty() ? add_fleet(named(role), count) : pods);
    };
    const bool has_relays = work_.sends && config.has_outbox();
    const bool relays_are_guests = config.relay.runs_in == relay_home::service;

    nodes.services = nodes_for(work_.starts, "service", config.requests.writers);
    nodes.database = add(named("database"));
    nodes.relays =
        has_relays && !relays_are_guests ? add_fleet(named("relay"), config.relay.count) : std::vector<node_id>();
    into_.broker = index_ == 0 ? add("broker") : into_.broker;
    nodes.consumers = nodes_for(work_.consumes, "consumer", config.consumer.count * config.consumer.groups);
    nodes.consumer_database = into_.system->has_rules() ? nodes.database : add("consumer-database");
    if (has_relays && relays_are_guests) {
      nodes.relays = work_.starts ? nodes.services : nodes.consumers;
    }
    add_helpers();
    assign_roles();

    config.requests.writers = nodes.services.size();
    config.relay.count = std::max<std::size_t>(nodes.relays.size(), 1);
    config.consumer.count = nodes.consumers.size() / config.consumer.groups;
    // Only a relay uses transactions.
    config.broker.transactions &= config.has_outbox();
    own_.sending = {config.broker, config.half, config.costs, config.costs.publish, config.costs.batched_publish};
  }

 private:
  [[nodiscard]] std::string named(const std::string& role) const {
    return work_.name.empty() ? role : work_.name + "-" + role;
  }

  node_id add(const std::string& name) {
    into_.placements.push_back({index_});
    return into_.nodes.add(name);
  }

  std::vector<node_id> add_fleet(const std::string& role, std::size_t count) {
    std::vector<node_id> fleet = into_.nodes.add(role, count);
    into_.placements.resize(into_.nodes.names().size(), {.service = index_, .fleet = into_.fleets.size()});
    if (count > 0) {
      into_.fleets.push_back(fleet);
    }
    return fleet;
  }

  void add_helpers() {
    const design& config = own_.config;
    if (config.external.enabled) {
      own_.nodes.external = add(named("external"));
    }
    if (config.cleanup.enabled || config.external.guarded_by(guard_kind::reconcile)) {
      own_.nodes.janitor = add(named("janitor"));
    }
    if (config.has_listener() && !own_.groups.empty()) {
      own_.nodes.listener = add(named("listener"));
    }
  }

  void assign_roles() {
    for (const node_id each : own_.nodes.services) {
      into_.placements[number(each)].takes_requests = true;
    }
    for (std::size_t index = 0; const node_id each : own_.nodes.relays) {
      into_.placements[number(each)].relay = index++;
    }
    for (std::size_t index = 0; const node_id each : own_.nodes.consumers) {
      placement& roles = into_.placements[number(each)];
      roles.consumes = true;
      roles.groups =
          into_.system->has_rules() ? own_.groups : std::vector{own_.groups[index++ / own_.config.consumer.count]};
    }
  }

  topology& into_;
  duties work_;
  std::size_t index_;
  placed_service& own_;
};

void add_group(topology& into, placed_service& reader, std::size_t topic) {
  const auto group = static_cast<std::uint16_t>(into.groups.size());
  const consumer_config& consumer = reader.config.consumer;
  std::vector<reader_config>& readers = into.topics[topic].readers;
  const bool is_log = into.topics[topic].broker.kind == broker_kind::log;
  if (!is_log && consumer.ack == ack_timing::automatic) {
    throw bad_design(
        "consumer.ack",
        "a queue has no offsets to commit on a timer; for RabbitMQ's autoAck, use consumer.ack = \"on-receipt\"");
  }
  reader.reads_a_log |= is_log;
  into.groups.push_back({topic, readers.size()});
  readers.push_back({group, consumer.session, is_log ? consumer.lease_trust : 0s, is_log ? consumer.max_poll : 0s,
                     consumer.isolation, consumer.dead_letters, consumer.blocks_keys(), reader.config.costs});
  reader.groups.push_back(group);
}

void add_successors(topology& into) {
  for (const std::vector<node_id>& fleet : into.fleets) {
    for (const node_id each : fleet) {
      into.placements.push_back(into.placements[number(each)]);
      into.placements.back().successor = each;
      into.placements[number(each)].successor = into.nodes.add("new-" + into.nodes.names()[number(each)]);
      ++into.spare_nodes;
    }
  }
}

void lay_out_single_hop(topology& into, design config) {
  placed_service& only = into.services.emplace_back(placed_service{std::move(config)});
  into.topics.push_back({only.config.broker, {}});
  while (only.groups.size() < only.config.consumer.groups) {
    add_group(into, only, 0);
  }
  node_placer(into, {}).place();
  validate(only.config);
  add_successors(into);
}

values values_of(const sagas::service& owner, const values& given) {
  const std::string prefix = settings_prefix(owner);
  values own;
  for (const auto& [path, value] : given) {
    if (path.starts_with(prefix)) {
      own[path.substr(prefix.size())] = value;
    } else if (!path.starts_with("services.")) {
      own.emplace(path, value);
    }
  }
  return own;
}

/// A topic's broker settings. They come from the [broker] tables of its sending services, and those tables must agree.
broker_config broker_for(std::size_t topic, const sagas::system& whole, const std::vector<values>& of_service) {
  std::optional<std::size_t> first;
  for (const sagas::emission& each : whole.emissions) {
    if (whole.topic_of(each) != topic) {
      continue;
    }
    first = first.value_or(each.sender);
    for (const auto& [path, value] : of_service[each.sender]) {
      if (path.starts_with("broker.") && value != of_service[*first].at(path)) {
        throw bad_design(
            settings_prefix(whole.services[each.sender]) + path,
            fmt::format("{} and {} both send to the topic {}, so they must agree on {}", whole.services[*first].name,
                        whole.services[each.sender].name, whole.topics[topic], path));
      }
    }
  }
  return design_from<design>(of_service[first.value_or(0)]).broker;
}

void lay_out_service(topology& into, std::size_t index, const values& own) {
  const sagas::system& whole = *into.system;
  const sagas::service& rules = whole.services[index];
  placed_service& placed = into.services.emplace_back(placed_service{design_from<design>(own)});
  placed.config.member = design_from<member_config>(own);
  placed.config.external.enabled = rules.calls_outside();
  if (placed.config.consumer.groups > 1) {
    throw bad_design("consumer.groups",
                     "a service applies each message once; for a second group, declare another service");
  }
  if (placed.config.requests.per_transaction > 1) {
    throw bad_design("workload.per_transaction", "in a system, a rule's `emit` lists the messages of its transaction");
  }
  for (const sagas::subscription& each : whole.subscriptions) {
    if (each.reader == index) {
      add_group(into, placed, each.topic);
    }
  }
  node_placer(into, {rules.name, rules.starts(), whole.sends(index), whole.reads(index) || rules.has_timeouts()})
      .place();
  validate(placed.config);
}

void lay_out_system(topology& into, const values& given) {
  const sagas::system& whole = *into.system;
  std::vector<values> of_service;
  for (const sagas::service& each : whole.services) {
    of_service.push_back(values_of(each, given));
  }
  for (std::size_t topic = 0; topic < whole.topics.size(); ++topic) {
    into.topics.push_back({broker_for(topic, whole, of_service), {}});
  }
  for (std::size_t index = 0; const sagas::service& each : whole.services) {
    try {
      lay_out_service(into, index, of_service[index]);
      ++index;
    } catch (const bad_design& refused) {
      const std::string own_path = settings_prefix(each) + refused.path;
      throw bad_design(given.contains(own_path) ? own_path : refused.path,
                       fmt::format("in {}: {}", each.name, refused.what()));
    }
  }
  add_successors(into);
  for (std::set<std::string_view> taken; const std::string& each : into.nodes.names()) {
    if (!taken.insert(each).second) {
      throw bad_design("services", fmt::format("two nodes would be called {}; rename a service", each));
    }
  }
}

}  // namespace

topology::topology(design single_hop) { lay_out_single_hop(*this, std::move(single_hop)); }

topology::topology(const values& given, std::shared_ptr<const sagas::system> whole) : system(std::move(whole)) {
  if (system->has_rules()) {
    lay_out_system(*this, given);
  } else {
    lay_out_single_hop(*this, design_from<design>(given));
  }
}

std::vector<node_id> topology::entry_nodes() const {
  std::vector<node_id> entries;
  for (const placed_service& each : services) {
    entries.insert(entries.end(), each.nodes.services.begin(), each.nodes.services.end());
  }
  return entries;
}

}  // namespace outboxlab::model::outbox
