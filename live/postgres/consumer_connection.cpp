#include "live/postgres/client.hpp"
#include "live/postgres/connections.hpp"
#include "live/postgres/sql.hpp"
#include "live/runtime/payload.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/operations.hpp"

namespace outboxlab::live::postgres {
namespace {

novelty fresh_if_written(const answer& given) { return given.results[0].empty() ? novelty::seen : novelty::fresh; }

class real_consumer final : public real<consumer_connection> {
 public:
  real_consumer(const link& via, const schema& tables, const design& config, std::uint16_t group)
      : real(via, tables, operations::consumer_endings), config_(config.consumer), group_(group) {}

  awaitable<result<novelty>> record(const message& received) override {
    return execute<novelty>(operations::record, received.id, on_inbox(sql::record_in_inbox, received),
                            fresh_if_written);
  }

  awaitable<result<novelty>> look_up(const message& received) override {
    return execute<novelty>(
        operations::look_up, received.id,
        on_inbox("SELECT FROM inbox WHERE message = :message AND consumer_group = :group", received),
        [](answer given) { return given.results[0].empty() ? novelty::fresh : novelty::seen; });
  }

  awaitable<result<done>> record_unchecked(const message& received) override {
    return execute(operations::record, received.id, on_inbox("INSERT INTO inbox VALUES (:message, :group)", received));
  }

  awaitable<result<novelty>> advance_version(const message& received) override {
    const query write{
        R"(INSERT INTO versions VALUES (:key, :group, :version) ON CONFLICT (key, consumer_group)
           DO UPDATE SET version = :version WHERE versions.version < :version RETURNING key)",
        {{"key", text_of(received.key)}, {"group", text_of(group_)}, {"version", text_of(received.version)}}};
    return execute<novelty>(operations::record, received.id, {write}, fresh_if_written);
  }

  awaitable<result<done>> apply(const message& received) override {
    const query write{"INSERT INTO effects VALUES (:payload, :group)",
                      {{"payload", payload_of(received)}, {"group", text_of(group_)}}};
    const sim::event_kind& kind = config_.groups > 1 ? events::applied_for : events::applied;
    return execute(operations::apply, received.id, {write}, {{&kind, received.id, received.key, 0, {}, group_}});
  }

  awaitable<result<done>> store(const delivery& received, duration after) override {
    const query write{"INSERT INTO stored VALUES (DEFAULT, :payload, :consumer, :group, now() + :after::interval)",
                      {{"payload", payload_of(received.payload, received.attempts)},
                       {"consumer", text_of(host().id())},
                       {"group", text_of(group_)},
                       {"after", text_of(after)}}};
    return execute(operations::store, received.payload.id, {write},
                   {{.kind = &events::stored, .message = received.payload.id, .group = group_}});
  }

  awaitable<result<deliveries>> read_stored(std::vector<std::uint64_t> except, std::size_t most) override {
    const query read{
        R"(SELECT id, payload FROM stored WHERE consumer = :consumer AND due <= now() AND id <> ALL (:except)
                        ORDER BY id LIMIT :most)",
        {{"consumer", text_of(host().id())}, {"except", text_of(except)}, {"most", text_of(most)}}};
    return execute<deliveries>(operations::read_stored, message_id::none, {read}, [](answer given) {
      deliveries due;
      for (const row& each : given.results[0]) {
        due.emplace_back(read_payload(each[1])).receipt = std::stoull(each[0]);
      }
      given.about = due.empty() ? message_id::none : due.front().payload.id;
      return due;
    });
  }

  awaitable<result<done>> remove_stored(const delivery& handled) override {
    return execute(operations::remove_stored, handled.payload.id,
                   {{"DELETE FROM stored WHERE id = :id", {{"id", text_of(handled.receipt)}}}});
  }

  awaitable<result<done>> record_dead_letter(const message& /*failed*/) override { not_offered("a listener"); }
  awaitable<result<std::vector<message_id>>> list_effects() override { not_offered("an outside API"); }
  awaitable<result<message_id>> purge(duration /*older_than*/) override { not_offered("cleanup"); }

 private:
  [[nodiscard]] queries on_inbox(const char* text, const message& received) const {
    const int scope = config_.inbox_key == inbox_scope::message ? 0 : group_;
    return {{text, {{"message", text_of(received.id)}, {"group", text_of(scope)}}}};
  }

  const consumer_config& config_;
  std::uint16_t group_;
};

}  // namespace

std::unique_ptr<consumer_connection> connect_consumer(const link& via, const schema& tables, const design& config,
                                                      std::uint16_t group) {
  return std::make_unique<real_consumer>(via, tables, config, group);
}

}  // namespace outboxlab::live::postgres
