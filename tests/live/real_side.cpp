#include "tests/live/real_side.hpp"

#include <fmt/format.h>

#include "live/reproduce/real_servers.hpp"
#include "live/reproduce/server_set.hpp"
#include "model/families/outbox/operations.hpp"
#include "tests/contract/suite/ports.hpp"

namespace outboxlab::tests::contract {
namespace {

class real final : public side {
 public:
  explicit real(design config)
      : side(
            std::move(config),
            [](sim::scheduler& tasks, const topology& kept) {
              return std::make_unique<live::real_servers>(
                  tasks, kept, kept.shared().broker.kind == broker_kind::log ? shared_with_kafka() : shared_servers());
            },
            sim::idling::plain_sleep) {}

  void wait(duration length) override { real_.runtime().run_for(length); }

  void settle() override {
    const live::postgres::queries blocked{
        {"SELECT FROM pg_stat_activity WHERE application_name = current_schema() AND pg_blocking_pids(pid) <> '{}'"}};
    do {
      wait(1ms);
    } while (unanswered() > 0 && unanswered() != real_.tables().observer().run(blocked).size());
  }

  void slow_down(duration length) override {
    real_.tables().observer().run(
        {{fmt::format("CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep({} / "
                      "1000.0); RETURN NULL; END'",
                      length / 1ms)},
         {"CREATE TRIGGER dawdle BEFORE INSERT OR UPDATE ON outbox EXECUTE FUNCTION dawdle()"}});
  }

 private:
  live::real_servers& real_ = dynamic_cast<live::real_servers&>(*servers_);
};

}  // namespace

bool servers_installed() { return servers::postgres_server::installed() && servers::rabbitmq_server::installed(); }

const servers::addresses& shared_servers() {
  static const live::server_set running({}, broker_kind::queue, [](const std::string& /*doing*/) {});
  return running.where();
}

bool kafka_installed() {
  return servers::postgres_server::installed() && lacking_for(servers::kafka_server::release).empty();
}

const servers::addresses& shared_with_kafka() {
  static const live::server_set running({shared_postgres()}, broker_kind::log, [](const std::string& /*doing*/) {});
  return running.where();
}

const std::string& shared_postgres() {
  static const servers::postgres_server running([](const std::string& /*doing*/) {});
  return running.url();
}

std::unique_ptr<side> real_side(const design& config) {
  return (config.broker.kind == broker_kind::log ? kafka_installed() : servers_installed())
             ? std::make_unique<real>(config)
             : nullptr;
}

INSTANTIATE_TEST_SUITE_P(Real, Ports, testing::Values(real_side));
INSTANTIATE_TEST_SUITE_P(RealSlow, LogPorts, testing::Values(real_side));

}  // namespace outboxlab::tests::contract
