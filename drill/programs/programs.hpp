#pragma once

#include <boost/asio/post.hpp>
#include <future>

#include "drill/faults/injector.hpp"
#include "drill/programs/call_log.hpp"
#include "drill/programs/program_node.hpp"
#include "drill/programs/server_list.hpp"
#include "drill/tracking/token_tracker.hpp"
#include "drill/tracking/work_tracker.hpp"

namespace outboxlab::drill {

/// What stays the same for all the runs of a drill.
struct drill_context {
  const drill_file& file;
  const node_table& nodes;
  const machine_setting& machine;
  const server_list& servers;
  /// Holds a data folder for each program. That of a server has the files that the server wrote during `setup`.
  std::filesystem::path saved_data;
};

/// What the trackers of a run's programs share. Only one of the two is used, depending on whether the run has tokens.
struct tracking_books {
  token_book tokens{{}};
  work_book work;
};

/// The programs of one run, with a thread for their proxies. It records their calls, and injects the plan's faults.
class program_set {
 public:
  struct snapshot {
    std::vector<node_status> nodes;
    /// When a request or a reply about a healthy (not poison) message last reached a proxy, and the name of its point.
    moment last_activity;
    const sim::point* last_point;
    /// The time at which all faults injected so far have ended.
    moment calm_from;
    std::size_t faults_fired;
  };

  struct record {
    call_log log;
    /// For each fault of the plan: why it has not taken effect, or an empty text if it has.
    std::vector<std::string> misses;
    tracking_books books;
    /// The programs that have published or received a message that could not be matched to any request.
    std::set<std::string> with_untied_messages = {};
  };

  /// Starts no program yet. `planned` is null for `setup`. The worker and the plan must outlive this object.
  program_set(drill_context drill, const worker& place, std::vector<route> routes, const sim::plan* planned,
              tracking_books books);
  program_set(const program_set&) = delete;
  program_set& operator=(const program_set&) = delete;
  ~program_set();

  void start(std::size_t node, const std::string& command);

  /// Tells the trackers that the programs are now idle, or that the workload begins.
  void enter_phase(work_book::phase next) {
    on_own_thread([&] { books_.work.now = next; });
  }
  /// Tells the trackers about a request. Call it just before sending a request that may commit.
  void note_placed(sim::message_id request, const std::string& token);

  /// Supervises the programs, and returns their state. Call it after each tick of the clock.
  snapshot look();
  /// Whether every server that a fault has restarted answers again. Call it only on the thread that ticks the clock.
  bool are_servers_up();
  record take_record();
  /// Starts checking whether each call comes from a child process. The check costs milliseconds for each call.
  void look_for_children() {
    on_own_thread([this] { looks_for_children_ = true; });
  }

  [[nodiscard]] const drill_context& drill() const { return drill_; }
  [[nodiscard]] worker_clock& time() const { return time_; }
  /// Runs some work in a node's network, and waits for it. Any thread may call it.
  void in_network_of(std::size_t node, const std::function<void()>& work) const { nodes_[node]->in_own_network(work); }
  /// What a node has printed, without passwords.
  [[nodiscard]] std::string output_of(std::size_t node) const;

 private:
  friend class caller;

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

  std::unique_ptr<tracker> tracker_for(const program& runs);
  std::filesystem::path data_folder_for(std::size_t node, bool is_setup);
  proxy_hooks hooks_for(std::size_t node, const route& way);
  destination copy_for(const route& way);
  /// Runs some work on the proxies' thread after a delay on the worker's clock.
  void after(sim::duration delay, std::function<void()> work);

  void supervise();
  void note(const sim::event& what);
  treatment on_arrival(std::size_t node, const route& way, const call& what, servers::loopback_connection connection);
  void on_forward(std::size_t node, const route& way, const call& what);

  drill_context drill_;
  worker_clock& time_;
  std::vector<route> routes_;
  tracking_books books_;
  /// The book of `setup` and of the invariants' commands. It never enters the working phase, so their calls do not
  /// count.
  work_book unused_book_;
  const sim::plan no_plan_;
  message_set poison_;
  std::optional<servers::scratch_folder> data_;
  /// The ports on the machine's loopback that belong to this run. The tracer's thread reads them too.
  std::shared_ptr<std::array<std::atomic<bool>, 65536>> own_ports_ =
      std::make_shared<std::array<std::atomic<bool>, 65536>>();

  asio::io_context io_;
  std::vector<std::unique_ptr<program_node>> nodes_;
  injector injector_;
  call_log log_;
  bool looks_for_children_ = false;
  std::size_t connections_to_programs_ = 0;
  moment last_activity_ = time_.now();
  const sim::point* last_point_ = nullptr;
  std::set<server_part*> restarting_;
  std::shared_future<void> running_;
};

}  // namespace outboxlab::drill
