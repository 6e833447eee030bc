#pragma once

#include "model/database/client.hpp"
#include "model/database/statement.hpp"
#include "model/database/table.hpp"
#include "model/families/outbox/design.hpp"
#include "model/families/outbox/ports/inbox.hpp"

namespace outboxlab::model::outbox {

/// The consumers' tables: inbox, versions, stored messages and effects. All groups share them.
/// Each function that takes a statement is the body of one SQL statement.
class inbox_store {
 public:
  using statement = database::statement;

  /// `groups` is the number of consumer groups in all services.
  inbox_store(database::engine& engine, const design& config, std::size_t groups);

  [[nodiscard]] database::engine& engine() { return engine_; }

  std::optional<novelty> record(statement& running, message_id id, std::uint16_t group);
  novelty look_up(const statement& running, message_id id, std::uint16_t group) const;
  done record_unchecked(statement& running, message_id id, std::uint16_t group);
  std::optional<novelty> advance_version(statement& running, const message& received, std::uint16_t group);
  done apply(statement& running, const message& received, std::uint16_t group);

  done store(statement& running, const delivery& received, duration after, std::uint16_t group);
  deliveries read_stored(statement& running, std::span<const std::uint64_t> except, std::size_t most,
                         std::uint16_t group);
  std::optional<done> remove_stored(statement& running, std::uint64_t receipt);

  [[nodiscard]] const std::vector<message_id>& effects() const { return effects_; }
  message_id purge(statement& running, duration older_than);

  /// Records the stored messages that are yet to be handled.
  void record_pending() const;
  [[nodiscard]] std::ptrdiff_t rows_for(message_id about) const;

 private:
  struct stored_delivery {
    delivery kept;
    node_id consumer{};
    std::uint16_t group = 0;
    instant not_before{};
  };

  [[nodiscard]] database::row_key inbox_key(message_id id, std::uint16_t group) const {
    return number(id) * inbox_groups_ + group % inbox_groups_;
  }

  sim::node& host_;
  std::size_t groups_;
  /// How many groups have inbox rows of their own. It is 1 if the inbox is keyed by message alone.
  std::size_t inbox_groups_;
  bool names_groups_;
  bool lists_effects_;
  database::engine& engine_;
  /// When each id was recorded.
  database::table<instant> inbox_;
  database::table<std::uint32_t> versions_;
  database::table<stored_delivery> stored_;
  std::uint64_t last_stored_ = 0;
  /// The ids that were recorded a second time, because the inbox has no unique key.
  std::vector<message_id> second_rows_;
  std::vector<message_id> effects_;
  /// No id in the inbox was recorded before this time.
  instant oldest_id_ = sim::never;
};

std::unique_ptr<consumer_connection> connect_consumer(sim::node& from, inbox_store& to, const cost_config& costs,
                                                      std::uint16_t group);

std::unique_ptr<consumer_connection> connect_consumer(database::client& shared, inbox_store& to, std::uint16_t group);

}  // namespace outboxlab::model::outbox
