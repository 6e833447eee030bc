#include "model/families/outbox/servers/simulated_servers.hpp"
#include "sim/kernel/scheduler.hpp"
#include "tests/contract/suite/ports.hpp"

namespace outboxlab::tests::contract {
namespace {

class simulated final : public side {
 public:
  explicit simulated(design config)
      : side(
            std::move(config),
            [](sim::scheduler& tasks, const topology& kept) {
              return std::make_unique<simulated_servers>(tasks, kept);
            },
            sim::idling::skip) {}

  void wait(duration length) override {
    bool passed = false;
    scheduler_.schedule(scheduler_.now() + length, nullptr, [&passed] { passed = true; });
    while (!passed) {
      scheduler_.advance(1);
    }
  }

  void settle() override { wait(10ms); }
  void slow_down(duration length) override { topology_.services.front().config.costs.statement = length; }
};

}  // namespace

side::side(design config, const server_factory& make_servers, sim::idling idle)
    : topology_(std::move(config)),
      scheduler_(topology_.nodes.names().size(), {.idle = idle}),
      servers_(make_servers(scheduler_, topology_)) {
  for (const node_id id : topology_.services.front().nodes.relays) {
    sim::node& host = scheduler_.at(id);
    clients.push_back({id, keep(servers_->connect_service(host)), keep(servers_->connect_relay(host)),
                       keep(servers_->connect_consumer(host, 0)),
                       keep(servers_->connect_producer(host, operations::relay_publish)),
                       keep(servers_->subscribe(host, 0))});
  }
  scheduler_.start_nodes();
}

design plain_design() {
  return {.relay = {.count = 3, .source = source_kind::cursor},
          .broker = {.kind = broker_kind::queue},
          .consumer = {.retry_at = retry_place::requeue},
          .costs = {{.timeout = 1h}}};
}

std::unique_ptr<side> simulated_side(const design& config) { return std::make_unique<simulated>(config); }

}  // namespace outboxlab::tests::contract
