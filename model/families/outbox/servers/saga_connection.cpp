#include "model/families/outbox/servers/saga_connection.hpp"

#include "model/families/outbox/servers/outbox_connections.hpp"

namespace outboxlab::model::outbox {
namespace {

class saga_link final : public saga_connection {
 public:
  saga_link(sim::node& from, inbox_store& inbox, state_store& states, outbox_store& outbox, const cost_config& costs,
            std::optional<std::uint16_t> group)
      : client_(from, outbox.engine(), costs, group ? operations::consumer_endings : operations::service_endings),
        states_(states),
        group_(group.value_or(0)),
        inbox_(connect_consumer(client_, inbox, group_)),
        outbox_(connect_service(client_, outbox)) {
    if (group) {
      client_.join_handlers_pool();
    }
  }

  consumer_connection& inbox() override { return *inbox_; }
  service_connection& outbox() override { return *outbox_; }

  awaitable<result<saga_step>> take_step(const trigger& by) override {
    return client_.execute<saga_step>(operations::take_step, by.cause.id, [this, by](database::statement& running) {
      return states_.take_step(running, by, group_);
    });
  }

  awaitable<result<message>> find_timeout() override {
    return client_.execute<message>(operations::find_timeout, message_id::none,
                                    [this](database::statement& running) { return states_.find_timeout(running); });
  }

  awaitable<result<wanted_actions>> list_actions() override {
    return client_.execute<wanted_actions>(operations::upkeep, message_id::none,
                                           [this](database::statement& /*running*/) { return states_.actions(); });
  }

 private:
  database::client client_;
  state_store& states_;
  std::uint16_t group_;
  std::unique_ptr<consumer_connection> inbox_;
  std::unique_ptr<service_connection> outbox_;
};

}  // namespace

std::unique_ptr<saga_connection> connect_saga(sim::node& from, inbox_store& inbox, state_store& states,
                                              outbox_store& outbox, const cost_config& costs,
                                              std::optional<std::uint16_t> group) {
  return std::make_unique<saga_link>(from, inbox, states, outbox, costs, group);
}

}  // namespace outboxlab::model::outbox
