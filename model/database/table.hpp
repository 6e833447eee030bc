#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/database/engine.hpp"
#include "model/database/heap.hpp"

namespace outboxlab::model::database {

enum class insertion : std::uint8_t { inserted, duplicate, blocked };

/// Rows under a unique key. A write is kept in the row's lock, hidden from other transactions, until it is committed.
template <class Row>
class table final : public lockable {
 public:
  explicit table(engine& owner) : engine_(owner) {}

  [[nodiscard]] const heap<Row>& committed() const { return rows_; }

  /// The committed rows, writable without locks. Use this for a table with no unique key, or to drop finished rows.
  heap<Row>& unguarded() { return rows_; }

  /// The row as this transaction sees it.
  [[nodiscard]] const Row* find(const session& reader, row_key key) const {
    const auto held = locks_.find(key);
    if (held != locks_.end() && held->second.holder == &reader && held->second.written) {
      return held->second.row ? &*held->second.row : nullptr;
    }
    return rows_.find(key);
  }

  /// Locks a row. Returns false if another transaction holds the lock; the caller then skips the row, or waits.
  [[nodiscard]] bool lock(session& asker, row_key key) {
    const auto [held, fresh] = locks_.try_emplace(key, &asker);
    if (fresh) {
      engine_.note_lock(asker, *this, key);
    } else if (held->second.holder != &asker) {
      engine_.note_conflict(asker, *held->second.holder);
      return false;
    }
    return true;
  }

  /// Writes a row whose key the transaction has locked. An empty `row` deletes it.
  void write(row_key key, const std::optional<Row>& row) {
    row_lock& held = locks_.at(key);
    held.written = true;
    held.row = row;
  }

  /// INSERT ... ON CONFLICT DO NOTHING. A second writer of a key waits until the first writer's transaction ends.
  [[nodiscard]] insertion insert(session& writer, row_key key, const Row& row) {
    if (find(writer, key) != nullptr) {
      return insertion::duplicate;
    }
    if (!lock(writer, key)) {
      return insertion::blocked;
    }
    write(key, row);
    return insertion::inserted;
  }

 private:
  struct row_lock {
    explicit row_lock(session* by) : holder(by) {}
    session* holder;
    bool written = false;
    std::optional<Row> row;
  };

  void release(row_key key, bool keep, undo_log* undo) override {
    const auto held = locks_.find(key);
    if (keep && held->second.written) {
      if (undo != nullptr) {
        const Row* before = rows_.find(key);
        undo->emplace_back(
            [this, key, old = before != nullptr ? std::optional(*before) : std::nullopt] { rows_.set(key, old); });
      }
      rows_.set(key, held->second.row);
    }
    locks_.erase(held);
  }

  engine& engine_;
  heap<Row> rows_;
  boost::unordered_flat_map<row_key, row_lock> locks_;
};

}  // namespace outboxlab::model::database
