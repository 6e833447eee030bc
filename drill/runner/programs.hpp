#pragma once

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <future>

#include "drill/faults/injector.hpp"
#include "sim/core/outcome.hpp"

namespace outboxlab::live::drill {

/// An event, at a moment of real time.
struct timed_event {
  sim::event what;
  clock::time_point at;
};

/// What a site allows, beyond the faults that fit anywhere.
struct site_traits {
  /// A server may refuse the call.
  bool can_fail;
  /// A process other than the program's main one has made the call.
  bool is_in_child;
};

/// A pass of a point.
struct wire_site {
  sim::site place;
  site_traits traits;
};

/// The programs of one run, with a thread for their proxies. It records their calls, and injects the plan's faults.
class testbed {
 public:
  struct snapshot {
    std::vector<node_status> nodes;
    /// When a call or a reply about a healthy message last reached a proxy.
    clock::time_point last_activity;
    /// When the last fault so far is over.
    clock::time_point calm_from;
    std::size_t strikes;
  };

  struct record {
    std::vector<timed_event> events;
    std::vector<wire_site> sites;
    /// See `injector::misses`.
    std::vector<std::string> misses;
    wire::idle_traffic idle;
    /// The programs that have published or received a message that could be tied to no request.
    std::set<std::string> with_untied_messages;
  };

  /// All must outlive this. It starts no program.
  testbed(const cast& nodes, const venue& where, const sim::plan& planned, wire::token_book tokens,
          std::function<void(const wire::broker_message&)> publish);
  testbed(const testbed&) = delete;
  testbed& operator=(const testbed&) = delete;
  ~testbed();

  void start(std::size_t node, const std::string& command) {
    on_own_thread([&] { nodes_[node]->start(command); });
  }

  /// Call it just before a request that may commit is sent.
  void note_placed(sim::message_id request) {
    on_own_thread([&] { tokens_.by_order.note_placed(set_of(request)); });
  }

  snapshot look();
  record take_record();
  /// From now on it finds out which process makes each call, which costs milliseconds a call.
  void look_for_children() {
    on_own_thread([this] { looks_for_children_ = true; });
  }

  /// What a node has printed, without passwords.
  [[nodiscard]] std::string output_of(std::size_t node) const;

 private:
  template <class Work>
  std::invoke_result_t<Work> on_own_thread(Work work) {
    std::packaged_task<std::invoke_result_t<Work>()> task(std::move(work));
    auto result = task.get_future();
    wire::asio::post(io_, std::move(task));
    // An exception that has ended the thread comes out here.
    while (result.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
      if (running_.wait_for(sim::duration{}) == std::future_status::ready) {
        running_.get();
      }
    }
    return result.get();
  }

  void supervise();
  void note(const sim::event& what);

  wire::treatment on_arrival(const arrival& call);
  void on_forward(std::size_t node, const wire::passage& what);

  const cast& cast_;
  const venue& venue_;
  wire::token_book tokens_;
  wire::message_set poison_ = 0;
  wire::asio::io_context io_;
  wire::asio::steady_timer tick_{io_};
  std::vector<std::unique_ptr<program_node>> nodes_;
  injector injector_;
  bool looks_for_children_ = false;
  /// How often each message has passed each point.
  std::map<std::pair<const sim::point*, sim::message_id>, std::uint32_t> passes_;
  record record_;
  clock::time_point last_activity_;
  std::shared_future<void> running_;
};

/// The messages of the plan's requests of one kind.
wire::message_set messages_of(const sim::plan& planned, request_kind kind);

}  // namespace outboxlab::live::drill
