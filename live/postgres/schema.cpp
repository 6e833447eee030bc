#include "live/postgres/schema.hpp"

#include <fmt/format.h>

#include <iostream>

#include "files/input/input_error.hpp"
#include "live/postgres/sql.hpp"
#include "live/runtime/payload.hpp"
#include "model/families/outbox/events.hpp"
#include "servers/process/addresses.hpp"

namespace outboxlab::live::postgres {
namespace {

std::string passed_by(const relay_config& relay) {
  if (relay.source != source_kind::cursor) {
    return "false";
  }
  return relay.gaps == gap_policy::xid_cursor ? "(writer, id) <= (SELECT last_writer, last_id FROM relay_cursor)"
                                              : "id <= (SELECT last_id FROM relay_cursor)";
}

queries tables_for(const design& config) {
  queries made;
  std::ranges::transform(sql::relay_tables(), std::back_inserter(made),
                         [](const std::string& text) { return query{text}; });
  const std::size_t shards = config.relay.coordination == coordination_kind::partition ? config.relay.count : 1;
  const bool unique = config.consumer.dedupe != dedupe_kind::check_then_insert;
  made.insert(
      made.end(),
      {{fmt::format("INSERT INTO shards SELECT generate_series(0, {})", shards - 1)},
       // All relays start as alive. Otherwise the first relay to ask would take every shard.
       {fmt::format("INSERT INTO relays SELECT generate_series(0, {}), now() + interval '{} microseconds'",
                    config.relay.count - 1, config.relay.lease / 1us)},
       {"CREATE TABLE keys (key integer PRIMARY KEY, version integer NOT NULL)"},
       {"CREATE TABLE orders (payload text NOT NULL)"},
       {"CREATE TABLE inbox (message integer NOT NULL, consumer_group integer NOT NULL)"},
       {fmt::format("CREATE {} INDEX ON inbox (message, consumer_group)", unique ? "UNIQUE" : "")},
       {"CREATE TABLE versions (key integer, consumer_group integer, version integer, UNIQUE (key, consumer_group))"},
       {"CREATE TABLE stored (id bigserial, payload text, consumer integer, consumer_group integer, due timestamptz)"},
       {"CREATE TABLE effects (payload text NOT NULL, consumer_group integer NOT NULL)"}});
  return made;
}

}  // namespace

schema::schema(std::string address, const design& config)
    : address_(std::move(address)), name_(unique_name()), passed_(passed_by(config.relay)), observer_(address_, name_) {
  queries statements = tables_for(config);
  statements.insert(statements.begin(), {{"SET application_name = " + name_}, {"CREATE SCHEMA " + name_}});
  statements.push_back({"SELECT pg_current_xact_id()"});
  try {
    first_xid_ = std::stoull(observer_.run(statements).at(0).at(0));
  } catch (const std::runtime_error& refusal) {
    throw files::input_error("--postgres", fmt::format("cannot make a schema to work in: {}", refusal.what()));
  }
}

schema::~schema() {
  try {
    // Use a new connection, because the observer's connection may have been cut.
    session cleaner(address_, name_);
    // End the run's other sessions first. A session in a lock wait outlives its client, and would block the DROP.
    cleaner.run(
        {{"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = :name", {{"name", name_}}}});
    cleaner.run({{"DROP SCHEMA " + name_ + " CASCADE"}});
  } catch (const std::exception& failed) {
    std::cerr << "outboxlab: the schema " << name_ << " is left behind: " << failed.what() << '\n';
  }
}

std::unique_ptr<session> schema::connect() const {
  auto made = std::make_unique<session>(address_, name_);
  made->run({{"SET application_name = " + name_}});
  return made;
}

transaction_id schema::transaction_of(const std::string& xid) const {
  return to_id<transaction_id>(std::max<std::uint64_t>(std::stoull(xid), first_xid_) - first_xid_);
}

std::uint64_t schema::xid_of(std::uint32_t transaction) const {
  return transaction == 0 ? 0 : first_xid_ + transaction;
}

outbox_row schema::outbox_row_of(const row& columns) const {
  const auto id = static_cast<std::uint32_t>(std::stoul(columns[0]));
  message payload = read_payload(columns[1]).payload;
  payload.version = payload.version != 0 ? payload.version : id;
  return {to_id<row_id>(id), payload, transaction_of(columns[2]), static_cast<std::uint32_t>(std::stoul(columns[3]))};
}

void schema::fill_outbox(std::size_t rows) {
  observer_.run({{"INSERT INTO outbox (key, payload) SELECT n % 100, rpad(n || ' ' || n % 100, 200) FROM "
                  "generate_series(1, :rows) n",
                  {{"rows", std::to_string(rows)}}},
                 {"ANALYZE outbox"}});
}

sim::history schema::facts() {
  const std::vector<std::pair<const sim::event_kind*, std::string>> sources{
      {&events::committed, "SELECT payload, 0 FROM orders"},
      {&events::parked, "SELECT payload, 0 FROM outbox WHERE state = 'parked'"},
      {&events::applied, "SELECT payload, consumer_group FROM effects"},
      {&events::pending, "SELECT payload, 0 FROM outbox WHERE state = 'unsent' AND NOT " + passed_},
      {&events::pending_in_group, "SELECT payload, consumer_group FROM stored"}};
  sim::history found;
  for (const auto& [kind, text] : sources) {
    for (const row& each : observer_.run({{text}})) {
      const message about = read_payload(each[0]).payload;
      found.push_back({kind, about.id, about.key, 0, about.business, static_cast<std::uint16_t>(std::stoi(each[1]))});
    }
  }
  return found;
}

std::vector<std::string> schema::evidence(message_id about) {
  const auto first = [&](const std::string& text) {
    const rows found = observer_.run({{text, {{"message", std::to_string(number(about))}}}});
    return found.empty() ? "none" : found[0][0];
  };
  return {
      "outbox row: " + first(fmt::format(R"(SELECT 'id ' || id || ', ' || CASE WHEN state = 'sent' THEN 'marked sent'
                                                  WHEN state = 'unsent' AND {} THEN 'behind the relay''s position'
                                                  ELSE state END
                                                FROM outbox WHERE split_part(payload, ' ', 1) = :message)",
                                         passed_)),
      "inbox rows: " + first("SELECT count(*) FROM inbox WHERE message = :message"),
      "effect rows: " + first("SELECT count(*) FROM effects WHERE split_part(payload, ' ', 1) = :message")};
}

}  // namespace outboxlab::live::postgres
