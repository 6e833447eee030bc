#pragma once

#include <bit>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <future>

#include "live/drill/run/program_node.hpp"
#include "sim/core/outcome.hpp"

namespace outboxlab::live::drill {

/// An event, at a moment of real time.
struct timed_event {
  sim::event what;
  clock::time_point at;
};

/// A pass of a point.
struct wire_site {
  sim::site place;
  /// Whether the server can be made to refuse it.
  bool can_fail;
};

/// The programs of one run, with a thread for their proxies. It carries out the plan's faults as their points pass.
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

  snapshot look();
  record take_record() {
    return on_own_thread([this] { return std::exchange(record_, {}); });
  }

  /// What a node has printed, without passwords; only the end, if it is long.
  [[nodiscard]] std::string output_of(std::size_t node, std::size_t most) const;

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

  [[nodiscard]] std::filesystem::path log_of(std::size_t node) const;
  void supervise();
  void after(sim::duration length, std::function<void()> work);
  void note(const sim::event& what);

  wire::treatment on_arrival(std::size_t node, server_kind server, const wire::passage& what);
  void on_forward(std::size_t node, const wire::passage& what);
  [[nodiscard]] bool can_strike(const sim::fault& fault, const wire::passage& what) const;
  /// The message that a `duplicate` sends again; null if no copy of its program has had it.
  [[nodiscard]] const wire::broker_message* delivery_for(const sim::fault& fault) const;
  wire::treatment strike(const sim::fault& fault, std::size_t node, server_kind server);
  void split(const std::string& program, server_kind server, sim::duration length);

  const cast& cast_;
  const venue& venue_;
  const sim::plan& plan_;
  wire::token_book tokens_;
  std::function<void(const wire::broker_message&)> publish_;
  wire::message_set poison_ = 0;
  wire::asio::io_context io_;
  wire::asio::steady_timer tick_{io_};
  std::vector<std::unique_ptr<program_node>> nodes_;
  /// For each fault, how many passes have matched its address so far.
  std::vector<std::uint32_t> matches_;
  record record_;
  snapshot seen_;
  std::shared_future<void> running_;
};

template <class Visit>
void for_each_message(wire::message_set messages, Visit visit) {
  for (; messages != 0; messages &= messages - 1) {
    visit(sim::to_id<sim::message_id>(1 + std::countr_zero(messages)));
  }
}

inline wire::message_set set_of(sim::message_id only) { return wire::message_set{1} << (number(only) - 1); }

/// The messages of the plan's requests of one kind.
wire::message_set messages_of(const sim::plan& planned, request_kind kind);

}  // namespace outboxlab::live::drill
