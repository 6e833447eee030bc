#pragma once

#include <boost/container/small_vector.hpp>

#include "model/database/connection.hpp"
#include "model/database/pool.hpp"
#include "sim/kernel/resource.hpp"

/// A small transactional database at READ COMMITTED, modelled on PostgreSQL.
namespace outboxlab::model::database {

using row_key = std::uint64_t;

/// How a transaction ends. If a crash or a failover undoes a commit, the transaction ends a second time, as `lost`.
enum class ending : std::uint8_t { committed, rolled_back, lost };

using undo_log = std::vector<std::function<void()>>;

class lockable {
 public:
  virtual ~lockable() = default;
  /// Frees a row's lock. If `keep` is true, the holder's write becomes visible, and a step that reverts the write is
  /// added to `undo` (if not null).
  virtual void release(row_key key, bool keep, undo_log* undo) = 0;
};

/// The server's side of a connection, with its transaction.
class session : public boost::intrusive_ref_counter<session, boost::thread_unsafe_counter> {
 public:
  /// Pictures draw the session's locks in the lane of `client`, or in the database's lane if there is no client.
  explicit session(std::optional<node_id> client = {}) : client_(client) {}

  [[nodiscard]] transaction_id id() const { return id_; }
  [[nodiscard]] bool usable() const { return state_ == state::usable; }

  void on_end(std::function<void(ending)> watcher) { watchers_.push_back(std::move(watcher)); }

 private:
  friend class engine;
  enum class state : std::uint8_t { usable, failed, closed };

  std::optional<node_id> client_;
  sim::span_log::handle shown_;
  state state_ = state::usable;
  transaction_id id_ = transaction_id::none;
  /// The turn of a loop in which the transaction began, if any.
  sim::lineage origin_;
  /// Whether another statement's answer depended on this open transaction. If so, even a rollback wakes idle loops.
  bool noticed_ = false;
  bool prepared_ = false;
  boost::container::small_vector<std::pair<lockable*, row_key>, 4> locks_;
  boost::container::small_vector<std::function<void(ending)>, 2> watchers_;
  const session* blocker_ = nullptr;
  std::function<void()> retry_;
};

using session_ptr = boost::intrusive_ptr<session>;

/// Which transactions had ended at some moment.
struct snapshot {
  transaction_id next;
  /// The ids of the transactions that were open, in rising order.
  std::vector<transaction_id> open;

  [[nodiscard]] transaction_id oldest_open() const { return open.empty() ? next : open.front(); }
  [[nodiscard]] bool sees(transaction_id writer) const {
    return writer < next && !std::ranges::binary_search(open, writer);
  }
};

struct engine_config {
  std::size_t connections = 16;
  /// A crash loses commits younger than this.
  duration flush{};
  /// A failover loses commits younger than this.
  duration replica_lag{};
  /// Whether, in `bench`, at most `connections` handlers can have a transaction open at once.
  bool pools_handlers = false;
};

/// The database engine: transactions, lock waits and crash recovery. Rows and their locks are in `table`.
class engine {
 public:
  engine(sim::node& host, const engine_config& config);
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  ~engine();

  [[nodiscard]] sim::node& host() const { return host_; }
  [[nodiscard]] sim::resource& workers() { return workers_; }
  /// The connection pool that handlers share, or null if they need not wait for a connection.
  [[nodiscard]] pool* handlers_pool() { return pool_ ? &*pool_ : nullptr; }
  [[nodiscard]] duration flush() const { return flush_; }
  [[nodiscard]] bool may_lose_commits() const { return at_risk_ > duration{}; }
  [[nodiscard]] std::uint64_t lock_waits() const { return lock_waits_; }

  /// Gives the transaction its id if it has none yet.
  transaction_id enlist(session& writer);
  void note_lock(session& holder, lockable& table, row_key key);
  /// Notes that `asker` has run into a lock of `holder`. If `asker` then calls `wait`, it waits for `holder`.
  void note_conflict(session& asker, session& holder);

  /// Reports a change now, and another when the transaction ends. Use it for locks that could block another relay.
  void make_noticeable(session& holder);

  /// Calls `retry` when the transaction that blocked `asker` has ended, unless `asker` is closed first.
  void wait(session& asker, std::function<void()> retry);

  /// The id of the oldest open transaction. At least one must be open.
  [[nodiscard]] transaction_id oldest_open() const { return open_.front()->id(); }

  /// Takes a snapshot for a statement whose answer depends on which transactions are open.
  snapshot take_snapshot(const session& reader);
  /// Takes a snapshot for a waiting statement. The statement uses the snapshot only to decide which rows it may see.
  snapshot view_for_waiting(const session& reader);

  /// Whether the session can run a statement. A refusal counts as a change, because the client then reconnects.
  bool admits(const session& asker);

  /// Commits the transaction. If it had failed, rolls it back and returns false.
  bool commit(session& ended);
  void rollback(session& ended);
  /// Handles a statement's error: frees the locks at once, and refuses further statements until the transaction ends.
  void fail(session& broken);
  /// Closes the session permanently: rolls back, cancels a statement that waits for a lock, and refuses new statements.
  void close(session& abandoned);
  /// Prepares the transaction: it then survives crashes, with its locks, until it is committed or rolled back.
  static void prepare(session& kept) { kept.prepared_ = true; }

  /// Fails over to the standby, which lacks the latest commits and their transaction ids. The host must be down.
  void promote_standby();

 private:
  struct recent_commit {
    instant at;
    /// The highest id among the transactions that committed before this one.
    std::uint32_t newest_before;
    undo_log undo;
  };

  [[nodiscard]] bool repeat_meets_repeat(const session& open) const;
  void notice(session& open);
  void end(session& ended, ending how);
  void wake_waiters_of(const session& ended);
  void crash();
  snapshot snapshot_for(const session& reader, bool notices_lockless);
  void lose_commits_younger_than(duration age);

  sim::node& host_;
  sim::resource workers_;
  std::optional<pool> pool_;
  duration flush_;
  /// Commits younger than this may yet be lost.
  duration at_risk_;
  std::uint32_t next_id_ = 1;
  std::uint32_t newest_committed_ = 0;
  std::uint64_t lock_waits_ = 0;
  boost::container::small_vector<session_ptr, 4> open_;
  std::vector<session_ptr> waiting_;
  std::vector<recent_commit> recent_;
};

}  // namespace outboxlab::model::database
