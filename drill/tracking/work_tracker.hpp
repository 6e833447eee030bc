#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <map>

#include "drill/tracking/tracker.hpp"

namespace outboxlab::drill {

/// What programs do while they have no work, such as polls, heartbeats and health checks. The first run records it, and
/// later runs use it.
struct idle_calls {
  struct habit {
    /// A hash of the values that the call has had.
    std::size_t values = 0;
    int sightings = 0;
    bool varies = false;
  };

  /// The key is a hash of the program and of the call's text without its values.
  boost::unordered_flat_map<std::size_t, habit> habits;
};

/// The state that all `work_tracker` objects of one run share.
struct work_book {
  enum class phase : std::uint8_t { starting, idling, working };

  /// Numbers a new piece of work, such as an order. Stories call it a message.
  message_set open_message();

  phase now = phase::starting;
  idle_calls idle;
  /// The newest message, or 0 if there is none yet.
  message_set newest = 0;
  id_table uuids;
  id_table integers;
};

/// The tracker for an application whose requests hold no token.
///
/// It answers two questions separately. Is a call *work*? It is, unless the program also makes it when idle, or it only
/// repeats a read. Which message is it about? That is guessed from ids, and from what the program last received. Only
/// the first answer decides where faults are injected. A wrong guess only mislabels a line of a story.
class work_tracker final : public tracker {
 public:
  /// If `is_workload` is set, each request by which the program changes something opens a new message.
  work_tracker(work_book& book, std::string program, bool is_workload)
      : book_(book), program_(std::move(program)), is_workload_(is_workload) {}

  message_set in_statement(call_kind kind, std::string_view text, value_list values, bool has_empty_list) override;
  message_set in_record(value_list values) override;
  message_set in_polled_row(call_kind kind, std::string_view statement, value_list values) override;
  message_set in_message(const std::string& source, value_list values) override;
  message_set in_request(call_kind kind, std::string_view name, value_list values) override;
  void note_reply(message_set about, std::string_view body) override;
  void note_received(message_set about) override;
  void note_start() override;

 private:
  [[nodiscard]] std::size_t key_of(std::string_view sort, std::string_view text) const;
  /// Records a call while the programs idle. Returns what is known of the call from idling, or null if nothing is.
  const idle_calls::habit* habit_of(std::size_t key, std::size_t values);
  bool is_work(call_kind kind, std::size_t key, std::size_t values);
  bool is_within_limit(std::size_t key);

  /// Guesses the message of something that passes work between programs: a request, a polled row or a broker's message.
  message_set take_over(const id_list& uuids, const id_list& integers);
  message_set current();
  void learn(const id_list& uuids);

  work_book& book_;
  std::string program_;
  bool is_workload_;

  /// The reads and rows that the program has had since it last started.
  boost::unordered_flat_set<std::size_t> seen_;
  /// For each call that the program also makes when idle: its latest values.
  std::map<std::size_t, std::size_t> latest_values_;
  std::map<std::size_t, int> counts_;

  message_set current_ = 0;
  /// The messages of the latest batch that the program has received, and whether that batch is still growing.
  message_set batch_ = 0;
  bool is_receiving_ = false;
  /// Whether the next row may hold the id that the database has given a new record.
  bool awaits_new_id_ = false;
};

}  // namespace outboxlab::drill
