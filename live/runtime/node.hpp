#pragma once

#include <forward_list>
#include <memory>

#include "live/runtime/vocabulary.hpp"

namespace outboxlab::live {

class node;
class real_time;

/// A node from one start to its next crash, as its actors see it. The coroutines of an ended life are never resumed.
class life final : public sim::host {
 public:
  explicit life(node& owner) : node_(owner) {}

  [[nodiscard]] node& owner() const { return node_; }
  [[nodiscard]] bool alive() const { return alive_; }

  [[nodiscard]] instant now() const override;
  awaitable<void> sleep(duration length) override;
  awaitable<void> idle(sim::cycle& /*loop*/, duration length) override { return sleep(length); }
  void changed() override {}
  void changes_at(instant /*time*/) override {}
  awaitable<void> pass(const sim::point& place, message_id about) override;
  void record(sim::event what) override;
  void spawn(awaitable<void> work) override;

  /// Returns when the node is not paused; after a crash, never.
  awaitable<void> running();

  template <class Part>
  Part& keep(std::unique_ptr<Part> part) {
    Part& kept = *part;
    memory_.emplace_back(std::move(part));
    return kept;
  }
  void on_end(std::function<void()> hook) { end_hooks_.push_back(std::move(hook)); }

 private:
  friend class node;

  awaitable<void> once_running(awaitable<void> work);

  node& node_;
  bool alive_ = true;
  std::vector<std::shared_ptr<void>> memory_;
  std::vector<std::function<void()>> end_hooks_;
};

/// A machine, and the faults in force on it. For a real server it is only that: its clients' links obey them.
class node {
 public:
  node(real_time& on, node_id id) : real_time_(on), id_(id) {}

  [[nodiscard]] real_time& scheduler() const { return real_time_; }
  [[nodiscard]] node_id id() const { return id_; }
  [[nodiscard]] life& current_life() { return lives_.front(); }

  void on_start(std::function<void(life&)> hook) { start_hooks_.push_back(std::move(hook)); }
  void on_crash(std::function<void()> hook) { crash_hooks_.push_back(std::move(hook)); }
  void record(sim::event what) const;

  [[nodiscard]] bool paused() const;
  [[nodiscard]] bool cut_off() const;
  [[nodiscard]] bool reachable() const { return !paused() && !cut_off(); }
  [[nodiscard]] instant paused_until() const { return paused_until_; }
  [[nodiscard]] instant cut_off_until() const { return cut_off_until_; }

  void start();
  void crash(duration length);
  void pause(duration length);
  void split(duration length);
  /// Frees the memory of every life. No coroutine may run afterwards.
  void release();

 private:
  /// Extends a state, and tells of its end.
  void hold(instant& until, duration length, const sim::event_kind& at_end);

  real_time& real_time_;
  node_id id_;
  instant down_until_{};
  instant paused_until_{};
  instant cut_off_until_{};
  /// The newest first.
  std::forward_list<life> lives_;
  std::vector<std::function<void(life&)>> start_hooks_;
  std::vector<std::function<void()>> crash_hooks_;
};

}  // namespace outboxlab::live
