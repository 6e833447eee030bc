#include "live/postgres/client.hpp"
#include "live/postgres/connections.hpp"
#include "live/postgres/sql.hpp"
#include "live/runtime/payload.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/operations.hpp"

namespace outboxlab::live::postgres {
namespace {

class real_service final : public real<service_connection> {
 public:
  real_service(const link& via, const schema& tables)
      : real(via, tables, operations::service_endings), tables_(tables) {}

  awaitable<result<std::uint32_t>> change_key(const business_request& work) override {
    queries writes{{R"(INSERT INTO keys VALUES (:key, :count)
                       ON CONFLICT (key) DO UPDATE SET version = keys.version + :count RETURNING version)",
                    {{"key", text_of(work.key)}, {"count", text_of(work.messages)}}}};
    for (std::uint32_t offset = 0; offset < work.messages; ++offset) {
      writes.push_back({"INSERT INTO orders VALUES (:payload)", {{"payload", payload_of(work.message_at(offset))}}});
    }
    return execute<std::uint32_t>(operations::change_key, work.id, std::move(writes), [work](answer given) {
      for (std::uint32_t offset = 0; offset < work.messages; ++offset) {
        const message payload = work.message_at(offset);
        given.at_commit.push_back({&events::committed, payload.id, payload.key, 0, payload.business});
      }
      return static_cast<std::uint32_t>(std::stoul(given.results[0][0][0])) - work.messages + 1;
    });
  }

  awaitable<result<outbox_row>> insert(const message& payload) override {
    const query write{
        "INSERT INTO outbox (key, payload) VALUES (:key, :payload) RETURNING id, payload, writer, attempts",
        {{"key", text_of(payload.key)}, {"payload", payload_of(payload)}}};
    return execute<outbox_row>(operations::insert, payload.id, {write},
                               [this](answer given) { return tables_.outbox_row_of(given.results[0][0]); });
  }

  awaitable<result<done>> mark_sent(std::vector<row_id> sent, message_id about) override {
    return execute(operations::service_mark, about, {{sql::mark("sent", false), {{"rows", text_of(sent)}}}},
                   {{&events::marked, about}});
  }

  awaitable<result<half_verdict>> write_marker(message_id /*transaction*/) override { not_offered("a half message"); }
  awaitable<result<half_verdict>> read_marker(message_id /*transaction*/, check_style /*style*/) override {
    not_offered("a half message");
  }

 private:
  const schema& tables_;
};

}  // namespace

std::unique_ptr<service_connection> connect_service(const link& via, const schema& tables) {
  return std::make_unique<real_service>(via, tables);
}

}  // namespace outboxlab::live::postgres
