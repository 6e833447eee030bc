#include "tests/live/real_side.hpp"

#include <fmt/format.h>

#include "live/reproduce/real_servers.hpp"
#include "live/servers/servers.hpp"
#include "model/families/outbox/operations.hpp"
#include "tests/contract/ports.hpp"

namespace outboxlab::tests::contract {
namespace {

class real_side_servers final : public side {
 public:
  explicit real_side_servers(design config) : design_(std::move(config)), real_(design_, shared_servers()) {
    real_.scheduler().start();
    for (const layout nodes(design_); const node_id id : nodes.relays) {
      live::life& host = real_.scheduler().at(id).current_life();
      clients.push_back({id, real_.connect_service(host), real_.connect_relay(host), real_.connect_consumer(host, 0),
                         real_.connect_producer(host, operations::relay_publish), real_.subscribe(host, 0)});
    }
  }

  void wait(duration length) override { real_.scheduler().run_for(length); }

  void settle() override {
    const live::postgres::queries blocked{
        {"SELECT FROM pg_stat_activity WHERE application_name = current_schema() AND pg_blocking_pids(pid) <> '{}'"}};
    do {
      wait(1ms);
    } while (unanswered() > 0 && unanswered() != real_.tables().observer().run(blocked).size());
  }

  void crash(const client& victim) override { real_.scheduler().at(victim.id).crash(1h); }
  void pause(const client& victim, duration length) override { real_.scheduler().at(victim.id).pause(length); }
  void split(const client& victim, duration length) override { real_.scheduler().at(victim.id).split(length); }
  void unbind(duration length) override { real_.unbind(length); }

  void slow_down(duration length) override {
    real_.tables().observer().run(
        {{fmt::format("CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep({} / "
                      "1000.0); RETURN NULL; END'",
                      length / 1ms)},
         {"CREATE TRIGGER dawdle BEFORE INSERT OR UPDATE ON outbox EXECUTE FUNCTION dawdle()"}});
  }

 private:
  void spawn(const client& by, awaitable<void> work) override {
    real_.scheduler().at(by.id).current_life().spawn(std::move(work));
  }

  design design_;
  live::real_servers real_;
};

}  // namespace

bool servers_installed() { return live::postgres_server::installed() && live::rabbitmq_server::installed(); }

const live::addresses& shared_servers() {
  static const live::servers running({}, [](const std::string& /*doing*/) {});
  return running.where();
}

std::unique_ptr<side> real_side(const design& config) {
  return servers_installed() ? std::make_unique<real_side_servers>(config) : nullptr;
}

INSTANTIATE_TEST_SUITE_P(Real, Ports, testing::Values(real_side));

}  // namespace outboxlab::tests::contract
