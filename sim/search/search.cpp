#include "sim/search/search.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <thread>

namespace outboxlab::sim {
namespace {

using namespace std::chrono_literals;

struct shared_progress {
  std::atomic<std::uint64_t> next_chunk = 0;
  std::atomic<std::uint64_t> runs = 0;
  std::atomic<bool> stopped = false;
};

tally work_through(const experiment& tried, const explorer& plans, const search_options& options,
                   shared_progress& shared) {
  tally found(tried);
  const auto next_chunk = [&] { return shared.next_chunk.fetch_add(options.parts) + options.part; };
  for (std::uint64_t chunk = next_chunk(); chunk < plans.chunks() && !shared.stopped; chunk = next_chunk()) {
    std::uint64_t runs = 0;
    plans.explore(chunk, [&](const plan& planned, const outcome& ran) {
      found.add(tried, planned, ran, {chunk, runs++});
      const auto fails = [&ran](std::size_t claim) { return ran.claims[claim].outcome != verdict::holds; };
      if (std::ranges::any_of(options.stop_unless_holding, fails)) {
        shared.stopped = true;
      }
      return !shared.stopped;
    });
    shared.runs += runs;
  }
  return found;
}

}  // namespace

search_result search(const experiment& tried, const explorer& plans, const search_options& options) {
  shared_progress shared;
  const auto work = [&] {
    try {
      return work_through(tried, plans, options, shared);
    } catch (...) {
      shared.stopped = true;
      throw;
    }
  };
  std::vector<std::future<tally>> workers(options.jobs > 0 ? options.jobs
                                                           : std::max(1U, std::thread::hardware_concurrency()));
  std::ranges::generate(workers, [&] { return std::async(std::launch::async, work); });

  tally found(tried);
  for (auto& worker : workers) {
    while (worker.wait_for(100ms) != std::future_status::ready) {
      const search_progress so_far{shared.runs, std::min(shared.next_chunk.load(), plans.chunks()), plans.chunks()};
      if (options.go_on && !options.go_on(so_far)) {
        shared.stopped = true;
      }
    }
    found.merge(worker.get());
  }
  return {std::move(found), !shared.stopped};
}

}  // namespace outboxlab::sim
