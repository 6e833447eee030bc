#pragma once

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <future>

#include "drill/faults/injector.hpp"
#include "drill/runner/program_node.hpp"
#include "drill/runner/server_list.hpp"
#include "sim/core/outcome.hpp"

namespace outboxlab::drill {

/// What stays the same for all the runs of a drill.
struct drill_context {
  const drill_file& file;
  const node_table& nodes;
  const server_list& servers;
};

/// The programs of one run, with a thread for their proxies. It records their calls, and injects the plan's faults.
class program_set {
 public:
  struct snapshot {
    std::vector<node_status> nodes;
    /// When a request or a reply about a healthy (not poison) message last reached a proxy.
    clock::time_point last_activity;
    /// The time at which all faults injected so far have ended.
    clock::time_point calm_from;
    std::size_t faults_fired;
  };

  struct record {
    std::vector<timed_event> events;
    std::vector<sim::site> sites;
    /// The facts about each of `sites`.
    std::vector<site_facts> facts;
    /// For each fault of the plan: why it has not taken effect, or an empty text if it has.
    std::vector<std::string> misses;
    idle_traffic idle;
    /// The programs that have published or received a message that could not be matched to any request.
    std::set<std::string> with_untied_messages;
  };

  /// Opens the proxies, but starts no program. The plan must outlive this object.
  program_set(drill_context drill, std::vector<endpoint> endpoints, const sim::plan& planned, token_book tokens);
  program_set(const program_set&) = delete;
  program_set& operator=(const program_set&) = delete;
  ~program_set();

  void start(std::size_t node, const std::string& command) {
    on_own_thread([&] { nodes_[node]->start(command); });
  }

  /// Tells the `order_matcher` about a request. Call it just before sending a request that may commit.
  void note_placed(sim::message_id request) {
    on_own_thread([&] { tokens_.by_order.note_placed(set_of(request)); });
  }

  snapshot look();
  record take_record();
  /// Starts checking whether each call comes from a child process. The check costs milliseconds for each call.
  void look_for_children() {
    on_own_thread([this] { looks_for_children_ = true; });
  }

  [[nodiscard]] const drill_context& drill() const { return drill_; }
  /// What a node has printed, without passwords.
  [[nodiscard]] std::string output_of(std::size_t node) const;

 private:
  class caller;

  template <class Work>
  std::invoke_result_t<Work> on_own_thread(Work work) {
    std::packaged_task<std::invoke_result_t<Work>()> task(std::move(work));
    auto result = task.get_future();
    asio::post(io_, std::move(task));
    // If an exception has ended the proxies' thread, rethrow it here.
    while (result.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
      if (running_.wait_for(sim::duration{}) == std::future_status::ready) {
        running_.get();
      }
    }
    return result.get();
  }

  void supervise();
  void note(const sim::event& what);

  treatment on_arrival(const call& what, const std::shared_ptr<caller>& from);
  void note_site(const call& what, const sim::site& place, bool is_in_child);
  void on_forward(std::size_t node, const call& what);

  drill_context drill_;
  std::vector<endpoint> endpoints_;
  token_book tokens_;
  message_set poison_ = 0;
  asio::io_context io_;
  asio::steady_timer tick_{io_};
  std::vector<std::unique_ptr<program_node>> nodes_;
  injector injector_;
  bool looks_for_children_ = false;
  /// How often each message has passed each point.
  std::map<std::pair<const sim::point*, sim::message_id>, std::uint32_t> passes_;
  record record_;
  clock::time_point last_activity_;
  std::shared_future<void> running_;
};

}  // namespace outboxlab::drill
