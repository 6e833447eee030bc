#include "model/families/outbox/events.hpp"
#include "model/families/outbox/operations.hpp"
#include "model/families/outbox/servers/inbox_store.hpp"

namespace outboxlab::model::outbox {
namespace {

using database::statement;

class consumer_link final : public database::simulated<consumer_connection> {
 public:
  consumer_link(sim::node& from, inbox_store& to, const cost_config& costs, std::uint16_t group)
      : simulated(from, to.engine(), costs, operations::consumer_endings), store_(to), group_(group) {
    join_handlers_pool();
  }
  consumer_link(database::client& shared, inbox_store& to, std::uint16_t group)
      : simulated(shared), store_(to), group_(group) {}

  awaitable<result<novelty>> record(const message& received) override {
    return execute<novelty>(operations::record, received.id, [this, id = received.id](statement& running) {
      return store_.record(running, id, group_);
    });
  }

  awaitable<result<novelty>> look_up(const message& received) override {
    return execute<novelty>(operations::look_up, received.id, [this, id = received.id](statement& running) {
      return store_.look_up(running, id, group_);
    });
  }

  awaitable<result<done>> record_unchecked(const message& received) override {
    return execute<done>(operations::record, received.id, [this, id = received.id](statement& running) {
      return store_.record_unchecked(running, id, group_);
    });
  }

  awaitable<result<novelty>> advance_version(const message& received) override {
    return execute<novelty>(operations::record, received.id, [this, received](statement& running) {
      return store_.advance_version(running, received, group_);
    });
  }

  awaitable<result<done>> apply(const message& received) override {
    return execute<done>(operations::apply, received.id,
                         [this, received](statement& running) { return store_.apply(running, received, group_); });
  }

  awaitable<result<done>> store(const delivery& received, duration after) override {
    return execute<done>(operations::store, received.payload.id, [this, received, after](statement& running) {
      return store_.store(running, received, after, group_);
    });
  }

  awaitable<result<deliveries>> read_stored(std::vector<std::uint64_t> except, std::size_t most) override {
    return execute<deliveries>(operations::read_stored, message_id::none,
                               [this, except = std::move(except), most](statement& running) {
                                 return store_.read_stored(running, except, most, group_);
                               });
  }

  awaitable<result<done>> remove_stored(const delivery& handled) override {
    return execute<done>(
        operations::remove_stored, handled.payload.id,
        [this, receipt = handled.receipt](statement& running) { return store_.remove_stored(running, receipt); });
  }

  awaitable<result<done>> record_dead_letter(const message& failed) override {
    return execute<done>(operations::record_dead_letter, failed.id, [this, id = failed.id](statement& running) {
      store_.engine().enlist(running.in);
      running.in.on_end([&listener = running.client, id](database::ending how) {
        if (how == database::ending::committed) {
          listener.record({&events::letter_recorded, id});
        }
      });
      return done{};
    });
  }

  awaitable<result<std::vector<message_id>>> list_effects() override {
    return execute<std::vector<message_id>>(operations::upkeep, message_id::none,
                                            [this](statement& /*running*/) { return store_.effects(); });
  }

  awaitable<result<message_id>> purge(duration older_than) override {
    return execute<message_id>(operations::upkeep, message_id::none,
                               [this, older_than](statement& running) { return store_.purge(running, older_than); });
  }

 private:
  inbox_store& store_;
  std::uint16_t group_;
};

}  // namespace

std::unique_ptr<consumer_connection> connect_consumer(sim::node& from, inbox_store& to, const cost_config& costs,
                                                      std::uint16_t group) {
  return std::make_unique<consumer_link>(from, to, costs, group);
}

std::unique_ptr<consumer_connection> connect_consumer(database::client& shared, inbox_store& to, std::uint16_t group) {
  return std::make_unique<consumer_link>(shared, to, group);
}

}  // namespace outboxlab::model::outbox
