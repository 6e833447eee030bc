#include "sim/search/search.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <thread>

namespace outboxlab::sim {
namespace {

using namespace std::chrono_literals;

/// The most behaviours that a search remembers. They take about 200 MB.
constexpr std::size_t most_behaviours = 400'000;

class searcher {
 public:
  searcher(const experiment& tried, explorer& plans, const search_options& options)
      : tried_(tried), plans_(plans), options_(options), found_(tried) {}

  search_result search() && {
    for (std::uint64_t chunks = 0; !stopped_ && (chunks = plans_.next_round(found_)) > 0;) {
      search_result round{run_round(chunks), !stopped_};
      if (options_.exchange) {
        round = options_.exchange(std::move(round));
      }
      stopped_ = !round.complete;
      found_.merge(round.found);
      found_.chunks += chunks;
      found_.seen.trim(most_behaviours);
    }
    return {std::move(found_), !stopped_};
  }

 private:
  tally run_round(std::uint64_t chunks) {
    next_chunk_ = 0;
    std::vector<std::future<tally>> workers(options_.jobs > 0 ? options_.jobs
                                                              : std::max(1U, std::thread::hardware_concurrency()));
    std::ranges::generate(workers, [&] { return std::async(std::launch::async, &searcher::work, this, chunks); });

    tally round(tried_);
    for (auto& worker : workers) {
      while (worker.wait_until(next_report_) != std::future_status::ready) {
        report_progress();
      }
      round.merge(worker.get());
    }
    return round;
  }

  void report_progress() {
    next_report_ = std::chrono::steady_clock::now() + 100ms;
    if (options_.go_on && !options_.go_on({runs_ * options_.parts, plans_.expected_runs()})) {
      stopped_ = true;
    }
  }

  tally work(std::uint64_t chunks) try {
    tally found(tried_);
    const auto next_chunk = [&] { return next_chunk_.fetch_add(options_.parts) + options_.part; };
    for (std::uint64_t chunk = next_chunk(); chunk < chunks && !stopped_; chunk = next_chunk()) {
      run_number number{found_.chunks + chunk, 0};
      plans_.explore(chunk, [&](const plan& planned, const outcome& ran, const sightings& shown) {
        found.add(tried_, planned, ran, number);
        found.learn(shown, planned, number);
        ++number.second;
        ++runs_;
        if (options_.go_on_after && !options_.go_on_after(ran)) {
          stopped_ = true;
        }
        return !stopped_;
      });
    }
    return found;
  } catch (...) {
    stopped_ = true;
    throw;
  }

  const experiment& tried_;
  explorer& plans_;
  const search_options& options_;
  tally found_;
  std::chrono::steady_clock::time_point next_report_ = std::chrono::steady_clock::now() + 100ms;
  std::atomic<std::uint64_t> next_chunk_ = 0;
  std::atomic<std::uint64_t> runs_ = 0;
  std::atomic<bool> stopped_ = false;
};

}  // namespace

search_result search(const experiment& tried, explorer& plans, const search_options& options) {
  return searcher(tried, plans, options).search();
}

}  // namespace outboxlab::sim
