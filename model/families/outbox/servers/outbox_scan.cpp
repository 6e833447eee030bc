// The statement that takes unsent rows.

#include "model/families/outbox/events.hpp"
#include "model/families/outbox/servers/outbox_store.hpp"

namespace outboxlab::model::outbox {
namespace {

using database::row_key;
using row_heap = database::heap<stored_row>;

/// The committed rows, as changed by the reader's own transaction.
class row_view {
 public:
  row_view(const database::table<stored_row>& rows, const database::session& reader)
      : rows_(rows), writer_(reader.id() != transaction_id::none ? &reader : nullptr) {}

  [[nodiscard]] const row_heap& committed() const { return rows_.committed(); }
  [[nodiscard]] const stored_row* seen(row_key id, const stored_row& as_committed) const {
    return writer_ != nullptr ? rows_.find(*writer_, id) : &as_committed;
  }

 private:
  const database::table<stored_row>& rows_;
  /// The reader's session. Null if the reader has written nothing, which avoids a look-up for each row.
  const database::session* writer_;
};

/// The unsent rows, by their time of creation.
std::vector<row_key> by_creation(const row_view& rows) {
  std::vector<row_key> ids;
  rows.committed().ascend(0, [&](row_key id, const stored_row& row) {
    if (is_unsent(rows.seen(id, row))) {
      ids.push_back(id);
    }
    return true;
  });
  std::ranges::stable_sort(ids, {}, [&rows](row_key id) { return rows.committed().find(id)->created; });
  return ids;
}

/// Finds each key's earliest unsent row. It reads only the oldest rows, and only as many as it needs.
class head_finder {
 public:
  head_finder(const row_view& rows, std::size_t reach) : rows_(rows), rows_left_(reach) {}

  /// Finds the earliest rows by the order of `unsent`, instead of by id.
  void follow(std::span<const row_key> unsent) {
    for (const row_key id : unsent.first(std::min(unsent.size(), std::exchange(rows_left_, 0)))) {
      heads_.emplace(rows_.committed().find(id)->payload.key, id);
    }
  }

  /// The key's earliest unsent row, or 0 if the key has none within reach.
  row_key head_of(key_id key) {
    if (!heads_.contains(key) && rows_left_ > 0) {
      rows_.committed().ascend(read_, [&](row_key id, const stored_row& row) {
        read_ = id + 1;
        if (!is_unsent(rows_.seen(id, row))) {
          return true;
        }
        heads_.emplace(row.payload.key, id);
        return --rows_left_ > 0 && row.payload.key != key;
      });
    }
    const auto found = heads_.find(key);
    return found != heads_.end() ? found->second : 0;
  }

 private:
  const row_view& rows_;
  std::size_t rows_left_;
  row_key read_ = 0;
  boost::unordered_flat_map<key_id, row_key> heads_;
};

/// Visits rows as a query with no ORDER BY might. It models the arbitrary order by swapping each pair of ids.
template <class Visit>
void visit_unordered(const row_heap& rows, Visit visit) {
  std::optional<std::pair<row_key, const stored_row*>> held_back;
  bool go_on = true;
  const auto release = [&] {
    const auto held = std::exchange(held_back, std::nullopt);
    go_on = go_on && (!held || visit(held->first, *held->second));
  };
  rows.ascend(0, [&](row_key id, const stored_row& row) {
    if (id % 2 == 1) {
      release();
      held_back = {id, &row};
    } else {
      go_on = visit(id, row);
      release();
    }
    return go_on;
  });
  release();
}

template <class Visit>
void visit_in(scan_order order, const row_view& view, head_finder& heads, Visit visit) {
  const row_heap& rows = view.committed();
  if (order == scan_order::id) {
    rows.ascend(0, visit);
  } else if (order == scan_order::newest) {
    rows.descend(visit);
  } else if (order == scan_order::none) {
    visit_unordered(rows, visit);
  } else {
    const std::vector<row_key> ids = by_creation(view);
    heads.follow(ids);
    std::ignore = std::ranges::all_of(ids, [&](row_key id) { return visit(id, *rows.find(id)); });
  }
}

bool is_due(const stored_row& row, duration min_age, sim::node& database, const relay_leases& leases) {
  return (min_age == 0s || database.has_reached(row.created + min_age)) &&
         (row.attempts == 0 || database.has_reached(row.not_before)) &&
         (row.token == lease_token::none || !leases.held(row.token));
}

void stamp_with_token(const batch& taken, database::table<stored_row>& rows, const database::session& in) {
  for (const outbox_row& each : taken.rows) {
    stored_row row = *rows.find(in, number(each.id));
    row.token = taken.token;
    rows.write(number(each.id), row);
  }
}

void record_fetched_rows(const batch& taken, const scan_query& query, const row_view& view, sim::node& relay) {
  const row_heap& rows = view.committed();
  head_finder heads(view, std::numeric_limits<std::size_t>::max());
  row_key last_passed_over = 0;
  for (const outbox_row& each : taken.rows) {
    const message_id id = each.payload.id;
    if (query.lease > 0s) {
      const bool was_leased = rows.find(number(each.id))->token != lease_token::none;
      relay.record({was_leased ? &events::took_over : &events::leased, id, {}, (relay.now() + query.lease).count()});
    } else {
      relay.record({query.locking == row_locking::none ? &events::fetched : &events::locked, id});
    }
    const row_key head = heads.head_of(each.payload.key);
    if (std::ranges::count(taken.rows, to_id<row_id>(head), &outbox_row::id) == 0 &&
        std::exchange(last_passed_over, head) != head) {
      relay.record({.kind = &events::passed_over, .message = id, .other = rows.find(head)->payload.id});
    }
  }
}

}  // namespace

std::optional<batch> outbox_store::scan(statement& running, const scan_query& query) {
  batch taken;
  const row_view view(rows_, running.in);
  head_finder heads(view, head_of_key_reach);
  std::size_t keys_left = keys_;
  bool blocked = false;
  const auto consider = [&](row_key id, const stored_row& as_committed) {
    const stored_row* seen = view.seen(id, as_committed);
    if (!is_unsent(seen)) {
      return true;
    }
    if (const row_key head = query.head_of_key ? heads.head_of(seen->payload.key) : id; head != id) {
      return head != 0 || query.order != scan_order::id;
    }
    if (const stored_row row = *seen;
        running.sees(row.writer) && query.shards.has(row.payload.key) && is_due(row, query.min_age, host_, leases_)) {
      if (query.locking == row_locking::none || rows_.lock(running.in, id)) {
        taken.rows.push_back(row.read_as(id));
      } else {
        blocked = query.locking == row_locking::wait;
      }
    }
    return !blocked && taken.rows.size() < query.limit && (!query.head_of_key || --keys_left > 0);
  };
  visit_in(query.order == scan_order::created_at && !stamps_out_of_order_ ? scan_order::id : query.order, view, heads,
           consider);
  if (query.locking != row_locking::none && !taken.rows.empty()) {
    engine_.make_noticeable(running.in);
  }
  if (blocked) {
    return std::nullopt;
  }
  if (host_.scheduler().keeps_history()) {
    record_fetched_rows(taken, query, view, running.client);
  }
  if (query.lease > 0s && !taken.rows.empty()) {
    taken.token = leases_.grant(running.client.id(), query.lease);
    stamp_with_token(taken, rows_, running.in);
  }
  note_fetch(running, taken, query.limit);
  return taken;
}

}  // namespace outboxlab::model::outbox
