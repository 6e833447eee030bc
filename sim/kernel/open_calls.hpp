#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

namespace outboxlab::sim {

/// Holds a coroutine that waits for a reply. No task on the agenda owns the coroutine, so a crash destroys it here.
class open_call : public boost::intrusive_ref_counter<open_call, boost::thread_unsafe_counter> {
 public:
  virtual ~open_call() = default;

 private:
  friend class open_calls;

  /// Destroys the waiting coroutine.
  virtual void abandon() = 0;

  std::size_t slot_ = 0;
};

/// The calls that one node is waiting on.
class open_calls {
 public:
  void add(open_call& opened) {
    opened.slot_ = calls_.size();
    calls_.emplace_back(&opened);
  }

  void remove(const open_call& closed) {
    calls_.back()->slot_ = closed.slot_;
    calls_[closed.slot_].swap(calls_.back());
    calls_.pop_back();
  }

  void abandon_all() {
    for (const auto& each : calls_) {
      each->abandon();
    }
    calls_.clear();
  }

 private:
  boost::container::small_vector<boost::intrusive_ptr<open_call>, 4> calls_;
};

}  // namespace outboxlab::sim
