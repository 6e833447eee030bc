#include "model/broker/broker.hpp"
#include "model/families/outbox/layout.hpp"
#include "model/families/outbox/servers/inbox_store.hpp"
#include "model/families/outbox/servers/outbox_connections.hpp"
#include "sim/kernel/scheduler.hpp"
#include "tests/contract/ports.hpp"

namespace outboxlab::tests::contract {
namespace {

class simulated_servers final : public side {
 public:
  explicit simulated_servers(design config) : design_(std::move(config)) {
    for (const node_id id : nodes_.relays) {
      sim::node& host = scheduler_.at(id);
      clients.push_back({id, keep(connect_service(host, outbox_, design_.costs)),
                         keep(connect_relay(host, outbox_, design_.costs)),
                         keep(connect_consumer(host, inbox_, design_.costs, 0)),
                         keep(connect_producer(host, broker_, design_.costs, operations::relay_publish)),
                         keep(subscribe(host, broker_, design_, 0))});
    }
    scheduler_.start();
  }
  ~simulated_servers() override { scheduler_.halt(); }

  void wait(duration length) override {
    bool passed = false;
    scheduler_.at(scheduler_.now() + length, nullptr, [&passed] { passed = true; });
    while (!passed) {
      scheduler_.advance(1);
    }
  }
  void settle() override { wait(10ms); }

  void crash(const client& victim) override { scheduler_.at(victim.id).crash(1h); }
  void pause(const client& victim, duration length) override { scheduler_.at(victim.id).pause(length); }
  void split(const client& victim, duration length) override { scheduler_.at(victim.id).split(length); }
  void unbind(duration length) override { broker_.unbind(length); }
  void slow_down(duration length) override { design_.costs.statement = length; }

 private:
  void spawn(const client& by, awaitable<void> work) override { scheduler_.at(by.id).spawn(std::move(work)); }

  template <class Port>
  Port& keep(std::unique_ptr<Port> port) {
    return *static_cast<Port*>(ports_.emplace_back(std::move(port)).get());
  }

  design design_;
  layout nodes_{design_};
  sim::scheduler scheduler_{nodes_.all.names().size(), {}};
  outbox_store outbox_{scheduler_.at(nodes_.database), design_};
  inbox_store inbox_{scheduler_.at(nodes_.consumer_database), design_};
  broker broker_{scheduler_.at(nodes_.broker), design_};
  std::vector<std::shared_ptr<void>> ports_;
};

}  // namespace

design plain_design() {
  return {.relay = {.count = 3, .source = source_kind::cursor},
          .broker = {.kind = broker_kind::queue},
          .consumer = {.retry_at = retry_place::requeue},
          .costs = {{.timeout = 1h}}};
}

std::unique_ptr<side> simulated_side(const design& config) { return std::make_unique<simulated_servers>(config); }

INSTANTIATE_TEST_SUITE_P(Simulated, Ports, testing::Values(simulated_side));

}  // namespace outboxlab::tests::contract
